//! Avro's Java parser reads `//` and `/* */` comments, which JSON lacks.

/// With spaces in place of the comments, so that lines and columns stay where they are.
pub fn blanked(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '/']) {
        result.push_str(&rest[..start]);
        rest = &rest[start..];
        let comment = comment_length(rest);
        let (token, after) = rest.split_at(comment.unwrap_or_else(|| literal_length(rest)));
        result.extend(token.chars().map(|letter| if comment.is_none() || letter == '\n' { letter } else { ' ' }));
        rest = after;
    }
    result + rest
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    Some(text.strip_prefix("/*")?.find("*/")? + "/**/".len())
}

/// Of the string, or the stray slash, that begins the text.
fn literal_length(text: &str) -> usize {
    let Some(inside) = text.strip_prefix('"') else { return 1 };
    let mut escaped = false;
    let end = inside.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    end.map_or(text.len(), |end| end + 2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_comments_outside_strings_go() {
        for (text, expected) in [
            ("1 // \"é\n2", "1      \n2"),
            ("[1/*\n*/,2]", "[1  \n  ,2]"),
            (r#"["a\"//b\\"/**/]"#, r#"["a\"//b\\"    ]"#),
            ("1 /*/ open", "1 /*/ open"),
            ("\"open // a", "\"open // a"),
        ] {
            assert_eq!(super::blanked(text), expected);
        }
    }
}
