//! Rancher's webhook for the clusters that it builds, as released up to July 2026: a dry run is checked, but not mutated.

use serde_json::{Value, json};

use super::kubernetes::{failure, is_dry_run};
use super::store::{CREATOR, Server, text};
use crate::sandbox::exchange::Reply;

const CREATOR_ID: &str = "field.cattle.io/creatorId";
const ARGUMENTS: &str = "kube-apiserver-arg";

fn denial(code: u16, reason: &str) -> Reply {
    let message =
        format!("admission webhook \"rancher.cattle.io.clusters.provisioning.cattle.io\" denied the request: {reason}");
    failure(code, "Invalid", &message)
}

pub fn admit(server: &Server, mut cluster: Value, is_new: bool) -> Result<Value, Reply> {
    if is_new && cluster["metadata"]["annotations"]["field.cattle.io/no-creator-rbac"].is_null() {
        if is_dry_run(server) {
            return Err(denial(422, "creatorID annotation does not match user"));
        }
        cluster["metadata"]["annotations"][CREATOR_ID] = CREATOR.into();
    }
    let spec = &cluster["spec"];
    let runtime = if text(&spec["kubernetesVersion"]).contains("k3s") { "k3s" } else { "rke2" };
    let own = json!(format!("admission-control-config-file=/etc/rancher/{runtime}/config/rancher-psact.yaml"));
    let has_template = !text(&spec["defaultPodSecurityAdmissionConfigurationTemplateName"]).is_empty();
    let mut arguments = match &spec["rkeConfig"]["machineGlobalConfig"][ARGUMENTS] {
        Value::Null => Vec::new(),
        Value::Array(arguments) => arguments.clone(),
        one => vec![one.clone()],
    };
    match (has_template, arguments.contains(&own)) {
        (true, false) | (false, true) if is_dry_run(server) => {
            return Err(denial(
                400,
                "admission-control-config-file under kube-apiserver-arg does not fit the template",
            ));
        }
        (true, false) => arguments.insert(0, own),
        (false, true) => arguments.retain(|argument| *argument != own),
        _ => {}
    }
    if !arguments.is_empty() {
        cluster["spec"]["rkeConfig"]["machineGlobalConfig"][ARGUMENTS] = arguments.into();
    } else if let Some(Value::Object(config)) = cluster.pointer_mut("/spec/rkeConfig/machineGlobalConfig") {
        config.shift_remove(ARGUMENTS);
    }
    Ok(cluster)
}
