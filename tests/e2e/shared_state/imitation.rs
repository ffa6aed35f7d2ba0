//! As much of S3 and of Google's XML API as the state needs, so that `cargo test` needs no server.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use super::gateway::Message;

#[derive(Default)]
pub struct Imitation {
    objects: HashMap<String, Object>,
    generations: u64,
}

struct Object {
    body: Vec<u8>,
    generation: u64,
    modified: SystemTime,
    written: Instant,
}

/// The store's clock is an hour behind, so that a client which went by its own would find every lease expired.
fn now() -> SystemTime {
    SystemTime::now() - Duration::from_secs(3600)
}

pub fn reply(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let (date, length) = (httpdate::fmt_http_date(now()), body.len());
    let head = format!(
        "HTTP/1.1 {status} -\r\nconnection: close\r\ndate: {date}\r\ncontent-length: {length}\r\n{headers}\r\n"
    );
    [head.as_bytes(), body].concat()
}

pub fn error(status: u16, code: &str) -> Vec<u8> {
    reply(status, "", format!("<Error><Code>{code}</Code><Message>As the code says.</Message></Error>").as_bytes())
}

impl Object {
    fn headers(&self) -> String {
        let (generation, modified) = (self.generation, httpdate::fmt_http_date(self.modified));
        format!("etag: \"{generation}\"\r\nx-goog-generation: {generation}\r\nlast-modified: {modified}\r\n")
    }
}

impl Imitation {
    fn list(&self, prefix: &str) -> Vec<u8> {
        let keys =
            self.objects.keys().filter_map(|path| path.strip_prefix("/states/")).filter(|key| key.starts_with(prefix));
        let row = |key| {
            format!(
                "<Contents><Key>{key}</Key><Size>1</Size><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>"
            )
        };
        reply(200, "", format!("<ListBucketResult>{}</ListBucketResult>", keys.map(row).collect::<String>()).as_bytes())
    }

    pub fn answer(&mut self, request: &Message) -> Vec<u8> {
        if let Some(query) = request.path.strip_prefix("/states?") {
            return self.list(query.split('&').find_map(|pair| pair.strip_prefix("prefix=")).unwrap_or_default());
        }
        if !request.path.starts_with("/states/") {
            return error(404, "NoSuchBucket");
        }
        let found = self.objects.get(&request.path);
        if request.method == "GET" {
            return found.map_or_else(|| error(404, "NoSuchKey"), |object| reply(200, &object.headers(), &object.body));
        }
        let generation = found.map_or(0, |object| object.generation);
        let google = request.header("x-goog-if-generation-match");
        if google.is_some_and(|wanted| wanted != generation.to_string())
            || request.header("if-match").is_some_and(|wanted| wanted != format!("\"{generation}\""))
            || request.header("if-none-match").is_some() && found.is_some()
        {
            return error(412, "PreconditionFailed");
        }
        if google.is_some() && found.is_some_and(|object| object.written.elapsed() < Duration::from_secs(1)) {
            return error(429, "SlowDown");
        }
        self.generations += 1;
        let object = Object {
            body: request.body.clone(),
            generation: self.generations,
            modified: now(),
            written: Instant::now(),
        };
        let headers = object.headers();
        self.objects.insert(request.path.clone(), object);
        reply(200, &headers, b"")
    }
}
