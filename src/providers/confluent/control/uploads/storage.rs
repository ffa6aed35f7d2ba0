//! Puts a file where Confluent takes it from: at a pre-signed URL on a cloud's storage.

use std::path::Path;

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::http::{FixedHeaders, Link, Upload};
use crate::providers::confluent::control::client::ControlPlane;
use crate::providers::confluent::control::object::without_nulls;
use crate::providers::confluent::control::table::Archive;
use crate::providers::table::archive;
use crate::resource::{Cause, ProviderError, Settings, Setup};
use crate::secret::{is_secret_name, remember};
use crate::units::Period;

#[derive(Deserialize)]
struct Ticket {
    upload_id: String,
    upload_url: String,
    upload_form_data: Option<Map<String, Value>>,
}

/// Asks the API `group` for a URL with `request`, and returns the `upload_source` of a create.
///
/// Neither request makes an object or changes one, so both may be repeated, and a run that stops abandons them.
pub async fn upload(
    cloud: &ControlPlane,
    group: &str,
    mut request: Value,
    Archive { path, digest }: Archive<'_>,
) -> Result<Value, ProviderError> {
    let failed =
        |error: ProviderError| ProviderError::new(error.cause, format!("cannot upload {}: {error}", path.display()));
    let format = archive::format(path).unwrap_or_default();
    request["content_format"] = format.as_str().into();
    let host = request["cloud"].as_str().unwrap_or("AWS").to_uppercase();
    let asking = cloud.http().request(Method::POST, &[group, "v1", "presigned-upload-url"]);
    let ticket: Ticket = asking.json(&without_nulls(request)).reading().send().await?.json()?;
    if cloud.http().is_encrypted() && !ticket.upload_url.starts_with("https://") {
        return Err(failed(ProviderError::refused("Confluent named an address that is not https")));
    }
    send(&cloud.setup, &ticket, &host, path, &format).await.map_err(failed)?;

    let owned = path.to_owned();
    let sent = tokio::task::spawn_blocking(move || archive::read_digest(&owned)).await;
    if !matches!(sent, Ok(Ok(sent)) if sent == digest) {
        return Err(ProviderError::outdated(&format!("{} has changed since the plan was made", path.display())));
    }
    Ok(json!({ "location": "PRESIGNED_URL_LOCATION", "upload_id": ticket.upload_id }))
}

async fn send(setup: &Setup, ticket: &Ticket, host: &str, path: &Path, format: &str) -> Result<(), ProviderError> {
    let fields =
        || ticket.upload_form_data.iter().flatten().filter_map(|(name, it)| Some((name.as_str(), it.as_str()?)));
    // Whoever has these may write to the place.
    fields().filter(|(name, _)| is_secret_name(name) || name.ends_with("signature")).for_each(|(_, it)| remember(it));
    ticket.upload_url.split_once('?').into_iter().for_each(|(_, query)| remember(query));

    let (method, upload) = match (host, format) {
        ("AWS", _) => (Method::POST, Upload::form(path, &format!("upload.{}", format.to_lowercase()), fields())),
        (_, "JAR") => (Method::PUT, Upload::plain(path, "application/java-archive")),
        _ => (Method::PUT, Upload::plain(path, "application/zip")),
    };
    let upload = upload.map_err(|error| ProviderError::new(Cause::Refused, error.to_string()))?;
    // The time limit covers the sending too. The client has no credential, and its errors name no connection.
    let request_timeout = Some(Period(setup.settings.request_timeout() + upload.longest_time()));
    let setup = Setup {
        name: String::new(),
        settings: Settings { request_timeout, ..setup.settings.clone() },
        ..setup.clone()
    };
    let link = Link::new(&setup, &ticket.upload_url, FixedHeaders::default())?;
    let request = link.upload(method, &upload);
    let request = if host == "AZURE" { request.header("x-ms-blob-type", "BlockBlob") } else { request };
    request.send().await.map(drop)
}
