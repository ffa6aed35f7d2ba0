//! Loopback servers that break HTTP in ways that the sandbox does not.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rustix::process::Signal;

use crate::harness::{Process, Project};

pub struct Request {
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
            let (request, answer) = (Request { origin: origin.clone(), number }, Arc::clone(&answer));
            std::thread::spawn(move || {
                let mut reader = BufReader::new(&stream);
                let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let lengths = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let length = lengths.fold(0, usize::max);
                reader.read_exact(&mut vec![0; length]).ok();
                answer(&request, &mut stream);
            });
        }
    });
    url
}

/// Answers every request with a byte each 100 ms, for good.
pub struct Drip {
    pub url: String,
    began: mpsc::Receiver<()>,
}

impl Drip {
    pub fn serve() -> Self {
        let (begin, began) = mpsc::channel();
        let url = serve(move |_, stream| {
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 1000000\r\n\r\n").ok();
            begin.send(()).ok();
            while stream.write_all(b" ").is_ok() {
                std::thread::sleep(Duration::from_millis(100));
            }
        });
        Self { url, began }
    }

    #[track_caller]
    pub fn assert_ended_by_sigterm(&self, project: &Project, arguments: &str) {
        let mut run = Process::spawn(project.command(arguments));
        self.began.recv_timeout(Duration::from_secs(120)).expect("a request comes");
        run.signal(Signal::TERM);
        run.await_stderr("interrupted; nothing was changed");
        assert_eq!(run.finish().0, Some(130));
    }
}
