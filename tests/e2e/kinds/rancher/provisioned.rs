use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const CLUSTERS: &str =
    "rancher.invalid/k8s/clusters/local/apis/provisioning.cattle.io/v1/namespaces/fleet-default/clusters";
const CONFIGS: &str =
    "rancher.invalid/k8s/clusters/local/apis/rke-machine-config.cattle.io/v1/namespaces/fleet-default/amazonec2configs";
const CONTROL: &str = "control: { etcd_role: true, control_plane_role: true, quantity: 3, driver: amazonec2, machine_config: { instanceType: small } },";
const WORKERS: &str = "workers: { worker_role: true, quantity: 2, driver: amazonec2, machine_config: { instanceType: large, rootSize: 50 } },";
const CUSTOM: &str = "{ kind: RancherProvisionedCluster, name: edge, spec: { kubernetes_version: v1.33.1+k3s1 } }";
const ANYTHING: &str = "apply --yes --allow-restart --allow-data-loss *";

fn with_pools(pools: &[&str]) -> String {
    let spec = format!(
        "kubernetes_version: v1.33.1+rke2r1, machine_global_config: {{ cni: calico }}, machine_pools: {{ {} }}",
        pools.join(" ")
    );
    format!("{{ kind: RancherProvisionedCluster, name: edge, spec: {{ {spec} }} }}")
}

fn running() -> Project {
    applied(&[&with_pools(&[CONTROL, WORKERS])])
}

fn cluster(project: &Project) -> Value {
    project.get(&format!("{CLUSTERS}/edge"))
}

fn pools(project: &Project) -> Vec<Value> {
    cluster(project)["spec"]["rkeConfig"]["machinePools"].as_array().unwrap().clone()
}

fn config_path(pool: &Value) -> String {
    format!("{CONFIGS}/{}", pool["machineConfigRef"]["name"].as_str().unwrap())
}

fn amend(project: &Project, change: impl FnOnce(&mut Value)) {
    put_back(project, &format!("{CLUSTERS}/edge"), |cluster| change(&mut cluster["spec"]["rkeConfig"]));
}

fn methods(run: &Run) -> Vec<String> {
    run.writes().iter().map(|write| write.split(' ').next().unwrap().to_owned()).collect()
}

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: "{ kind: RancherProvisionedCluster, name: edge, allow_restart: true, spec: { kubernetes_version: v1.33.1+rke2r1, machine_pools: {
            all: { etcd_role: true, control_plane_role: true, worker_role: true, quantity: 3, driver: amazonec2, machine_config: { zone: a } } } } }",
        address: "RancherProvisionedCluster/edge@rancher",
        update: Some(("zone: a", "zone: b")),
        drift: Some(|project| amend(project, |config| config["machinePools"][0]["quantity"] = json!(1))),
        reads: "*/provisioning.cattle.io/*",
        count: |project| project.get(CLUSTERS)["items"].as_array().unwrap().len(),
    }
);

/// In Terraform's provider, the labels stayed at their position in the list, and the machines that got them were rebuilt.
#[test]
fn removing_or_reordering_pools_leaves_the_others_untouched() {
    let [one, two, three] =
        ["pool1: {", "pool2: { machine_labels: { foo: bar },", "pool3: {"].map(|it| WORKERS.replace("workers: {", it));
    let project = applied(&[&with_pools(&[CONTROL, &one, &two, &three])]);
    amend(&project, |config| config["machinePools"].as_array_mut().unwrap().rotate_left(1));
    let mut before = pools(&project);
    project.specs(&format!("{CONNECTION}\n---\n{}", with_pools(&[&three, &two, &one, CONTROL])));
    project.assert_converged();

    project.change(&one, "");
    let refused = project.run("apply --yes --allow-restart").exits(1).changes_nothing();
    refused.says("the pool `pool1` goes, with its machines (2)").says("pass --allow-data-loss");
    let plan = project.run("plan --allow-data-loss * --out plan.json -o json").succeeds().json();
    let [field] = plan["changes"][0]["fields"].as_array().unwrap().as_slice() else { panic!("{plan:#}") };
    assert_eq!(field["path"], "machine_pools.pool1");
    assert_eq!(methods(&project.run("apply --plan plan.json").succeeds()), ["PUT"]);
    assert_eq!(before.remove(0)["name"], "pool1");
    assert_eq!(pools(&project), before);
    project.assert_converged();
}

#[test]
fn protection_covers_the_pools_until_an_apply_has_lifted_it() {
    let project = running();
    project.change("name: edge,", "name: edge, protect: true,");
    project.apply();
    for (from, to) in [(WORKERS, WORKERS.replace("workers", "others").as_str()), ("quantity: 2", "quantity: 0")] {
        let project = project.fork();
        project.change(from, to);
        project.run(ANYTHING).exits(1).says("it is protected").changes_nothing();
        project.change("protect: true", "protect: false");
        project.run(ANYTHING).exits(1).says("it is protected").changes_nothing();
    }
    project.change("protect: true", "protect: false");
    project.apply();
    project.change("workers:", "others:");
    project.run(ANYTHING).succeeds();
}

#[test]
fn what_rolls_nodes_says_so_and_needs_consent() {
    let project = running();
    for (from, to, message) in [
        ("instanceType: large", "instanceType: huge", "the machines of the pool `workers` are replaced"),
        ("quantity: 2", "quantity: 2, taints: [{ key: a, effect: NoSchedule }]", "the pool `workers` are replaced"),
        ("v1.33.1", "v1.34.0", "Kubernetes is restarted on the nodes"),
        ("cni: calico", "", "Kubernetes is restarted on the nodes"),
    ] {
        let project = project.fork();
        project.change(from, to);
        project.run("apply --yes").exits(1).says("pass --allow-restart").says(message).changes_nothing();
        project.run("apply --yes --allow-restart").succeeds();
        project.assert_converged();
    }
    project.change("quantity: 2", "quantity: 1, unhealthy_node_timeout_seconds: 300");
    project.change(CONTROL, &format!("{CONTROL} {}", WORKERS.replace("workers", "more")));
    project.apply().says("it deletes 1 of the pool's 2 machines");
    project.assert_converged();
}

#[test]
fn what_would_wreck_the_cluster_is_blocked_whatever_the_flags() {
    let project = running();
    let rolling = "instanceType: tiny }, rolling_update: { max_unavailable: 2 }";
    for (from, to, message) in [
        ("quantity: 3", "quantity: 1", "etcd would lose its quorum, with 1 of its 3 members left"),
        ("control:", "renamed:", "with 0 of its 3 members left"),
        ("instanceType: small }", rolling, "with 1 of its 3 members left"),
        ("etcd_role: true,", "", "the `etcd_role` of the pool `control` cannot be changed"),
        ("v1.33.1", "v1.32.9", "cannot go back"),
        ("v1.33.1", "v1.35.0", "go to 1.34 first"),
        ("rke2r1", "k3s1", "rke2 cannot be turned into k3s"),
        ("quantity: 2", "credential: 'cattle-global-data:cc-999999'", "check that the credential"),
        ("quantity: 2", "taints: [{ key: 'a b', effect: NoSchedule }]", "the key `a b` must be"),
        ("rootSize", "rootSzie", "unknown field \"rootSzie\""),
    ] {
        let project = project.fork();
        project.change(from, to);
        project.run(ANYTHING).exits(1).says(message).changes_nothing();
    }
    for (from, to) in [
        ("quantity: 3", "quantity: 2"),
        (
            "quantity: 2, driver: amazonec2, machine_config: { instanceType: s",
            "quantity: 1, driver: amazonec2, machine_config: { instanceType: s",
        ),
    ] {
        project.change(from, to);
        project.apply();
    }
    project.change("quantity: 2", "quantity: 0");
    project.run("apply --yes").exits(1).says("--allow-data-loss").says("no worker is left").changes_nothing();

    declared(&[&with_pools(&[CONTROL])]).run(ANYTHING).exits(1).says("no pool has a machine with `worker_role`");
    let unknown = with_pools(&[CONTROL, &WORKERS.replace("amazonec2", "amazon")]);
    declared(&[&unknown]).run(ANYTHING).exits(1).says("the node driver `amazon` is active").changes_nothing();
}

#[test]
fn an_update_keeps_what_others_set_and_survives_conflicts() {
    let project = running();
    amend(&project, |config| {
        config["machineGlobalConfig"]["profile"] = json!("cis");
        config["rotateCertificates"] = json!({ "generation": 2 });
        config["machinePools"][1]["hostnameLengthLimit"] = json!(15);
        // Their pool shares the machine config of ours.
        let mut theirs = config["machinePools"][1].clone();
        theirs["name"] = json!("theirs");
        config["machinePools"].as_array_mut().unwrap().push(theirs);
    });
    let shared = config_path(&pools(&project)[1]);
    put_back(&project, &shared, |config| config["tags"] = json!("owner,them"));
    project.assert_converged();

    let mut expected = cluster(&project)["spec"].take();
    project.change("instanceType: large", "instanceType: huge");
    let conflicts = "faults: [{ method: PUT, writes: true, status: 409, times: 3 }]";
    assert_eq!(methods(&project.run_under(conflicts, "apply --yes --allow-restart").succeeds()), ["POST", "PUT"]);
    let workers = &pools(&project)[1];
    expected["rkeConfig"]["machinePools"][1]["machineConfigRef"] = workers["machineConfigRef"].clone();
    assert_eq!(cluster(&project)["spec"], expected);
    let (copy, original) = (project.get(&config_path(workers)), project.get(&shared));
    assert_eq!([&copy["instanceType"], &copy["tags"], &original["instanceType"]], ["huge", "owner,them", "large"]);
}

#[test]
fn a_count_that_leaves_the_spec_is_let_be_and_a_pool_deleted_by_hand_is_drift() {
    let project = running();
    project.change("quantity: 2, ", "");
    project.change(", rootSize: 50", "");
    project.apply().changes_nothing();
    amend(&project, |config| config["machinePools"][1]["quantity"] = json!(9));
    project.assert_converged();

    amend(&project, |config| drop(config["machinePools"].as_array_mut().unwrap().pop()));
    let taken_in = project.fork();
    taken_in.run("adopt --write").succeeds();
    assert!(!taken_in.read("specs/main.yaml").contains("workers"));
    taken_in.assert_converged();
    project.apply().says("[drift]");
    assert_eq!(pools(&project)[1]["quantity"], 1);
}

#[test]
fn ranchers_message_shows_and_a_later_apply_goes_on_waiting() {
    let project = declared(&[&with_pools(&[CONTROL, WORKERS])]);
    let script = |terms: &str| format!("{{ scripts: [{{ resource: RancherProvisionedCluster/edge, {terms} }}] }}");
    let failing = script("states: [{ state: provisioning/error, message: InstanceLimitExceeded in eu-west-1 }]");
    project
        .run_under(&failing, "apply --yes --wait tolerate_failure_for=0s")
        .exits(1)
        .says("InstanceLimitExceeded in eu-west-1");
    let run = project.run_under(&script("on: now, states: [{ state: active }]"), "apply --yes --wait timeout=24h");
    run.succeeds().changes_nothing();
    project.assert_converged();
}

#[test]
fn a_custom_cluster_is_done_once_nodes_can_join() {
    let project = declared(&[CUSTOM, "{ kind: RancherProject, name: team, spec: { cluster: edge } }"]);
    project.apply().says("it waits for nodes").never_says("--token");
    project.assert_converged();
    assert_eq!(the(&project, "projects", "team")["clusterId"], "c-m-000001");
    project.run("output RancherProvisionedCluster/edge.node_command").succeeds().says("--token");
    assert!(!project.read(".reconcile/sandbox/state.json").contains("--token"));

    project.run("destroy --yes --allow-data-loss RancherProject/*").exits(1).says("loses its data").changes_nothing();
    project.by_hand("POST", &format!("{V3}/projects"), &json!({ "name": "theirs", "clusterId": "c-m-000001" }));
    project
        .run("destroy --yes --allow-data-loss *")
        .exits(1)
        .says("the unmanaged RancherProject theirs")
        .changes_nothing();
}

#[test]
fn only_output_mints_a_kubeconfig() {
    let project = declared(&[CREDENTIAL, EKS, CUSTOM]);
    let minted = |run: &Run| run.traffic.iter().filter(|line| line["query"] == "action=generateKubeconfig").count();
    for command in ["plan", "apply --yes", "plan --unmanaged", "status"] {
        assert_eq!(minted(&project.run(command).succeeds()), 0, "{command}");
    }
    for (address, id) in [("RancherCluster/prod", "c-000001"), ("RancherProvisionedCluster/edge", "c-m-000001")] {
        let run = project.run(&format!("output {address}.kubeconfig")).succeeds();
        assert_eq!((minted(&run), &run.json()["current-context"]), (1, &json!(id)));
    }
    assert!(!project.read(".reconcile/sandbox/state.json").contains("kubeconfig"));
}

#[test]
fn a_plan_lists_clusters_and_machine_configs() {
    let pools = [CONTROL, &WORKERS.replace("quantity: 2", "credential: aws")];
    let many = with_pools(&pools).replace("name: edge", "name: 'edge-$(each.key)', for_each: [a, b, c, d, e]");
    let project = applied(&[CREDENTIAL, &many]);
    assert_eq!(project.run("plan --detailed-exitcode").succeeds().requests().len(), 3);
    project.run("destroy --yes --allow-data-loss *").succeeds();
    assert_eq!(project.get(CONFIGS)["items"], json!([]));
}

/// Without the state, and with the connection alone in the specs.
fn discovered(project: &Project) -> Project {
    let project = project.fork();
    project.specs(CONNECTION);
    project.run("state forget *").succeeds();
    project.run("adopt --discover --out specs").succeeds();
    project
}

#[test]
fn the_argument_that_a_security_template_adds_is_ranchers() {
    const TEMPLATE: &str = "default_pod_security_admission_configuration_template_name: restricted,";
    const ITS: &str = "admission-control-config-file=/etc/rancher/k3s/config/rancher-psact.yaml";
    let settings = format!("{TEMPLATE} machine_global_config: {{ kube-apiserver-arg: v=2 }}, kubernetes_version");
    let project = applied(&[&CUSTOM.replace("kubernetes_version", &settings)]);
    let arguments = || cluster(&project)["spec"]["rkeConfig"]["machineGlobalConfig"]["kube-apiserver-arg"].take();
    assert_eq!(arguments(), json!([ITS, "v=2"]));
    assert!(!discovered(&project).read("specs/rancher-provisioned-clusters.yaml").contains("psact"));
    for (from, to, expected) in [
        ("v=2", format!("[v=3, {ITS}]"), json!([ITS, "v=3"])),
        ("v=3, ", String::new(), json!([ITS])),
        (TEMPLATE, String::new(), Value::Null),
    ] {
        project.change(from, &to);
        project.apply().never_says("not checked");
        assert_eq!(arguments(), expected);
        project.assert_converged();
    }
}

#[test]
fn secrets_in_a_clusters_settings_are_sent_hidden_and_discovered_as_secrets() {
    let settings =
        "chart_values: { cpi: { vCenter: { host: a, login: $(secret.LOGIN), password: typed-one } }, calico: {} },
        agent_env_vars: [{ name: DB_PASSWORD, value: typed-two }], kubernetes_version";
    let workers = WORKERS.replace("rootSize: 50", "secretKey: $(secret.LOGIN)");
    let project = declared(&[&with_pools(&[CONTROL, &workers]).replace("kubernetes_version", settings)]);
    project.apply().says("chart_values.calico: {}").never_says("-for-LOGIN").never_says("typed-");
    let state = project.read(".reconcile/sandbox/state.json");
    assert!(!state.contains("-for-LOGIN") && !state.contains("typed-"), "{state}");
    project.assert_converged();

    let found = discovered(&project);
    found.run("plan --detailed-exitcode").succeeds();
    assert!(!found.read("specs/rancher-provisioned-clusters.yaml").contains("typed-"));

    // The pool is deleted by hand, and comes back with its secret.
    amend(&project, |config| drop(config["machinePools"].as_array_mut().unwrap().pop()));
    project.change("login: $(secret.LOGIN)", "login: $(secret.OTHER)");
    project.apply().never_says("stand-in-for");
    assert_eq!(cluster(&project)["spec"]["rkeConfig"]["chartValues"]["cpi"]["vCenter"]["login"], "stand-in-for-OTHER");
    assert_eq!(project.get(&config_path(&pools(&project)[1]))["secretKey"], "stand-in-for-LOGIN");
}

#[test]
fn a_secret_that_nodes_hold_changes_with_consent_and_outlives_the_cluster() {
    const LOGIN: &str = "{ kind: RancherSecret, name: login, spec: { cluster: local, namespace: fleet-default, data: { password: s3cret-one } } }";
    let registries = "registries: { configs: { example.com: { authConfigSecretName: login } } }, kubernetes_version";
    let project = applied(&[LOGIN, &with_pools(&[CONTROL, WORKERS]).replace("kubernetes_version", registries)]);
    project.change("s3cret-one", "s3cret-two");
    project
        .run("apply --yes")
        .exits(1)
        .says("the nodes of the cluster `edge`")
        .says("--allow-restart")
        .changes_nothing();
    let unlisted = "faults: [{ path: '*/provisioning.cattle.io/*', status: 403 }]";
    project
        .run_under(unlisted, "apply --yes --target RancherSecret/*")
        .exits(1)
        .says("--allow-restart")
        .changes_nothing();
    project.run("apply --yes --allow-restart").succeeds();
    project.assert_converged();

    let refused = project.run("destroy --yes --target RancherSecret/*").exits(1).changes_nothing();
    refused.says("still used by").says("edge");
    let writes = project.run("destroy --yes --allow-data-loss *").succeeds().writes();
    assert!(writes.len() == 2 && writes[1].ends_with("/secrets/login"), "{writes:?}");
}

#[test]
fn a_secret_that_left_the_spec_stays_hidden_when_its_field_returns() {
    let project = applied(&[&with_pools(&[CONTROL, &WORKERS.replace("rootSize: 50", "userdata: $(secret.SCRIPT)")])]);
    project.change(", userdata: $(secret.SCRIPT)", "");
    project.apply();
    project.change("instanceType: large", "instanceType: large, userdata: hello");
    project.run(ANYTHING).succeeds().says("(secret) → hello").never_says("stand-in");
    project.change("hello", "goodbye");
    project.run("plan --allow-restart").succeeds().says("hello → goodbye");
}

#[test]
fn a_recorded_secret_holds_its_cluster_back() {
    let secret = "{ kind: RancherSecret, name: app, protect: true, spec: { cluster: edge, namespace: default, data: { a: b } } }";
    let project = applied(&[&with_pools(&[CONTROL, WORKERS]), secret]);
    project.specs(CONNECTION);
    let prune = "apply --yes --prune --allow-data-loss * --exclude RancherSecret/app";
    project.run(prune).exits(1).says("RancherSecret/app@rancher").changes_nothing();
}

#[test]
fn nodes_are_drained_as_the_spec_says() {
    let project = running();
    let strategy = "upgrade_strategy: { worker_drain_options: { enabled: true, grace_period: -1, force: false } },";
    project.change("kubernetes_version", &format!("{strategy} kubernetes_version"));
    project.apply();
    let options = &cluster(&project)["spec"]["rkeConfig"]["upgradeStrategy"]["workerDrainOptions"];
    assert_eq!(*options, json!({ "enabled": true, "gracePeriod": -1 }));
    project.assert_converged();
}

#[test]
fn a_missing_secret_stops_only_a_write_that_needs_it() {
    let project = Project::empty();
    let server = project.serve("speed: 200");
    let connection =
        format!("{{ kind: Connection, name: r, spec: {{ type: rancher, endpoint: '{}', token: 'a:b' }} }}", server.url);
    let document = CUSTOM
        .replace("spec: {", "wait: none, spec: { labels: { tier: one }, chart_values: { cpi: { login: s3cret } },");
    project.specs(&format!("{connection}\n---\n{document}"));
    project.run_direct("apply --yes").succeeds();
    project.change("s3cret", "$(secret.UNSET)");
    project.change("tier: one", "tier: two");
    project.run_direct("apply --yes").succeeds().says("`chart_values.cpi` not checked");
    project.change("cpi:", "csi:");
    project.run_direct("apply --yes").exits(1).says("the secret UNSET is not set");
    project.change("csi: { login: $(secret.UNSET)", "cpi: { login: s3cret");
    project.run_direct("plan").succeeds().never_says("chart_values");
}

#[test]
fn an_import_carries_a_charts_password_and_passes_over_the_webhooks_file() {
    let settings = "chart_values: { cpi: { password: s3cret-one } }, kubernetes_version";
    let project = applied(&[&CUSTOM.replace("kubernetes_version", settings)]);
    project.specs(CONNECTION);
    project.run("state forget *").succeeds();
    let import = |secret: &str| {
        let files = json!([{ "file_sources": [{ "secret": [{ "name": secret }] }] }]);
        let config = json!([{ "chart_values": "cpi: { password: s3cret-one }", "machine_selector_files": files }]);
        let attributes = json!({ "name": "edge", "kubernetes_version": "v1.33.1+k3s1", "rke_config": config });
        let instances = json!([{ "attributes": attributes }]);
        let resource = json!({ "mode": "managed", "type": "rancher2_cluster_v2", "name": "a", "instances": instances });
        project.write("old.tfstate", json!({ "version": 4, "lineage": "l", "resources": [resource] }).to_string());
        project.run("adopt --from-terraform old.tfstate --out specs").changes_nothing().never_says("s3cret")
    };
    import("audit-policy").says("machine_selector_files");
    assert!(project.records().is_empty());
    import("edge-admission-configuration-psact").succeeds();
    assert!(project.read("specs/rancher-provisioned-clusters.yaml").contains("password: $(secret."));
    project.assert_converged();
}
