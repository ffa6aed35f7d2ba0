//! Rancher's Kubernetes-style objects on a real `kube-apiserver`, which validates them strictly. No controller runs.
//!
//! The server needs the namespace `fleet-default`, Rancher's definition of `clusters.provisioning.cattle.io`, and one of
//! `amazonec2configs.rke-machine-config.cattle.io`. No script starts it.

use crate::harness::Project;

/// A loopback URL that serves its API under `/k8s/clusters/local`, and takes any token.
const SERVER: &str = "RECONCILE_TEST_KUBERNETES";

#[test]
#[ignore = "needs a kube-apiserver with Rancher's resource definitions: set RECONCILE_TEST_KUBERNETES"]
fn clusters_machine_configs_and_secrets_are_taken_and_read_back() {
    let url = std::env::var(SERVER).expect(SERVER);
    let files = Project::copy_of("tests/e2e/real/terraform/rancher/provisioning");
    // The plan would look a credential of `cattle-global-data` up in `/v3`, which this server lacks.
    let documents = files.read("same.yaml").replace("credential: aws", "credential: 'fleet-default:cc-a'");
    let documents =
        documents.split("\n---\n").filter(|it| it.contains("ProvisionedCluster") || it.contains("RancherSecret"));
    let connection =
        format!("{{ kind: Connection, name: rancher, spec: {{ type: rancher, endpoint: '{url}', token: 'a:b' }} }}");
    let project = Project::with(&documents.fold(connection, |all, it| format!("{all}\n---\nwait: none\n{it}")));
    let converge = || {
        project.run_direct("apply --yes --allow-restart --allow-data-loss *").succeeds().never_says("not checked");
        project.run_direct("plan --detailed-exitcode").succeeds();
    };
    converge();
    for (from, to) in [
        ("m6i.large", "m6i.xlarge"),
        ("fake-password", "other-password"),
        ("  local_auth_endpoint: { enabled: true }\n", "  enable_network_policy: true\n"),
        ("    workers:", "    renamed:"),
        ("max_surge: 2 }", "max_unavailable: 25% }\n      max_unhealthy: 40%\n      node_drain_timeout: 90"),
    ] {
        project.change(from, to);
        converge();
    }
    project.change("rootSize", "rootSzie");
    project.run_direct("plan --allow-restart").exits(1).says("unknown field \"rootSzie\"");
    project.run_direct("destroy --yes --allow-data-loss *").succeeds();
}
