//! What Rancher's webhook does to a cluster on its way in.

use serde_json::{Value, json};

use crate::providers::rancher::json::{at, put, put_under};

pub const SECURITY_TEMPLATE: &str = "default_pod_security_admission_configuration_template_name";
/// Ends the name of the secret in which the webhook keeps a cluster's security template.
pub const TEMPLATE_SECRET: &str = "-admission-configuration-psact";
pub const ARGUMENTS_IN_SPEC: &str = "machine_global_config.kube-apiserver-arg";
pub const ARGUMENTS: &str = "spec.rkeConfig.machineGlobalConfig.kube-apiserver-arg";

fn items(arguments: &Value) -> &[Value] {
    match arguments {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// The webhook adds this argument while the cluster names a security template, and otherwise takes it out.
fn is_from_webhook(argument: &Value) -> bool {
    let file = argument.as_str().and_then(|it| it.strip_prefix("admission-control-config-file="));
    matches!(file, Some("/etc/rancher/rke2/config/rancher-psact.yaml" | "/etc/rancher/k3s/config/rancher-psact.yaml"))
}

/// Leaves the API server's arguments at `path` as a list of those that people gave. An empty list is none.
pub fn with_own_arguments(mut object: Value, path: &str) -> Value {
    if !at(&object, path).is_null() {
        let own: Vec<_> = items(at(&object, path)).iter().filter(|it| !is_from_webhook(it)).cloned().collect();
        put(&mut object, path, Some(own).filter(|own| !own.is_empty()).into());
    }
    object
}

/// Puts the webhook's argument back after an edit. It would do so itself, but not in a dry run.
pub fn keep_its_argument(before: &Value, cluster: &mut Value) {
    let arguments = items(at(cluster, ARGUMENTS));
    let lost = items(at(before, ARGUMENTS)).iter().find(|it| is_from_webhook(it) && !arguments.contains(it));
    if let Some(lost) = lost {
        let all = [lost].into_iter().chain(arguments).cloned().collect();
        put(cluster, ARGUMENTS, all);
    }
}

/// Until July 2026 the webhook did not name the creator in a dry run, and then refused the create for that.
/// This annotation turns the check off.
pub fn waive_creator(cluster: &mut Value) {
    put_under(cluster, &["metadata", "annotations", "field.cattle.io/no-creator-rbac"], json!("true"));
}

/// Whether a webhook that is too old to know that annotation has refused a dry run for the lack of a creator.
pub fn is_about_the_creator(message: &str) -> bool {
    message.contains("creatorID annotation does not match user")
}
