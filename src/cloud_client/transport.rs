//! Carries `object_store`'s requests over the program's own HTTP stack.

use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use http_body_util::BodyExt;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use object_store::{ClientConfigKey, ClientOptions};
use reqwest::header::DATE;
use tokio::sync::OnceCell;
use url::{Position, Url};

use crate::http::{Body, client_builder, is_loopback};
use crate::tls::{Objection, Tls};
use crate::units::seconds;

const CONNECT_TIMEOUT: Duration = seconds(5);
const READ_TIMEOUT: Duration = seconds(60);
/// How far a body may fall behind the slowest pace. A read is tried four times.
const BODY_PATIENCE: Duration = seconds(15);

/// When a reply was sent, by the store's own clock.
#[derive(Clone, Copy)]
pub struct StoreTime(pub SystemTime);

#[derive(Debug)]
pub struct Connector;

#[derive(Debug)]
struct Service {
    allow_http: bool,
    /// A service talks to one origin, which its first request names.
    client: OnceCell<reqwest::Client>,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let allow_http = options.get_config_value(&ClientConfigKey::AllowHttp);
        let allow_http = allow_http.is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
        Ok(HttpClient::new(Service { allow_http, client: OnceCell::new() }))
    }
}

fn failed(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> HttpError {
    HttpError::new_boxed(HttpErrorKind::Unknown, error.into())
}

#[async_trait]
impl HttpService for Service {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let (head, body) = request.into_parts();
        let url = Url::parse(&head.uri.to_string()).map_err(failed)?;
        if url.scheme() == "http" && !self.allow_http && !is_loopback(&url) {
            return Err(failed(
                "the endpoint is not https; to allow that, set AWS_ALLOW_HTTP, AZURE_ALLOW_HTTP or GOOGLE_ALLOW_HTTP to true",
            ));
        }
        // A URL may hold a signature.
        let lost = |error: reqwest::Error| match Objection::behind(&error) {
            Some(objection) => failed(objection.about(&url[..Position::BeforePath])),
            None => failed(error.without_url()),
        };
        // Compression would hide the length and change the entity tag.
        let build = async || {
            let builder = client_builder(&url, || Ok(Tls::default())).map_err(failed)?;
            builder.no_gzip().connect_timeout(CONNECT_TIMEOUT).read_timeout(READ_TIMEOUT).build().map_err(lost)
        };
        let client = self.client.get_or_try_init(build).await?;
        let body = body.collect().await?.to_bytes();
        let sent = client.request(head.method, url.clone()).headers(head.headers).body(body).send();
        let mut reply = sent.await.map_err(lost)?;

        let (status, headers) = (reply.status(), std::mem::take(reply.headers_mut()));
        let body = Body::of(reply, BODY_PATIENCE).map_err(failed)?.whole().await.map_err(failed)?;
        let mut response = HttpResponse::new(body.into());
        if let Some(date) = headers.get(DATE).and_then(|date| httpdate::parse_http_date(date.to_str().ok()?).ok()) {
            response.extensions_mut().insert(StoreTime(date));
        }
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }
}
