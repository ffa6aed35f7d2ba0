//! HTTP on loopback. It sits on hyper itself, since losing a reply means closing the connection.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpSocket;
use tokio_rustls::TlsAcceptor;
use url::Url;

use super::exchange::{Reply, Request};
use super::simulator::{Fate, Simulator};
use super::upload;
use crate::sync::locked;

const LARGEST_BODY: usize = 64 << 20;

type Shared = Arc<Mutex<Simulator>>;

pub async fn serve(simulator: Simulator, port: u16, tls: Option<TlsAcceptor>) -> io::Result<Url> {
    let socket = TcpSocket::new_v4()?;
    // On Windows this would share a port that is in use.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    let listener = socket.listen(4096)?;
    let scheme = if tls.is_some() { "https" } else { "http" };
    let url = Url::parse(&format!("{scheme}://{}", listener.local_addr()?)).map_err(io::Error::other)?;
    let simulator: Shared = Arc::new(Mutex::new(simulator));
    tokio::spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
                continue;
            };
            stream.set_nodelay(true).ok();
            let (simulator, tls) = (Arc::clone(&simulator), tls.clone());
            tokio::spawn(async move {
                match tls {
                    Some(tls) => converse(simulator, scheme, tls.accept(stream).await?).await,
                    None => converse(simulator, scheme, stream).await,
                }
            });
        }
    });
    Ok(url)
}

async fn converse(simulator: Shared, scheme: &str, stream: impl AsyncRead + AsyncWrite + Unpin) -> io::Result<()> {
    let service = service_fn(|request| respond(Arc::clone(&simulator), scheme, request));
    http1::Builder::new().serve_connection(TokioIo::new(stream), service).await.map_err(io::Error::other)
}

/// Nothing is cleaned up. Windows has no SIGKILL, and gets the code that a shell reports for it.
fn kill_this_process() -> ! {
    #[cfg(unix)]
    rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL).ok();
    std::process::exit(137)
}

/// An error closes the connection.
async fn respond(
    simulator: Shared,
    scheme: &str,
    incoming: hyper::Request<Incoming>,
) -> io::Result<hyper::Response<Full<Bytes>>> {
    let request = read(scheme, incoming).await?;
    let (fate, latency) = {
        let mut simulator = locked(&simulator);
        let fate = simulator.handle(&request);
        if let Ok(Fate::Kill) = fate {
            // Under the lock, so that no later request is acted on.
            kill_this_process();
        }
        (fate, simulator.latency())
    };
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
    let reply = match fate {
        Ok(Fate::Reply(reply)) => reply,
        Ok(Fate::Hang) => std::future::pending().await,
        Ok(Fate::Drop | Fate::Kill) => return Err(io::ErrorKind::ConnectionAborted.into()),
        Err(error) => Reply::json(500, &json!({ "message": format!("the sandbox failed: {error}") })),
    };
    let head = reply
        .headers
        .into_iter()
        .fold(hyper::Response::builder().status(reply.status), |head, (name, value)| head.header(name, value));
    head.body(reply.body.into()).map_err(io::Error::other)
}

async fn read(scheme: &str, incoming: hyper::Request<Incoming>) -> io::Result<Request> {
    let (head, body) = incoming.into_parts();
    let is_upload = head.uri.path().split('/').nth(1) == Some(upload::ROUTE);
    let largest = if is_upload { upload::LARGEST } else { LARGEST_BODY };
    let bytes = Limited::new(body, largest).collect().await.map_err(io::Error::other)?.to_bytes();
    let header = |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok());
    let host = header("x-forwarded-host").or(header("host")).unwrap_or_default();
    let origin = format!("{}://{host}", header("x-forwarded-proto").unwrap_or(scheme));
    let body = if is_upload {
        upload::describe(header("content-type").unwrap_or_default(), &bytes)
    } else if header("content-type").is_some_and(|media| media.contains("x-www-form-urlencoded")) {
        url::form_urlencoded::parse(&bytes).collect::<Value>()
    } else {
        serde_json::from_slice(&bytes).unwrap_or_default()
    };
    let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
    Ok(Request::new(head.method.as_str(), &origin, target, head.headers.clone(), body))
}
