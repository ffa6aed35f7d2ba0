//! The types of fields, by which two spellings of one value are equal.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::units::{parse_duration, parse_quantity, parse_size};

/// What a field's text means. It serves only to compare: a value is shown, stored and sent as its kind spells it.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// Every character counts.
    Text,
    /// `01` and `+1` are `1`.
    Integer,
    /// `0.50` is `0.5`.
    Decimal,
    Boolean,
    /// A name whose letter case the server ignores.
    Caseless,
    /// A name that may come back percent-encoded.
    Encoded,
    /// Milliseconds, or a number with a unit such as `7d`.
    Duration,
    /// Bytes, or a number with a unit such as `1GiB`.
    Size,
    /// A Kubernetes quantity: `1000m` is `1`.
    Quantity,
    /// A document whose white space and order of keys mean nothing.
    Json,
    /// Items between commas, in order.
    List(&'static Form),
    /// Items between commas, in any order.
    Set(&'static Form),
    /// A vendor's own aliases. The function gives the canonical text.
    Own(fn(&str) -> String),
    /// A map whose values have the form that their key implies.
    ByKey(fn(&str) -> Form),
}

/// A kind's fields by their paths. A map's path stands for all of its keys, and the empty path for all entries of a set.
pub type Forms = &'static [(&'static str, Form)];

impl Form {
    /// The form at `path`, by the longest row that leads to it.
    pub fn at(forms: Forms, path: &str) -> Option<Self> {
        let below = |row: &str| match path.strip_prefix(row)? {
            rest if rest.is_empty() || row.is_empty() => Some(rest),
            rest => rest.strip_prefix('.'),
        };
        let rows = forms.iter().filter_map(|(row, form)| Some((below(row)?, *form)));
        rows.min_by_key(|(key, _)| key.len()).map(|(key, form)| if let Self::ByKey(of) = form { of(key) } else { form })
    }

    pub fn same(self, one: &str, other: &str) -> bool {
        one == other || self.canonical(one) == self.canonical(other)
    }

    /// Text that is not of this form equals only itself.
    pub fn canonical(self, value: &str) -> Cow<'_, str> {
        self.read(value).map_or(Cow::Borrowed(value), Cow::Owned)
    }

    fn read(self, value: &str) -> Option<String> {
        let trimmed = value.trim();
        let items = |item: &Self| -> Vec<_> {
            let items = trimmed.split(',').map(str::trim).filter(|text| !text.is_empty());
            items.map(|text| item.canonical(text)).collect()
        };
        match self {
            Self::Text | Self::ByKey(_) => None,
            Self::Integer => Some(trimmed.parse::<i128>().ok()?.to_string()),
            Self::Decimal => Some(trimmed.parse::<f64>().ok()?.to_string()),
            Self::Boolean => Some(trimmed.to_ascii_lowercase().parse::<bool>().ok()?.to_string()),
            Self::Caseless => Some(value.to_lowercase()),
            Self::Encoded => Some(percent_decode_str(value).decode_utf8().ok()?.into_owned()),
            Self::Duration => {
                Self::Integer.read(value).or_else(|| Some(parse_duration(value).ok()?.as_millis().to_string()))
            }
            Self::Size => Self::Integer.read(value).or_else(|| Some(parse_size(value).ok()?.to_string())),
            Self::Quantity => Some(format!("{}n", parse_quantity(value)?)),
            Self::Json => {
                let mut document: serde_json::Value = serde_json::from_str(value).ok()?;
                document.sort_all_objects();
                Some(document.to_string())
            }
            Self::List(item) => Some(items(item).join(",")),
            Self::Set(item) => {
                let mut items = items(item);
                items.sort_unstable();
                items.dedup();
                Some(items.join(","))
            }
            Self::Own(canonical) => Some(canonical(value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Form::{self, *};

    #[test]
    fn each_form_equates_spellings_and_tells_values_apart() {
        for (form, value, same, other) in [
            (Text, "a", "a", "A"),
            (Integer, "6", " +06", "6.5"),
            (Decimal, "0.5", "5e-1", "0.05"),
            (Boolean, "true", "TRUE ", "yes"),
            (Caseless, "UTF8", "utf8", "utf-8"),
            (Encoded, "topic=a b*", "topic=a%20b%2A", "topic=a+b*"),
            (Duration, "604800000", "7d", "7"),
            (Size, "1024", "1KiB", "1KB"),
            (Quantity, "1", "1000m", "1k"),
            (Quantity, "1.5Gi", "1536Mi", "1.5G"),
            (Quantity, "1", "1e0", "1000000000"),
            (Json, r#"{"a":1,"b":[1,2]}"#, r#"{ "b": [1, 2], "a": 1 }"#, r#"{"a":1,"b":[2,1]}"#),
            (List(&Text), "0:1,1:1", "0:1, 1:1", "1:1,0:1"),
            (Set(&Caseless), "compact,delete", "Delete, compact,delete", "compact"),
        ] {
            assert!(form.same(value, same), "{form:?}: {value} and {same}");
            assert!(!form.same(value, other), "{form:?}: {value} and {other}");
        }
    }

    #[test]
    fn the_longest_row_gives_a_path_its_form() {
        let forms = &[
            ("size", Integer),
            ("config", ByKey(|key| if key == "a.ms" { Duration } else { Text })),
            ("config.on", Boolean),
        ];
        let at = |path| format!("{:?}", Form::at(forms, path));
        assert_eq!(
            ["size", "sizes", "config.a.ms", "config.on"].map(at),
            ["Some(Integer)", "None", "Some(Duration)", "Some(Boolean)"]
        );
    }
}
