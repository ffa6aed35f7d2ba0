//! The clusters that Rancher builds, and the machine configs of their pools.

use std::time::Duration;

use serde_json::{Value, json};

use super::kubernetes::failure;
use super::store::{Object, Server, Type, text};
use super::{bindings, clusters, projects};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Stage, Trigger};
use crate::units::seconds;

type States = &'static [(&'static str, Duration)];

const WITH_POOLS: States = &[("provisioning", seconds(30)), ("active", Duration::ZERO)];
const CUSTOM: States = &[("provisioning", Duration::ZERO)];
const UPDATING: States = &[("active", seconds(1)), ("updating", seconds(10)), ("active", Duration::ZERO)];

pub const DRIVERS: [&str; 8] =
    ["amazonec2", "azure", "digitalocean", "google", "harvester", "linode", "openstack", "vmwarevsphere"];

/// The fields of Rancher's resource definitions. Of the drivers' settings, only Amazon's are known here.
const OF_SPEC: &str = "agentEnvVars cloudCredentialSecretName clusterAPIConfig clusterAgentDeploymentCustomization \
    defaultClusterRoleForProjectMembers defaultPodSecurityAdmissionConfigurationTemplateName enableNetworkPolicy \
    fleetAgentDeploymentCustomization kubernetesVersion localClusterAuthEndpoint redeploySystemAgentGeneration rkeConfig";
const OF_RKE: &str = "additionalManifest chartValues dataDirectories etcd etcdSnapshotCreate etcdSnapshotRestore \
    infrastructureRef machineGlobalConfig machinePoolDefaults machinePools machineSelectorConfig machineSelectorFiles networking \
    provisionGeneration registries rotateCertificates rotateEncryptionKeys upgradeStrategy";
const OF_POOL: &str = "autoscalingMaxSize autoscalingMinSize cloudCredentialSecretName controlPlaneRole displayName \
    drainBeforeDelete drainBeforeDeleteTimeout dynamicSchemaSpec etcdRole hostnameLengthLimit labels machineConfigRef \
    machineDeploymentAnnotations machineDeploymentLabels machineOS maxUnhealthy name nodeStartupTimeout paused quantity \
    rollingUpdate taints unhealthyNodeTimeout unhealthyRange workerRole";
const OF_AMAZON: &str = "apiVersion kind metadata accessKey ami blockDurationMinutes deviceName enablePrimaryIpv6 \
    encryptEbsVolume endpoint httpEndpoint httpProtocolIpv6 httpTokens iamInstanceProfile insecureTransport instanceType \
    ipv6AddressCount ipv6AddressOnly kmsKey monitoring openPort privateAddressOnly region requestSpotInstance retries rootSize \
    secretKey securityGroup securityGroupReadonly sessionToken spotPrice sshKeyContents sshUser subnetId tags \
    useEbsOptimizedInstance usePrivateAddress userdata volumeType vpcId zone";

/// By a name such as `amazonec2config`.
pub fn config_type(name: &str) -> Option<Type<'static>> {
    DRIVERS.into_iter().find(|driver| name.strip_suffix("config") == Some(driver)).map(Type::MachineConfig)
}

fn pools(cluster: &Value) -> &[Value] {
    cluster["spec"]["rkeConfig"]["machinePools"].as_array().map_or(&[], Vec::as_slice)
}

/// An unknown field is dropped, unless the request asks for a refusal.
fn keep_known(server: &Server, part: Option<&mut Value>, known: &str) -> Result<(), Reply> {
    let Some(members) = part.and_then(Value::as_object_mut) else { return Ok(()) };
    let is_known = |key: &String| known.split(' ').any(|name| name == key);
    let is_strict = server.request.parameter("fieldValidation").as_deref() == Some("Strict");
    if let Some(key) = members.keys().find(|key| is_strict && !is_known(key)) {
        return Err(failure(400, "BadRequest", &format!("strict decoding error: unknown field \"{key}\"")));
    }
    members.retain(|key, _| is_known(key));
    Ok(())
}

pub fn checked_config(server: &Server, driver: &str, mut config: Value) -> Result<Value, Reply> {
    if let Some((key, _)) = config.as_object().into_iter().flatten().find(|(_, value)| value.is_number()) {
        return Err(failure(422, "Invalid", &format!("{key} in body must be of type string")));
    }
    if driver == "amazonec2" {
        keep_known(server, Some(&mut config), OF_AMAZON)?;
        for (key, default) in
            [("rootSize", json!("16")), ("sshUser", json!("ubuntu")), ("tags", json!("")), ("monitoring", json!(false))]
        {
            config[key] = config.get(key).cloned().unwrap_or(default);
        }
    }
    Ok(config)
}

/// As it is once a controller has written it back: without what is false, and with each pool's schema.
pub fn checked_cluster(server: &Server, mut cluster: Value) -> Result<Value, Reply> {
    keep_known(server, cluster.get_mut("spec"), OF_SPEC)?;
    keep_known(server, cluster.pointer_mut("/spec/rkeConfig"), OF_RKE)?;
    for pool in cluster.pointer_mut("/spec/rkeConfig/machinePools").and_then(Value::as_array_mut).into_iter().flatten()
    {
        if text(&pool["name"]).is_empty() || text(&pool["machineConfigRef"]["name"]).is_empty() {
            return Err(failure(422, "Invalid", "spec.rkeConfig.machinePools: name and machineConfigRef are required"));
        }
        keep_known(server, Some(&mut *pool), OF_POOL)?;
        pool["dynamicSchemaSpec"] = r#"{"resourceFields":{}}"#.into();
        pool.as_object_mut().into_iter().for_each(|pool| pool.retain(|_, value| *value != false));
    }
    Ok(cluster)
}

/// Makes the cluster of `/v3` that stands for it.
pub fn build(server: &mut Server, cluster: &mut Value) -> States {
    let id = server.cloud.next_id("c-m-");
    let states = if pools(cluster).is_empty() { CUSTOM } else { WITH_POOLS };
    let annotations = json!({ "provisioning.cattle.io/administrated": "true" });
    let fields = json!({ "name": cluster["metadata"]["name"], "driver": "imported", "annotations": annotations });
    server.insert(Type::Cluster, &id, fields, states);
    projects::add_built_in(server, &id);
    bindings::add_owner(server, Type::ClusterBinding, &id, &id);
    cluster["status"] = json!({ "clusterName": id });
    own_configs(server, cluster);
    states
}

pub fn rebuild(server: &mut Server, cluster: &mut Object) {
    own_configs(server, &cluster.fields);
    let was_active = server.stage(Type::BuiltCluster, cluster).is_some_and(|stage| stage.state == "active");
    if was_active || cluster.fields["status"]["ready"] == true {
        let resource = format!("RancherProvisionedCluster/{}", text(&cluster.fields["metadata"]["name"]));
        cluster.timeline = server.cloud.begin_timeline(&resource, Trigger::Update, UPDATING);
        cluster.fields["status"]["ready"] = true.into();
    }
}

fn own_configs(server: &mut Server, cluster: &Value) {
    let metadata = &cluster["metadata"];
    for reference in pools(cluster).iter().map(|pool| &pool["machineConfigRef"]) {
        let Some(of) = config_type(&text(&reference["kind"]).to_lowercase()) else { continue };
        let id = format!("{}:{}", text(&metadata["namespace"]), text(&reference["name"]));
        let Ok(mut config) = server.find(of, &id, View::Current) else { continue };
        config.fields["metadata"]["ownerReferences"] = json!([{ "apiVersion": "provisioning.cattle.io/v1", "kind": "Cluster", "name": metadata["name"], "uid": metadata["uid"] }]);
        server.save(of, &config);
    }
}

pub fn dismantle(server: &mut Server, cluster: &Value) {
    clusters::delete(server, text(&cluster["status"]["clusterName"])).ok();
    for driver in DRIVERS {
        let is_its = |config: &Value| config["metadata"]["ownerReferences"][0]["uid"] == cluster["metadata"]["uid"];
        server.purge(Type::MachineConfig(driver), is_its);
    }
}

pub fn status(cluster: &Value, stage: &Stage) -> Value {
    let (state, flag) = stage.state.split_once('/').unwrap_or((&stage.state, ""));
    let (status, reason) = match (state, flag) {
        ("error", _) | (_, "error") => ("False", "Error"),
        ("active", _) => ("True", ""),
        _ => ("Unknown", "Waiting"),
    };
    let message = match stage.message.as_str() {
        "" if state == "provisioning" => {
            "waiting for at least one control plane, etcd, and worker node to be registered"
        }
        message => message,
    };
    let conditions = ["Provisioned", "Updated", "Ready"]
        .map(|name| json!({ "type": name, "status": status, "reason": reason, "message": message }));
    json!({
        "clusterName": cluster["status"]["clusterName"],
        "ready": cluster["status"]["ready"] == true || ["active", "updating"].contains(&state),
        "observedGeneration": cluster["metadata"]["generation"],
        "conditions": ([json!({ "type": "Created", "status": "True" })].into_iter().chain(conditions).collect::<Value>()),
    })
}

/// The name of a cluster that Rancher built with this credential.
pub fn cluster_built_with(server: &Server, credential: &str) -> Option<String> {
    let uses = |cluster: &Value| {
        pools(cluster).iter().chain([&cluster["spec"]]).any(|part| part["cloudCredentialSecretName"] == credential)
    };
    let cluster = server.all(Type::BuiltCluster, View::Current).into_iter().find(|cluster| uses(&cluster.fields))?;
    Some(text(&cluster.fields["metadata"]["name"]).to_owned())
}
