//! What a statement's first words say about it. The SQL is not parsed.

/// The words outside comments, in capitals.
fn words(sql: &str) -> Vec<String> {
    let (mut rest, mut words) = (sql, Vec::new());
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    while let Some(first) = rest.chars().next() {
        let mut skipped = [("--", "\n"), ("/*", "*/"), ("'", "'"), ("`", "`")].into_iter();
        rest = match skipped.find_map(|(open, close)| Some((rest.strip_prefix(open)?, close))) {
            Some((inside, close)) => inside.split_once(close).map_or("", |(_, after)| after),
            None if is_letter(first) => {
                let (word, after) = rest.split_at(rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len()));
                words.push(word.to_uppercase());
                after
            }
            None => &rest[first.len_utf8()..],
        };
    }
    words
}

/// `INSERT INTO`, `EXECUTE STATEMENT SET` and `CREATE TABLE AS` go on running, and only they can be resumed.
pub fn is_continuous(sql: &str) -> bool {
    let words = words(sql);
    let has = |word: &str, within: usize| words.iter().take(within).any(|other| other == word);
    has("INSERT", 1) || has("EXECUTE", 1) || (has("CREATE", 1) && has("TABLE", 4) && has("SELECT", usize::MAX))
}

/// Line ends, the space around the text and a last semicolon mean nothing.
pub fn canonical(sql: &str) -> String {
    sql.replace("\r\n", "\n").trim().trim_end_matches(';').trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_quoted_text_do_not_decide_what_runs_on() {
        for (sql, continuous) in [
            ("insert into a select * from b", true),
            ("-- create\n/* drop */ EXECUTE STATEMENT SET BEGIN INSERT INTO a VALUES (1); END;", true),
            ("CREATE TABLE `é` AS (SELECT 1)", true),
            ("CREATE TABLE a (`select` INT) COMMENT 'as select' -- select", false),
            ("CREATE VIEW a AS SELECT 1", false),
            ("SELECT 1", false),
            ("/* insert", false),
            ("", false),
        ] {
            assert_eq!(is_continuous(sql), continuous, "{sql}");
        }
    }
}
