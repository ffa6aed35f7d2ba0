//! Loopback servers that break HTTP in ways that the sandbox does not.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rustix::process::Signal;

use crate::harness::{Process, Project};

pub struct Request {
    pub is_get: bool,
    /// The request line and the headers.
    pub head: Vec<String>,
    pub body: Vec<u8>,
    pub origin: String,
    /// Counts from 0.
    pub number: usize,
}

/// Calls `answer` for the first request on each connection, until the test ends. Returns the server's URL.
pub fn serve(answer: impl Fn(&Request, &mut TcpStream) + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (origin, answer) = (url.clone(), Arc::new(answer));
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            let (origin, answer) = (origin.clone(), Arc::clone(&answer));
            std::thread::spawn(move || {
                let mut reader = BufReader::new(&stream);
                let is_get = reader.fill_buf().is_ok_and(|start| start.starts_with(b"GET "));
                let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let head = Vec::from_iter(head);
                let lengths =
                    head.iter().filter_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
                let length = lengths.fold(0, usize::max);
                let mut body = vec![0; length];
                reader.read_exact(&mut body).ok();
                answer(&Request { is_get, head, body, origin, number }, &mut stream);
            });
        }
    });
    url
}

/// Answers with a byte each 100 ms, for good.
pub struct Drip {
    pub url: String,
    began: mpsc::Receiver<()>,
}

impl Drip {
    pub fn serve() -> Self {
        Self::start(None)
    }

    /// Every GET is answered at once, with this document.
    pub fn for_writes(document: &'static str) -> Self {
        Self::start(Some(document))
    }

    fn start(document: Option<&'static str>) -> Self {
        let (begin, began) = mpsc::channel();
        let url = serve(move |request, stream| {
            if let Some(document) = document.filter(|_| request.is_get) {
                return drop(write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{document}"));
            }
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 1000000\r\n\r\n").ok();
            begin.send(()).ok();
            while stream.write_all(b" ").is_ok() {
                std::thread::sleep(Duration::from_millis(100));
            }
        });
        Self { url, began }
    }

    #[track_caller]
    pub fn assert_ended_by_sigterm(&self, project: &Project, arguments: &str, last_words: &str) {
        let mut run = Process::spawn(project.command(arguments));
        self.began.recv_timeout(Duration::from_secs(120)).expect("a request comes");
        run.signal(Signal::TERM);
        run.await_stderr(last_words);
        assert_eq!(run.finish().0, Some(130));
    }
}
