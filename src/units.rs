//! Durations and sizes as people write them.

use std::borrow::Cow;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

/// Far beyond any real wait or retention, and small enough that sums of durations never overflow.
const LONGEST: Duration = Duration::from_secs(1000 * 365 * 86_400);

const TIME_UNITS: [(&str, u64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];

const SIZE_UNITS: [(&str, u64); 9] = [
    ("TiB", 1 << 40),
    ("TB", 1_000_000_000_000),
    ("GiB", 1 << 30),
    ("GB", 1_000_000_000),
    ("MiB", 1 << 20),
    ("MB", 1_000_000),
    ("KiB", 1 << 10),
    ("KB", 1000),
    ("B", 1),
];

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

/// Reads `500ms`, `90s`, `1h30m` or `7d`. A day is 24 hours.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    if text == "0" {
        return Ok(Duration::ZERO);
    }
    let days = jiff::SpanRelativeTo::days_are_24_hours();
    // `1M` is a month to some readers and a minute to others.
    // `1:30:00` names no unit.
    let unambiguous = !text.contains(['M', ':']);
    text.parse::<jiff::Span>()
        .and_then(|span| span.to_duration(days))
        .ok()
        .and_then(|signed| Duration::try_from(signed).ok())
        .filter(|duration| unambiguous && *duration <= LONGEST)
        // Cut to milliseconds, a retention of `500us` would be none at all.
        .filter(|duration| duration.subsec_nanos().is_multiple_of(1_000_000))
        .ok_or_else(|| format!("`{text}` is not a duration; write a number and a unit, such as 500ms, 30s, 5m or 7d"))
}

/// The two largest units of a duration, such as `1h30m`.
pub fn format_duration(duration: Duration) -> String {
    let mut rest = u64::try_from(duration.as_millis()).unwrap_or(u64::MAX);
    if rest < 1000 {
        return if rest == 0 { "0s".into() } else { format!("{rest}ms") };
    }
    let units = TIME_UNITS[..4].iter().copied();
    let first = units.clone().position(|(_, size)| rest >= size).unwrap_or(0);
    let mut text = String::new();
    for (unit, size) in units.skip(first).take(2) {
        if rest >= size {
            text += &format!("{}{unit}", rest / size);
            rest %= size;
        }
    }
    text
}

/// Reads `512MiB`, `1.5GB` or `100B`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (whole, fraction) = number.trim().split_once('.').unwrap_or((number.trim(), ""));
    let bytes = || {
        let (_, size) = SIZE_UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
        let scale = 10u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
        let scaled = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(u128::from(*size))?;
        u64::try_from(i64::try_from(scaled / scale).ok()?).ok().filter(|bytes| *bytes > 0 || scaled == 0)
    };
    bytes().ok_or_else(|| format!("`{text}` is not a size; write a number and a unit, such as 64KiB, 512MiB or 10GB"))
}

/// Reads a Kubernetes quantity such as `500m`, `4Gi` or `1e3`, in billionths and rounded up as Kubernetes does.
pub fn parse_quantity(text: &str) -> Option<i128> {
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    let text = text.trim();
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}").parse::<u128>().ok().filter(|_| !fraction.starts_with('+'))?;
    let place = |suffixes: &[&str]| suffixes.iter().zip(0..).find_map(|(known, at)| (*known == suffix).then_some(at));
    let (tens, twos) = match (place(&DECIMAL), place(&BINARY)) {
        (Some(at), _) => (3 * at, 0),
        (_, Some(at)) => (9, 10 * (at + 1)),
        _ => (9 + i32::from(suffix.strip_prefix(['e', 'E'])?.parse::<i8>().ok()?), 0),
    };
    let tens = tens - i32::try_from(fraction.len()).ok()?;
    let (value, scale) = (digits.checked_mul(1 << twos)?, 10u128.checked_pow(tens.unsigned_abs())?);
    (if tens < 0 { value.div_ceil(scale) } else { value.checked_mul(scale)? }).try_into().ok()
}

/// A count of milliseconds in the largest unit that divides it.
pub fn exact_duration(milliseconds: u64) -> String {
    in_largest_unit(milliseconds, &TIME_UNITS)
}

/// A count of bytes in the largest unit that divides it.
pub fn exact_size(bytes: u64) -> String {
    in_largest_unit(bytes, &SIZE_UNITS)
}

fn in_largest_unit(count: u64, units: &[(&str, u64)]) -> String {
    let unit = units.iter().find(|(_, size)| count >= *size && count.is_multiple_of(*size));
    unit.map_or_else(|| count.to_string(), |(name, size)| format!("{}{name}", count / size))
}

/// A duration in a spec or a scenario.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Period(pub Duration);

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_duration(&String::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Period {
    fn schema_name() -> Cow<'static, str> {
        "Duration".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string", "examples": ["500ms", "30s", "5m"] }, { "const": 0 }] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_down_to_milliseconds() {
        for (text, milliseconds) in
            [("250ms", 250), ("1h30m", 5_400_000), ("7d", 604_800_000), ("1.5s", 1500), ("0", 0)]
        {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(milliseconds)), "{text}");
        }
        for text in ["", "5", "-1s", "1M", "1y", "99999999999999999999d", "soon", "500us", "1:30:00"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_tell_binary_from_decimal() {
        for (text, bytes) in [("1GiB", 1 << 30), ("1GB", 1_000_000_000), ("1.5 kib", 1536), ("7B", 7)] {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for text in ["", "GiB", "-1MB", "1G", "99999999999TiB", "0.5B"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn values_are_shown_in_large_units() {
        assert_eq!(format_duration(Duration::from_millis(5_431_000)), "1h30m");
        assert_eq!(format_duration(seconds(61)), "1m1s");
        assert_eq!(exact_duration(604_800_000), "7d");
        assert_eq!(exact_size(104_857_600), "100MiB");
    }
}
