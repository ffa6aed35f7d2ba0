//! Stands in front of a store, records what is written, and goes wrong on request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;

use super::imitation::{self, Imitation};

#[derive(Clone)]
pub struct Message {
    pub method: String,
    /// Decoded.
    pub path: String,
    request_line: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub enum Fate {
    Pass,
    Refuse(u16, &'static str),
    /// As an issuer of tokens would.
    Answer(Value),
    /// The store acts, and the client hears nothing.
    LoseReply,
    /// It is under way until `deliver_delayed`.
    Delay,
    StripConditions,
}

pub struct Written {
    pub path: String,
    pub document: Value,
    pub status: u16,
}

type Rule = Box<dyn FnMut(&Message) -> Fate + Send>;

struct Inner {
    /// The address of a real server, or else the imitation answers.
    upstream: Option<String>,
    imitation: Imitation,
    rule: Rule,
    writes: Vec<Written>,
    delayed: Vec<(Message, TcpStream)>,
}

pub struct Gateway {
    pub url: String,
    /// Requests reach the store one at a time: moto checks a condition and writes in two steps.
    inner: Arc<Mutex<Inner>>,
}

impl Message {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let lines = lines.collect::<io::Result<Vec<_>>>()?;
        let (request_line, headers) = lines.split_first().ok_or(io::ErrorKind::UnexpectedEof)?;
        let (method, rest) = request_line.split_once(' ').unwrap();
        let mut message = Self {
            method: method.to_owned(),
            path: percent_encoding::percent_decode_str(rest.split(' ').next().unwrap()).decode_utf8_lossy().into(),
            request_line: request_line.clone(),
            headers: headers
                .iter()
                .filter_map(|line| line.split_once(": "))
                .map(|(a, b)| (a.into(), b.into()))
                .collect(),
            body: Vec::new(),
        };
        message.body.resize(message.header("content-length").map_or(0, |length| length.parse().unwrap()), 0);
        reader.read_exact(&mut message.body)?;
        Ok(message)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// As against its lock or its backup.
    pub fn writes_the_state(&self) -> bool {
        self.method == "PUT" && self.path.ends_with(".json")
    }

    fn relay(&self, address: &str) -> Vec<u8> {
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("{}\r\n{headers}connection: close\r\n\r\n", self.request_line);
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(&[head.as_bytes(), &self.body].concat()).unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        reply
    }
}

impl Inner {
    fn handle(&mut self, mut request: Message, mut stream: TcpStream) {
        let reply = match (self.rule)(&request) {
            Fate::Pass => self.deliver(&request),
            Fate::Refuse(status, code) => imitation::error(status, code),
            Fate::Answer(document) => imitation::reply(200, "", document.to_string().as_bytes()),
            Fate::LoseReply => return drop(self.deliver(&request)),
            Fate::Delay => return self.delayed.push((request, stream)),
            Fate::StripConditions => {
                request.headers.retain(|(name, _)| !name.starts_with("if-"));
                self.deliver(&request)
            }
        };
        stream.write_all(&reply).ok();
    }

    fn deliver(&mut self, request: &Message) -> Vec<u8> {
        let reply = match &self.upstream {
            Some(address) => request.relay(address),
            None => self.imitation.answer(request),
        };
        if request.method == "PUT" {
            let status = String::from_utf8_lossy(&reply[9..12]).parse().unwrap();
            let document = serde_json::from_slice(&request.body).unwrap();
            self.writes.push(Written { path: request.path.clone(), document, status });
        }
        reply
    }
}

impl Gateway {
    pub fn start(upstream: Option<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (imitation, rule) = (Imitation::default(), Box::new(|_: &Message| Fate::Pass));
        let inner = Arc::new(Mutex::new(Inner { upstream, imitation, rule, writes: Vec::new(), delayed: Vec::new() }));
        let gateway = Self { url: format!("http://{}", listener.local_addr().unwrap()), inner: Arc::clone(&inner) };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let inner = Arc::clone(&inner);
                std::thread::spawn(move || {
                    Message::read(&stream).map(|request| inner.lock().unwrap().handle(request, stream))
                });
            }
        });
        gateway
    }

    fn inner(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap()
    }

    pub fn follow(&self, rule: impl FnMut(&Message) -> Fate + Send + 'static) {
        self.inner().rule = Box::new(rule);
    }

    pub fn mend(&self) {
        self.follow(|_| Fate::Pass);
    }

    pub fn has_delayed(&self) -> bool {
        !self.inner().delayed.is_empty()
    }

    pub fn deliver_delayed(&self) {
        let mut inner = self.inner();
        for (request, mut stream) in std::mem::take(&mut inner.delayed) {
            stream.write_all(&inner.deliver(&request)).ok();
        }
    }

    /// The documents that the store took for objects whose names end so, in order.
    pub fn accepted(&self, ending: &str) -> Vec<Value> {
        let inner = self.inner();
        let writes = inner.writes.iter().filter(|write| write.status < 300 && write.path.ends_with(ending));
        writes.map(|write| write.document.clone()).collect()
    }

    /// The store's answer to each write.
    pub fn statuses(&self) -> Vec<u16> {
        self.inner().writes.iter().map(|write| write.status).collect()
    }
}
