//! Kafka clusters, and the registry that the first one brings.

use serde_json::{Value, json};

use super::estate::{ENVIRONMENTS, PACKAGE, REGISTRIES};
use super::networking::{ACCESS_POINTS, GATEWAY, NETWORK, zones_in};
use super::shapes::Showing;
use super::store::{self, Made, Stored, all, named, scripted_as};
use super::table::{
    Collection, ENVIRONMENT, FOR_EVER, NAME, Outcome, PLAIN, Update, require, set_default, text, texts,
};
use super::{forbidden, is_deleted};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::Request;
use crate::sandbox::script::{Timeline, Trigger};
use crate::units::seconds;

const TYPE: &str = "/spec/config/kind";
const AVAILABILITY: &str = "/spec/availability";
const CKU: &str = "/spec/config/cku";
const MAX_ECKU: &str = "/spec/config/max_ecku";
const BYOK: &str = "/spec/byok/id";

pub const CLUSTERS: Collection = Collection {
    path: "cmk/v2/clusters",
    kind: "Cluster",
    scripted_as: "KafkaCluster",
    prefix: "lkc-",
    crn: "environment={/spec/environment/id}/cloud-cluster={id}/kafka={id}",
    environment: Some(ENVIRONMENT),
    filters: &[("spec.network", NETWORK, false)],
    required: &[NAME, AVAILABILITY, "/spec/cloud", "/spec/region", TYPE],
    update: Update::Patch(&[
        NAME,
        AVAILABILITY,
        TYPE,
        CKU,
        MAX_ECKU,
        "/spec/config/release_priority",
        "/spec/deletion_protection",
    ]),
    uses: &[NETWORK, BYOK],
    states: &[("PROVISIONING", seconds(30)), ("PROVISIONED", FOR_EVER)],
    has_phase: true,
    missing: forbidden,
    admit,
    after,
    show,
    ..PLAIN
};

fn spans_zones(body: &Value) -> bool {
    matches!(text(body, AVAILABILITY), "HIGH" | "MULTI_ZONE")
}

fn is_elastic(body: &Value) -> bool {
    matches!(text(body, TYPE), "Enterprise" | "Freight")
}

fn admit(cloud: &Cloud, before: Option<&Value>, body: &mut Value) -> Outcome {
    if let Some(before) = before {
        admit_change(before, body)?;
    }
    let config = &body["spec"]["config"];
    let has_one_unit = config["cku"] == 1 || (is_elastic(body) && config["max_ecku"] == 1);
    require(!(spans_zones(body) && has_one_unit), 422, "A cluster that spans zones needs at least two units")?;
    require(config["kind"] != "Dedicated" || config["cku"].is_u64(), 400, "cku is required for a Dedicated cluster")?;
    if let Some(network) = named(cloud, body, NETWORK) {
        let agrees = [ENVIRONMENT, "/spec/cloud", "/spec/region"].iter().all(|it| network.text(it) == text(body, it));
        require(agrees, 422, "The network is in another environment, cloud or region")?;
    }
    let fits = |key: Stored| key.text("/provider").eq_ignore_ascii_case(text(body, "/spec/cloud"));
    require(named(cloud, body, BYOK).is_none_or(fits), 422, "The key is of another cloud")
}

fn admit_change(before: &Value, body: &Value) -> Outcome {
    let changed = |pointer: &str| before.pointer(pointer) != body.pointer(pointer);
    let types = [text(before, TYPE), text(body, TYPE)];
    if changed(TYPE) {
        require(types == ["Basic", "Standard"], 422, "Only a Basic cluster can change its type, to Standard")?;
        let alone = ![NAME, AVAILABILITY, MAX_ECKU].into_iter().any(changed);
        require(alone, 422, "A cluster's type changes in a request of its own")?;
    }
    let rises = text(body, AVAILABILITY) == "HIGH" && matches!(types[1], "Standard" | "Enterprise");
    let refusal = "Availability can only be raised, on a Standard or Enterprise cluster";
    require(!changed(AVAILABILITY) || rises, 422, refusal)
}

fn after(cloud: &mut Cloud, before: Option<&Value>, stored: &mut Stored) -> Outcome {
    let Some(before) = before else {
        let environment = store::get(cloud, &ENVIRONMENTS, stored.text(ENVIRONMENT), View::Current);
        return environment.map_or(Ok(()), |environment| provide_registry(cloud, &environment, Some(stored)));
    };
    if before.pointer(CKU) != stored.body.pointer(CKU) {
        let usual = [("RESIZING", seconds(60)), ("PROVISIONED", FOR_EVER)];
        stored.timeline = cloud.begin_timeline(&scripted_as(&CLUSTERS, &stored.body), Trigger::Update, &usual);
        stored.earlier_cku = before.pointer(CKU).and_then(Value::as_u64);
    }
    Ok(())
}

/// A governed environment gets its registry once it has a cluster, and in that cluster's region.
pub fn provide_registry(cloud: &mut Cloud, environment: &Stored, new: Option<&Stored>) -> Outcome {
    let inside = |stored: &Stored| stored.text(ENVIRONMENT) == environment.id;
    if environment.text(PACKAGE).is_empty() || all(cloud, &REGISTRIES).any(|other| inside(&other)) {
        return Ok(());
    }
    let first = all(cloud, &CLUSTERS).find(inside);
    let Some(cluster) = first.as_ref().or(new) else { return Ok(()) };
    let spec = json!({
        "display_name": "Stream Governance Package",
        "package": environment.text(PACKAGE),
        "cloud": cluster.text("/spec/cloud"),
        "region": cluster.text("/spec/region"),
        "environment": { "id": environment.id },
    });
    store::create(cloud, &REGISTRIES, json!({ "spec": spec }), Made::Now).map(drop)
}

fn show(it: &Showing, object: &mut Value) {
    let body = &it.stored.body;
    let network = named(it.cloud, body, NETWORK);
    if it.state == "RESIZING" {
        object["status"]["phase"] = "PROVISIONED".into();
    }
    if let Some(cku) = body.pointer(CKU).and_then(Value::as_u64) {
        object["status"]["cku"] = it.stored.earlier_cku.filter(|_| it.state == "RESIZING").unwrap_or(cku).into();
        let of_network = |network: &Stored| texts(&network.body, "/spec/zones").into_iter().map(String::from).collect();
        let mut zones: Vec<String> = network.as_ref().map_or_else(|| zones_in(body), of_network);
        zones.truncate(if spans_zones(body) { 3 } else { 1 });
        set_default(object, "/spec/config/zones", zones);
    } else {
        let single = matches!(text(body, AVAILABILITY), "SINGLE_ZONE" | "LOW");
        object["spec"]["availability"] = if single { "LOW" } else { "HIGH" }.into();
    }
    let addresses = |host: &str, connection_type: &str| {
        json!({
            "http_endpoint": it.endpoint(&format!("{host}:443")),
            "kafka_bootstrap_endpoint": format!("SASL_SSL://{}:9092", it.fill(host)),
            "connection_type": connection_type,
        })
    };
    let linked = network.is_some_and(|network| texts(&network.body, "/spec/connection_types").contains(&"PRIVATELINK"));
    let reserved = if linked || is_elastic(body) { "PRIVATE_LINK" } else { "PUBLIC" };
    let main = addresses("pkc-{number}.{region}.{cloud}.confluent.cloud", reserved);
    let spec = &mut object["spec"];
    spec["http_endpoint"] = main["http_endpoint"].clone();
    spec["kafka_bootstrap_endpoint"] = main["kafka_bootstrap_endpoint"].clone();
    spec["deletion_protection"] = (spec["deletion_protection"] == true).into();
    spec["endpoints"] = json!({ reserved: main });
    for (point, connection_type) in ways_in(it.cloud, body) {
        let host = format!("{{id}}-{point}.{{region}}.{{cloud}}.accesspoint.glb.confluent.cloud");
        spec["endpoints"][point] = addresses(&host, connection_type);
    }
}

/// The access points that lead to an elastic cluster: those of its environment and region.
fn ways_in(cloud: &Cloud, body: &Value) -> Vec<(String, &'static str)> {
    let near = |point: &Stored| {
        let in_region = |gateway: Stored| gateway.text("/spec/config/region") == text(body, "/spec/region");
        is_elastic(body)
            && point.text(ENVIRONMENT) == text(body, ENVIRONMENT)
            && named(cloud, &point.body, GATEWAY).is_none_or(in_region)
    };
    let way = |point: Stored| match point.text(TYPE) {
        "AwsPrivateNetworkInterface" => Some((point.id, "PRIVATE_NETWORK_INTERFACE")),
        kind if kind.contains("Ingress") => Some((point.id, "PRIVATE_LINK")),
        _ => None,
    };
    all(cloud, &ACCESS_POINTS).filter(near).filter_map(way).collect()
}

/// A cluster or a registry that specs only refer to.
pub fn from_the_start(cloud: &Cloud, request: &Request, collection: &Collection, id: &str) -> Option<Stored> {
    let mut spec = if collection.is(&CLUSTERS) {
        json!({ "availability": "HIGH", "config": { "kind": "Standard" } })
    } else {
        collection.is(&REGISTRIES).then(|| json!({ "package": "ESSENTIALS" }))?
    };
    if is_deleted(cloud, id) || store::get(cloud, collection, id, View::Current).is_some() {
        return None;
    }
    spec["display_name"] = id.into();
    spec["cloud"] = "AZURE".into();
    spec["region"] = "westeurope".into();
    spec["environment"] = json!({ "id": request.parameter("environment")? });
    let timeline = Timeline::new([("PROVISIONED", FOR_EVER, "")].into_iter(), 0, 1.0);
    Some(Stored { id: id.to_owned(), body: json!({ "spec": spec }), timeline, earlier_cku: None })
}
