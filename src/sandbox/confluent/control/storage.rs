//! Pre-signed URLs, and the three clouds' storage behind them. A file is never kept, nor opened.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error;
use super::shapes::endpoint;
use super::table::{CLOUDS, Outcome, require, take, text};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};
use crate::sandbox::upload::ROUTE;

const UPLOADS: &str = "confluent/uploads";

#[derive(Serialize, Deserialize)]
struct Upload {
    cloud: String,
    format: String,
    has_arrived: bool,
}

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    match (request.method.as_str(), request.route().as_slice()) {
        ("POST", [group @ ("artifact" | "cam" | "ccpm" | "connect"), "v1", "presigned-upload-url"]) => {
            Some(presign(cloud, request, group).unwrap_or_else(|refusal| refusal))
        }
        (_, [ROUTE, id]) => Some(receive(cloud, request, id)),
        _ => None,
    }
}

fn signature(id: &str) -> String {
    format!("simulated-signature-of-{id}")
}

fn presign(cloud: &mut Cloud, request: &Request, group: &str) -> Result<Reply, Reply> {
    require(request.header("authorization").is_some(), 401, "Unauthorized")?;
    let format = text(&request.body, "/content_format").to_uppercase();
    require(format == "JAR" || format == "ZIP", 400, "content_format must be JAR or ZIP")?;
    let host =
        request.body["cloud"].as_str().or((group == "connect").then_some("AWS")).filter(|it| CLOUDS.contains(it));
    let host = host.ok_or_else(|| error(400, "cloud is required"))?;
    let id = cloud.next_id("upload-");
    let mut url = format!("{}/{ROUTE}/{id}", endpoint(request, "storage.sandbox.invalid"));
    let mut form = json!({});
    match host {
        "AWS" => form = json!({ "key": id, "x-amz-signature": signature(&id) }),
        _ => url += &format!("?sig={}", signature(&id)),
    }
    let reply = json!({
        "api_version": format!("{group}/v1"), "kind": "PresignedUrl", "content_format": format, "cloud": host,
        "upload_id": id, "upload_url": url, "upload_form_data": form,
    });
    cloud.put(UPLOADS, &id, &Upload { cloud: host.to_owned(), format, has_arrived: false });
    Ok(Reply::json(if group == "ccpm" { 201 } else { 200 }, &reply))
}

/// S3 takes a form with the signature in it. The others take a PUT with it in the query.
fn receive(cloud: &mut Cloud, request: &Request, id: &str) -> Reply {
    let refuse =
        |status, code: &str| Reply::typed(status, "application/xml", format!("<Error><Code>{code}</Code></Error>"));
    let Some(upload) = cloud.get::<Upload>(UPLOADS, id, View::Current) else { return refuse(404, "NoSuchKey") };
    let (method, signed) = match upload.cloud.as_str() {
        "AWS" => ("POST", request.body["fields"]["x-amz-signature"].as_str().map(String::from)),
        _ => ("PUT", request.parameter("sig")),
    };
    if request.header("authorization").or(request.header("confluent-identity-pool-id")).is_some() {
        refuse(400, "InvalidArgument")
    } else if request.method != method || signed != Some(signature(id)) {
        refuse(403, "SignatureDoesNotMatch")
    } else if request.header("content-length").is_none() {
        refuse(411, "MissingContentLength")
    } else if upload.cloud == "AZURE" && request.header("x-ms-blob-type") != Some("BlockBlob") {
        refuse(400, "MissingRequiredHeader")
    } else if request.body["size"].as_u64().is_none_or(|size| size == 0) {
        refuse(400, "EntityTooSmall")
    } else {
        cloud.put(UPLOADS, id, &Upload { has_arrived: true, ..upload });
        Reply::empty(if method == "POST" { 204 } else { 200 })
    }
}

/// Replaces the `upload_source` among these fields with the file's format.
pub fn take_upload(cloud: &Cloud, fields: &mut Value) -> Outcome {
    let upload = cloud.get::<Upload>(UPLOADS, text(fields, "/upload_source/upload_id"), View::Current);
    let upload = upload
        .filter(|it| it.has_arrived)
        .ok_or_else(|| error(400, "No file has been uploaded under this upload_id"))?;
    require(fields.get("cloud").is_none_or(|own| *own == upload.cloud), 400, "The upload is in another cloud")?;
    take(fields, "/upload_source");
    fields["content_format"] = upload.format.into();
    Ok(())
}
