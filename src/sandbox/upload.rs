//! What the simulated storage and the traffic log learn of an uploaded file.

use serde_json::{Map, Value, json};

use crate::digest;

/// The first segment of an upload's path.
pub const ROUTE: &str = "sandbox-storage";
pub const LARGEST: usize = 1 << 30;

fn split<'b>(bytes: &'b [u8], mark: &[u8]) -> Option<(&'b [u8], &'b [u8])> {
    let at = bytes.windows(mark.len()).position(|window| window == mark)?;
    Some((&bytes[..at], &bytes[at + mark.len()..]))
}

/// The file's size and digest, and a form's other fields. Null for a form that does not end with its file.
pub fn describe(content_type: &str, body: &[u8]) -> Value {
    let parts = match content_type.strip_prefix("multipart/form-data; boundary=") {
        Some(boundary) => form(boundary, body),
        None => Some((Map::new(), body)),
    };
    parts.map_or(
        Value::Null,
        |(fields, file)| json!({ "fields": fields, "size": file.len(), "sha256": digest::whole(file) }),
    )
}

fn form<'b>(boundary: &str, body: &'b [u8]) -> Option<(Map<String, Value>, &'b [u8])> {
    let mut rest = body.strip_prefix(format!("--{boundary}\r\n").as_bytes())?;
    let mut fields = Map::new();
    loop {
        let (headers, content) = split(rest, b"\r\n\r\n")?;
        let name = str::from_utf8(headers).ok()?.split_once(" name=\"")?.1.split('"').next()?;
        if name == "file" {
            return Some((fields, content.strip_suffix(format!("\r\n--{boundary}--\r\n").as_bytes())?));
        }
        let (value, further) = split(content, format!("\r\n--{boundary}\r\n").as_bytes())?;
        fields.insert(name.to_owned(), String::from_utf8_lossy(value).into());
        rest = further;
    }
}
