//! One connection to one broker. It carries one request at a time.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use bytes::{BufMut, Bytes};
use futures::FutureExt;
use kafka_protocol::messages::{ApiKey, ApiVersionsRequest, RequestHeader};
use kafka_protocol::protocol::VersionRange;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;

use super::calls::{AnyCall, AnyReply, Api, Call, text};
use super::errors;
use crate::resource::{Cause, ProviderError};
use crate::tls::Objection;

/// Less than the first bytes of a TLS alert or of an HTTP reply, read as a length.
const LARGEST_REPLY: u32 = 1 << 28;
/// A reply is read in pieces of this size, so that memory is taken only for what has arrived.
const PIECE: u32 = 1 << 16;
/// Brokers and load balancers close idle connections, and a write that meets that is left in doubt.
const LONGEST_IDLE: Duration = Duration::from_secs(45);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl Address {
    /// Reads `host:port`, with or without a listener's name in front, as in `SASL_SSL://host:9092`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let bare = text.split_once("://").map_or(text, |(_, rest)| rest);
        let parts = bare.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
        match parts.filter(|(host, _)| url::Host::parse(host).is_ok()) {
            Some((host, port)) => Ok(Self { host: host.trim_matches(['[', ']']).to_owned(), port }),
            None => Err("a bootstrap server is written `host:port`, such as `localhost:9092`".into()),
        }
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub struct Socket {
    pub address: Address,
    /// When the broker ends the SASL session, less a margin.
    pub expires_at: Option<Instant>,
    /// How many whole pieces have arrived. Whoever keeps the deadline resets it.
    pub pieces: Arc<AtomicU32>,
    stream: Box<dyn Stream>,
    /// What the broker speaks, by API key.
    versions: HashMap<i16, VersionRange>,
    correlation: i32,
    last_used: Instant,
}

impl Socket {
    /// Connects, and learns which versions the broker speaks.
    pub async fn open(
        address: &Address,
        tls: Option<&TlsConnector>,
        pieces: Arc<AtomicU32>,
    ) -> Result<Self, ProviderError> {
        let lost = |error: io::Error| no_reply(address, &error);
        let tcp = TcpStream::connect((address.host.as_str(), address.port)).await.map_err(lost)?;
        tcp.set_nodelay(true).map_err(lost)?;
        let stream: Box<dyn Stream> = match tls {
            None => Box::new(tcp),
            Some(tls) => {
                let name = ServerName::try_from(address.host.clone())
                    .map_err(|_| ProviderError::refused(format!("no certificate can name the host of {address}")))?;
                let advise = |error| lost(error).advising("if this listener does not use TLS, set `tls: false`");
                let explain = |error| objection(address, &error).unwrap_or_else(|| advise(error));
                Box::new(tls.connect(name, tcp).await.map_err(explain)?)
            }
        };
        let mut socket = Self {
            address: address.clone(),
            expires_at: None,
            pieces,
            stream,
            versions: HashMap::from([(ApiVersionsRequest::KEY as i16, ApiVersionsRequest::SPOKEN)]),
            correlation: 0,
            last_used: Instant::now(),
        };
        let offered = socket.call(&ApiVersionsRequest::default()).await.map_err(|error| match (error.cause, tls) {
            (Cause::Unreachable, None) => error.advising("if this listener uses TLS, set `tls: true`"),
            (Cause::Unreachable, Some(_)) => error.advising("if it wants a client certificate, set `tls.cert_file`"),
            _ => error,
        })?;
        errors::of_read(offered.error_code, None)?;
        let ranges = offered.api_keys.iter();
        socket
            .versions
            .extend(ranges.map(|api| (api.api_key, VersionRange { min: api.min_version, max: api.max_version })));
        Ok(socket)
    }

    /// Whether the broker passes writes on to the controller. Only a KRaft cluster has a quorum to describe.
    pub fn forwards(&self) -> bool {
        self.versions.contains_key(&(ApiKey::DescribeQuorum as i16))
    }

    /// Whether it can be trusted with another request. Between requests a broker sends nothing but its goodbye.
    pub fn is_fresh(&mut self) -> bool {
        self.last_used.elapsed() < LONGEST_IDLE
            && self.expires_at.is_none_or(|end| Instant::now() < end)
            && self.stream.read_u8().now_or_never().is_none()
    }

    pub async fn call<C: Call>(&mut self, request: &C) -> Result<C::Response, ProviderError> {
        self.send(request).await.map(AnyReply::into_response::<C>)
    }

    /// `Cause::Unreachable` means that no reply came. The socket must not be used after any error.
    pub async fn send(&mut self, request: &dyn AnyCall) -> Result<AnyReply, ProviderError> {
        let Api { key, spoken, since } = request.api();
        let shared = self.versions.get(&(key as i16)).map(|offered| offered.intersect(&spoken));
        let version = shared.filter(|shared| !shared.is_empty()).map(|shared| shared.max).ok_or_else(|| {
            let address = &self.address;
            ProviderError::refused(format!(
                "{address} does not speak {key:?} in versions {spoken}; it must be a broker of Kafka {since} or later"
            ))
        })?;
        self.correlation = self.correlation.wrapping_add(1);
        let header = RequestHeader::default()
            .with_request_api_key(key as i16)
            .with_request_api_version(version)
            .with_correlation_id(self.correlation)
            .with_client_id(Some(text("reconcile")));
        let mut frame = vec![0; 4];
        request
            .write(&header, &mut frame)
            .map_err(|error| ProviderError::refused(format!("cannot encode {key:?}: {error}")))?;
        let length = u32::try_from(frame.len() - 4).unwrap_or(u32::MAX);
        (&mut frame[..4]).put_u32(length);

        let reply = self
            .exchange(&frame)
            .await
            .map_err(|error| objection(&self.address, &error).unwrap_or_else(|| no_reply(&self.address, &error)))?;
        self.last_used = Instant::now();
        request.read_reply(reply, version).ok_or_else(|| no_reply(&self.address, &not_kafka()))
    }

    async fn exchange(&mut self, frame: &[u8]) -> io::Result<Bytes> {
        self.stream.write_all(frame).await?;
        self.stream.flush().await?;
        let length = self.stream.read_u32().await?;
        if !(4..=LARGEST_REPLY).contains(&length) || self.stream.read_i32().await? != self.correlation {
            return Err(not_kafka());
        }
        let mut reply = self.correlation.to_be_bytes().to_vec();
        while reply.len() < length as usize {
            let start = reply.len();
            let end = (start + PIECE as usize).min(length as usize);
            reply.try_reserve(end - start).map_err(|_| io::Error::other("its reply does not fit into memory"))?;
            reply.resize(end, 0);
            self.stream.read_exact(&mut reply[start..]).await?;
            self.pieces.fetch_add(u32::from(end - start == PIECE as usize), Ordering::Relaxed);
        }
        Ok(reply.into())
    }
}

fn objection(address: &Address, error: &io::Error) -> Option<ProviderError> {
    let objection = Objection::behind(error)?;
    let error = ProviderError::refused(objection.about(address));
    Some(match objection {
        Objection::Untrusted => error.advising("if it uses a private CA, set `ca_file`"),
        Objection::WantsCertificate => error.advising("check `tls.cert_file` and `tls.key_file`, or the key store"),
        Objection::Flawed(_) | Objection::NothingInCommon => error,
    })
}

fn not_kafka() -> io::Error {
    io::Error::other("what it sent is not Kafka's protocol")
}

pub fn no_reply(address: &Address, error: &io::Error) -> ProviderError {
    let closed = error.kind() == io::ErrorKind::UnexpectedEof;
    let reason = if closed { "it closed the connection".to_owned() } else { error.to_string() };
    ProviderError::new(Cause::Unreachable, format!("no reply from {address}: {reason}"))
}

#[cfg(test)]
mod tests {
    use kafka_protocol::messages as m;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// What a call makes of a peer that sends these bytes and hangs up.
    fn answered<C: Call + Default>(reply: &[u8], version: i16) -> Result<(), Cause> {
        let version = version.clamp(C::SPOKEN.min, C::SPOKEN.max);
        let mut socket = Socket {
            address: Address { host: "peer".into(), port: 1 },
            expires_at: None,
            pieces: Arc::default(),
            stream: Box::new(tokio::io::join(io::Cursor::new(reply.to_vec()), tokio::io::sink())),
            versions: HashMap::from([(C::KEY as i16, VersionRange { min: version, max: version })]),
            correlation: 0,
            last_used: Instant::now(),
        };
        socket.call(&C::default()).now_or_never().unwrap().map(drop).map_err(|error| error.cause)
    }

    type Answered = fn(&[u8], i16) -> Result<(), Cause>;

    const CALLS: [Answered; 16] = [
        answered::<m::ApiVersionsRequest>,
        answered::<m::SaslHandshakeRequest>,
        answered::<m::SaslAuthenticateRequest>,
        answered::<m::MetadataRequest>,
        answered::<m::CreateTopicsRequest>,
        answered::<m::DeleteTopicsRequest>,
        answered::<m::CreatePartitionsRequest>,
        answered::<m::DescribeConfigsRequest>,
        answered::<m::IncrementalAlterConfigsRequest>,
        answered::<m::DescribeAclsRequest>,
        answered::<m::CreateAclsRequest>,
        answered::<m::DeleteAclsRequest>,
        answered::<m::ListOffsetsRequest>,
        answered::<m::ListGroupsRequest>,
        answered::<m::DescribeGroupsRequest>,
        answered::<m::ConsumerGroupDescribeRequest>,
    ];

    /// Mostly small numbers, so that decoding gets past the first fields.
    fn body() -> impl Strategy<Value = Vec<u8>> {
        const PIECES: &[&[u8]] = &[
            &[0],
            &[0; 4],
            &[1],
            &[2],
            &[0, 0, 0, 1],
            &[0xff; 2],
            &[0x7f, 0xff, 0xff, 0xff],
            &[0xff, 0xff, 0xff, 0xff, 0x0f],
        ];
        vec(prop_oneof![9 => select(PIECES).prop_map(Vec::from), 1 => vec(any::<u8>(), 1..3)], 0..40)
            .prop_map(|pieces| pieces.concat())
    }

    fn frame(length: usize, correlation: i32, body: &[u8]) -> Vec<u8> {
        [&(length as u32).to_be_bytes()[..], &correlation.to_be_bytes(), body].concat()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_whole_frame_is_a_reply_or_no_reply(body in body(), version in 0..13_i16) {
            for call in CALLS {
                prop_assert!(matches!(call(&frame(body.len() + 4, 1, &body), version), Ok(()) | Err(Cause::Unreachable)));
            }
        }

        #[test]
        fn a_frame_that_is_cut_short_or_answers_another_request_is_no_reply(
            body in body(),
            version in 0..13_i16,
            missing in prop_oneof![1..9_usize, 1..1_usize << 31],
            other in 2..i32::MAX,
        ) {
            let cut_short = frame(body.len() + 4 + missing, 1, &body);
            let for_another = frame(body.len() + 4, other, &body);
            for call in CALLS {
                prop_assert_eq!(call(&cut_short, version), Err(Cause::Unreachable));
                prop_assert_eq!(call(&for_another, version), Err(Cause::Unreachable));
            }
        }
    }

    #[test]
    fn an_address_needs_a_host_and_a_port() {
        for (typed, read) in [("a.b:9092", "a.b:9092"), ("SASL_SSL://a:1", "a:1"), ("[::1]:9092", "[::1]:9092")] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), read);
        }
        for typed in ["a", ":9092", "a:b", "a:70000", "::1", "user:word@a:1"] {
            assert!(Address::parse(typed).is_err(), "{typed}");
        }
    }
}
