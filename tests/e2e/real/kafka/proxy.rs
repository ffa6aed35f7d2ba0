//! Stands between the executable and a real server, and breaks one chosen write.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use super::servers::{eventually, port};
use crate::harness::Project;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Kafka,
    Http,
}

#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    /// The connection closes, before or after the server has acted.
    Drop { after: bool },
    /// No reply comes, so that the test can strike.
    Hang { after: bool },
    /// The request is passed on only once the test releases it.
    Hold,
    /// An HTTP status and a message take the place of the reply.
    Answer { after: bool, status: u16, message: &'static str },
}

#[derive(Default)]
struct Script {
    /// How many writes pass before it.
    next: Option<(usize, Mishap)>,
    struck: bool,
    writes: usize,
    /// Text in replies, and what takes its place.
    disguise: Option<(String, String)>,
}

#[derive(Clone)]
pub struct Proxy {
    pub port: u16,
    protocol: Protocol,
    /// Each of its own ports, and the server's port behind it.
    routes: Vec<(u16, u16)>,
    script: Arc<Mutex<Script>>,
}

impl Proxy {
    pub fn start(protocol: Protocol) -> Self {
        Self::serving(protocol, &[if protocol == Protocol::Kafka { "PLAIN" } else { "WORKER" }])
    }

    /// For the listeners of several brokers, whose writes are counted together. `port` leads to the first.
    pub fn before(listeners: &[&str]) -> Self {
        Self::serving(Protocol::Kafka, listeners)
    }

    fn serving(protocol: Protocol, upstreams: &[&str]) -> Self {
        let listeners: Vec<_> = upstreams.iter().map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let own = listeners.iter().map(|listener| listener.local_addr().unwrap().port());
        let routes: Vec<_> = own.zip(upstreams.iter().map(|name| port(name))).collect();
        let proxy = Self { port: routes[0].0, protocol, routes: routes.clone(), script: Arc::default() };
        for (listener, (_, upstream)) in listeners.into_iter().zip(routes) {
            let serving = proxy.clone();
            thread::spawn(move || {
                for client in listener.incoming().flatten() {
                    let proxy = serving.clone();
                    thread::spawn(move || proxy.relay(&client, upstream));
                }
            });
        }
        proxy
    }

    pub fn break_write(&self, skip: usize, mishap: Mishap) {
        *self.script.lock().unwrap() = Script { next: Some((skip, mishap)), ..Script::default() };
    }

    /// Replaces text in every reply with other text of as many bytes.
    pub fn disguise(&self, from: &str, to: &str) {
        assert_eq!(from.len(), to.len());
        self.script.lock().unwrap().disguise = Some((from.to_owned(), to.to_owned()));
    }

    pub fn release(&self) {
        self.script.lock().unwrap().next = None;
    }

    pub fn has_struck(&self) -> bool {
        self.script.lock().unwrap().struck
    }

    /// The requests that were writes, since it was last told to break one or asked this.
    pub fn take_writes(&self) -> usize {
        std::mem::take(&mut *self.script.lock().unwrap()).writes
    }

    /// Starts a command, and returns once the mishap has struck or the command has ended without it.
    pub fn run_until_struck(&self, project: &Project, arguments: &str) -> Child {
        let mut child = project.command(arguments).stdout(Stdio::null()).spawn().unwrap();
        eventually("the write", || self.has_struck() || child.try_wait().unwrap().is_some());
        child
    }

    fn relay(&self, mut client: &TcpStream, upstream: u16) -> io::Result<()> {
        let mut server = TcpStream::connect(("127.0.0.1", upstream))?;
        loop {
            let request = if self.protocol == Protocol::Kafka { frame(client)? } else { http_request(client)? };
            let mut mishap = self.is_write(&request).then(|| self.mishap_of_next_write()).flatten();
            if mishap.take_if(|mishap| matches!(mishap, Mishap::Hold)).is_some() {
                self.script.lock().unwrap().struck = true;
                eventually("the release", || self.script.lock().unwrap().next.is_none());
            }
            let mut reply = Vec::new();
            if mishap.is_none_or(Mishap::is_after) {
                server.write_all(&request)?;
                match self.protocol {
                    Protocol::Kafka => reply = self.advertising_itself(frame(&server)?),
                    Protocol::Http => drop(server.read_to_end(&mut reply)?),
                }
            }
            if let Some((from, to)) = &self.script.lock().unwrap().disguise {
                while let Some(at) = reply.windows(from.len()).position(|bytes| bytes == from.as_bytes()) {
                    reply[at..at + to.len()].copy_from_slice(to.as_bytes());
                }
            }
            self.script.lock().unwrap().struck |= mishap.is_some();
            match mishap {
                None | Some(Mishap::Hold) => client.write_all(&reply)?,
                Some(Mishap::Drop { .. }) => return Ok(()),
                Some(Mishap::Hang { .. }) if self.protocol == Protocol::Kafka => return first_to_close(client, server),
                Some(Mishap::Hang { .. }) => return client.read(&mut [0]).map(drop),
                Some(Mishap::Answer { status, message, .. }) => {
                    let body = serde_json::json!({ "error_code": status, "message": message });
                    write!(client, "HTTP/1.1 {status} Error\r\nconnection: close\r\n\r\n{body}")?;
                }
            }
            if self.protocol == Protocol::Http {
                return Ok(());
            }
        }
    }

    fn mishap_of_next_write(&self) -> Option<Mishap> {
        let mut script = self.script.lock().unwrap();
        let earlier = script.writes;
        script.writes += 1;
        script.next.filter(|(skip, _)| *skip == earlier).map(|(_, mishap)| mishap)
    }

    fn is_write(&self, request: &[u8]) -> bool {
        if self.protocol == Protocol::Http {
            return !request.starts_with(b"GET") && !request.starts_with(b"PUT /connector-plugins");
        }
        match request[5] {
            // CreateTopics, CreatePartitions, IncrementalAlterConfigs and AlterClientQuotas end with `validate_only` and no tagged fields.
            19 | 37 | 44 | 49 => request.ends_with(&[0, 0]),
            // OffsetCommit and OffsetDelete.
            8 | 47 => true,
            // AlterPartitionReassignments, unless its list of topics is empty.
            45 => !request.ends_with(&[1, 0]),
            // DeleteTopics, CreateAcls, DeleteAcls and AlterUserScramCredentials.
            key => [20, 30, 31, 51].contains(&key),
        }
    }

    /// Puts its own port in the place of the broker's, so that the client stays with it.
    fn advertising_itself(&self, mut reply: Vec<u8>) -> Vec<u8> {
        let address = |port: u16| [b"127.0.0.1".as_slice(), &u32::from(port).to_be_bytes()].concat();
        for (own, theirs) in self.routes.iter().map(|(own, upstream)| (address(*own), address(*upstream))) {
            if let Some(at) = reply.windows(theirs.len()).position(|bytes| bytes == theirs) {
                reply[at..at + theirs.len()].copy_from_slice(&own);
            }
        }
        reply
    }
}

impl Mishap {
    fn is_after(self) -> bool {
        matches!(self, Self::Drop { after: true } | Self::Hang { after: true } | Self::Answer { after: true, .. })
    }
}

fn first_to_close(mut client: &TcpStream, mut server: TcpStream) -> io::Result<()> {
    let bereaved = client.try_clone()?;
    thread::spawn(move || server.read_exact(&mut [0]).or_else(|_| bereaved.shutdown(std::net::Shutdown::Both)));
    client.read(&mut [0]).map(drop)
}

pub fn frame(mut stream: &TcpStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let mut frame = length.to_vec();
    frame.resize(4 + u32::from_be_bytes(length) as usize, 0);
    stream.read_exact(&mut frame[4..]).map(|()| frame)
}

/// One request, which asks the server to close the connection after it.
pub fn http_request(stream: &TcpStream) -> io::Result<Vec<u8>> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.replacen("\r\n", "\r\nconnection: close\r\n", 1).into_bytes();
    reader.take(length.unwrap_or(0)).read_to_end(&mut request)?;
    Ok(request)
}
