//! A body that is read from a file as it is sent.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use http_body_util::StreamBody;
use hyper::body::Frame;
use tokio::fs::File;
use tokio::io::AsyncReadExt;

use super::body::SLOWEST_PACE;
use crate::secret::random_bytes;

const PIECE: usize = 64 << 10;

pub struct Upload {
    path: PathBuf,
    size: u64,
    pub(super) content_type: String,
    head: String,
    tail: String,
}

impl Upload {
    /// The file's bytes and nothing else.
    pub fn plain(path: &Path, content_type: &str) -> io::Result<Self> {
        let (size, content_type) = (path.metadata()?.len(), content_type.to_owned());
        Ok(Self { path: path.to_owned(), size, content_type, head: String::new(), tail: String::new() })
    }

    /// A form with these fields, and then the file, which S3 wants last. Its length is known, as S3 takes no chunks.
    pub fn form<'f>(path: &Path, name: &str, fields: impl Iterator<Item = (&'f str, &'f str)>) -> io::Result<Self> {
        let boundary = format!("{:032x}", u128::from_le_bytes(random_bytes()));
        let part = |name: &str| format!("--{boundary}\r\nContent-Disposition: form-data; name={name:?}");
        let mut head: String = fields.map(|(name, value)| [&part(name), "\r\n\r\n", value, "\r\n"].concat()).collect();
        head += &format!("{}; filename={name:?}\r\nContent-Type: application/octet-stream\r\n\r\n", part("file"));
        let plain = Self::plain(path, &format!("multipart/form-data; boundary={boundary}"))?;
        Ok(Self { head, tail: format!("\r\n--{boundary}--\r\n"), ..plain })
    }

    pub(super) fn length(&self) -> u64 {
        self.size + (self.head.len() + self.tail.len()) as u64
    }

    /// What sending it may take on the slowest line that is waited for.
    pub fn longest_time(&self) -> Duration {
        Duration::from_secs_f64(self.length() as f64 / SLOWEST_PACE)
    }

    /// Each attempt reads the file anew.
    pub(super) fn body(&self) -> reqwest::Body {
        let size = self.size;
        let pieces = stream::once(File::open(self.path.clone())).map_ok(move |file| {
            stream::try_unfold(file.take(size), async |mut file| {
                let mut piece = Vec::with_capacity(PIECE);
                let count = file.read_buf(&mut piece).await?;
                Ok::<_, io::Error>((count > 0).then(|| (Bytes::from(piece), file)))
            })
        });
        let text = |text: &String| stream::iter([Ok::<_, io::Error>(Bytes::from(text.clone()))]);
        let whole = text(&self.head).chain(pieces.try_flatten()).chain(text(&self.tail));
        reqwest::Body::wrap(StreamBody::new(whole.map_ok(Frame::data)))
    }
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;

    use super::*;

    #[tokio::test]
    async fn a_file_is_sent_in_pieces_and_as_long_as_announced() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![7; 5 * PIECE + 1]).unwrap();
        let upload = Upload::form(file.path(), "a.jar", [("key", "value")].into_iter()).unwrap();
        let (mut body, mut sizes) = (upload.body(), Vec::new());
        while let Some(frame) = body.frame().await {
            sizes.push(frame.unwrap().into_data().unwrap().len());
        }
        assert_eq!((sizes.iter().sum::<usize>() as u64, sizes.iter().max()), (upload.length(), Some(&PIECE)));
    }
}
