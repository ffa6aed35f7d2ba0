//! The floor: a bare HTTP client that makes the fewest requests that could do the job, and parses no reply.

use std::collections::HashSet;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use reqwest::{Certificate, Client, Method, StatusCode};
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until};

use crate::Outcome;
use crate::measure::Sample;
use crate::site::{CA_FILE, Site};

/// reconcile's default for each connection.
const CONCURRENCY: usize = 32;
/// Every simulated vendor takes this one.
const TOKEN: &str = "scenario";

pub struct Call {
    method: Method,
    /// Where the simulated vendor tells hosts apart.
    host: Option<String>,
    path: String,
    content_type: &'static str,
    body: String,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        Self {
            method: Method::GET,
            host: None,
            path: path.into(),
            content_type: "application/json",
            body: String::new(),
        }
    }

    pub fn post(path: impl Into<String>, body: &Value) -> Self {
        Self { method: Method::POST, body: body.to_string(), ..Self::get(path) }
    }

    pub fn post_form(path: &str, form: &str) -> Self {
        Self {
            method: Method::POST,
            content_type: "application/x-www-form-urlencoded",
            body: form.into(),
            ..Self::get(path)
        }
    }

    pub fn at(self, host: &str) -> Self {
        Self { host: Some(host.into()), ..self }
    }

    async fn send(&self, client: &Client, origin: &str) -> Outcome {
        loop {
            let request = client.request(self.method.clone(), format!("{origin}{}", self.path)).bearer_auth(TOKEN);
            let request = self.host.iter().fold(request, |request, host| request.header("x-forwarded-host", host));
            let reply = request.header("content-type", self.content_type).body(self.body.clone()).send().await?;
            if reply.status() == StatusCode::TOO_MANY_REQUESTS {
                sleep(Duration::from_millis(10)).await;
                continue;
            }
            let mut reply = reply.error_for_status()?;
            while reply.chunk().await?.is_some() {}
            return Ok(());
        }
    }
}

/// Each stage waits for the one before.
/// Given the server's limit, it spends the burst, then keeps that pace and repeats what is refused.
pub fn run(site: &Site, stages: &[Vec<Call>], requests_per_second: Option<u32>) -> Outcome<Sample> {
    let authority = std::fs::read(site.path(CA_FILE)).unwrap_or_default();
    let client = Client::builder().no_proxy().tls_certs_only(Certificate::from_pem_bundle(&authority)?).build()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    site.counting(|| {
        runtime.block_on(async {
            let started = Instant::now();
            let mut numbers = 1_u32..;
            for stage in stages {
                let hosts: HashSet<_> = stage.iter().map(|call| &call.host).collect();
                let calls = stream::iter(stage.iter().zip(&mut numbers)).map(async |(call, number)| {
                    if let Some(limit) = requests_per_second {
                        sleep_until(started + Duration::from_secs(1) * number.saturating_sub(limit) / limit).await;
                    }
                    call.send(&client, &site.url).await
                });
                calls.buffer_unordered(CONCURRENCY * hosts.len()).try_collect::<()>().await?;
            }
            Ok(Sample { seconds: started.elapsed().as_secs_f64(), ..Sample::default() })
        })
    })
}
