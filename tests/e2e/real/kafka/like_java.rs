//! The same `client.properties` is given to Kafka's Java client and to the executable.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};

use serde_json::json;

use super::proxy::http_request;
use super::security::{located, token};
use super::servers::*;
use crate::harness::{Project, Run, Server};

const NO_NAME_CHECK: &str = "ssl.endpoint.identification.algorithm=";
const WARNING: &str = "turns off the check of a broker's host name";
const OAUTH: &str = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER";
const MODULE: &str = "sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required";

/// `@/` in the properties is the servers' folder.
fn client(host: &str, listener: &str, properties: &str) -> Project {
    let connection =
        "kind: Connection\nname: main\nspec: { type: kafka, properties_file: ../client.properties, retry_for: 0s }";
    let project = Project::with(&format!("{connection}\n---\n{}", topic("never-made", "partitions: 1")));
    project
        .write("client.properties", format!("bootstrap.servers={host}:{}\n{}\n", port(listener), located(properties)));
    project
}

fn store(kind: &str, name: &str) -> String {
    let (format, password) = match name.rsplit('.').next() {
        Some("pem") => ("PEM", String::new()),
        ending => {
            (if ending == Some("jks") { "JKS" } else { "PKCS12" }, format!("ssl.{kind}.password=store-password\n"))
        }
    };
    format!("security.protocol=SSL\nssl.{kind}.type={format}\nssl.{kind}.location=@/{name}\n{password}")
}

/// Java's verdict on each. `token_url` is one that Kafka's own handler may use.
fn java<'a>(projects: impl IntoIterator<Item = &'a Project>, token_url: &str) -> Vec<String> {
    let mut java = Command::new("java");
    java.args(["-Xmx256m", "-XX:TieredStopAtLevel=1", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]);
    java.arg(format!("-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={token_url}"));
    java.arg("-cp").arg(located("@/../libs/*:@/../judge/*"));
    java.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/real/kafka/judge/Judge.java"));
    let output = java.args(projects.into_iter().map(|project| project.path("client.properties"))).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[track_caller]
fn assert_java_accepts<'a>(projects: impl IntoIterator<Item = &'a Project>) {
    let projects = Vec::from_iter(projects);
    assert_eq!(java(projects.iter().copied(), ""), vec!["accepted"; projects.len()]);
}

fn plan(project: &Project) -> Run {
    project.run_direct("plan -v --detailed-exitcode").never_says("-password")
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn tls_that_java_accepts_works() {
    let (ca, trust) = (store("truststore", "ca.pem"), |name| store("truststore", name));
    let cases = [
        ("127.0.0.1", "SELF", trust("self.pem")),
        ("127.0.0.1", "SELF", trust("self.p12")),
        ("127.0.0.1", "SELF", trust("self.jks")),
        ("127.0.0.1", "TLS", trust("server.pem")),
        ("127.0.0.1", "TLS", ca.clone() + NO_NAME_CHECK + "HTTPS"),
        ("127.0.0.1", "MTLS", ca.clone() + &store("keystore", "old-admin.p12")),
        ("127.0.0.1", "MISNAMED", ca.clone() + NO_NAME_CHECK),
        ("localhost", "NAMELESS", ca.clone() + NO_NAME_CHECK),
        ("localhost", "SELF", trust("self.pem") + NO_NAME_CHECK),
    ];
    let projects = cases.each_ref().map(|(host, listener, properties)| client(host, listener, properties));
    assert_java_accepts(&projects);
    for (project, (.., properties)) in projects.iter().zip(&cases) {
        let run = plan(project).exits(2);
        assert_eq!(run.stderr.contains(WARNING), properties.ends_with(NO_NAME_CHECK), "{run}");
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn tls_that_java_refuses_is_refused() {
    let (ca, trust) = (store("truststore", "ca.pem"), |name| store("truststore", name));
    let cases = [
        ("127.0.0.1", "SELF", ca.clone(), "is not trusted"),
        ("127.0.0.1", "SELF", ca.clone() + NO_NAME_CHECK, "is not trusted"),
        ("127.0.0.1", "MISNAMED", trust("other-ca.pem") + NO_NAME_CHECK, "is not trusted"),
        ("127.0.0.1", "TLS", trust("misnamed.pem") + NO_NAME_CHECK, "is not trusted"),
        ("127.0.0.1", "MISNAMED", ca.clone(), "is for kafka.internal, not for 127.0.0.1"),
        ("127.0.0.1", "MISNAMED", trust("misnamed.pem"), "is for kafka.internal, not for 127.0.0.1"),
    ];
    let projects = cases.each_ref().map(|(host, listener, properties, _)| client(host, listener, properties));
    let verdicts = java(&projects, "");
    assert!(verdicts.len() == cases.len() && verdicts.iter().all(|it| it.contains("Cert")), "{verdicts:#?}");
    projects.iter().zip(cases).for_each(|(project, (.., message))| drop(plan(project).exits(1).says(message)));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_servers_certificate_that_only_java_accepts_is_told_how_to_be_reissued() {
    let [old, nameless] =
        ["OLD", "NAMELESS"].map(|listener| client("localhost", listener, &store("truststore", "ca.pem")));
    assert_java_accepts([&old, &nameless]);
    let advice = "reissue it with the extension `subjectAltName=DNS:localhost`";
    plan(&old).exits(1).says("is of X.509 version 1").says(advice);
    plan(&nameless).exits(1).says("names its host only in its subject").says(advice);
}

/// A request's first line, credential and form.
type Asked = (String, Option<String>, BTreeMap<String, String>);

/// A token endpoint, and what it is asked.
fn issuer() -> (String, Receiver<Asked>) {
    let (listener, (asked, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}/o/token/?p=policy", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let request = String::from_utf8(http_request(&client).unwrap()).unwrap();
            let (head, body) = request.split_once("\r\n\r\n").unwrap();
            let credential = head.lines().find_map(|line| Some(line.split_once("uthorization: ")?.1.to_owned()));
            let form = url::form_urlencoded::parse(body.as_bytes()).into_owned().collect();
            asked.send((head.lines().next().unwrap().to_owned(), credential, form)).unwrap();
            let reply = json!({ "access_token": token(3600), "expires_in": 3600 });
            write!(client, "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n{reply}")
                .unwrap();
        }
    });
    (url, requests)
}

fn strimzi(options: &str) -> Project {
    let handler = "sasl.login.callback.handler.class=io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler";
    client("127.0.0.1", "SASL", &format!("{OAUTH}\n{handler}\n{MODULE} oauth.access.token.is.jwt=\"false\" {options};"))
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_token_is_asked_for_exactly_as_java_asks() {
    let (url, requests) = issuer();
    std::fs::write(file("assertion"), "signed-password").unwrap();
    let granted = [
        r#"oauth.client.secret="a+b c:é-password" oauth.scope="kafka admin" oauth.audience="brokers""#,
        r#"oauth.client.secret="client-password" oauth.client.credentials.grant.type="own""#,
        r#"oauth.refresh.token="refresh-password""#,
        r#"oauth.refresh.token="refresh-password" oauth.client.secret="client-password""#,
        r#"oauth.password.grant.username="ada" oauth.password.grant.password="own-password""#,
        r#"oauth.client.assertion.location="@/assertion""#,
    ];
    let granted = granted.map(|more| more.replace('é', "\\u00e9"));
    let strimzis =
        granted.map(|more| strimzi(&format!("oauth.client.id=\"app\" oauth.token.endpoint.uri=\"{url}\" {more}")));
    let kafkas = ["false", "true"].map(|encodes| {
        let handler = "sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler";
        let keys = format!("sasl.oauthbearer.token.endpoint.url={url}\nsasl.oauthbearer.header.urlencode={encodes}");
        let options = format!("clientId=\"{encodes}\" clientSecret=\"a+b-password\" scope=\"kafka\"");
        client("127.0.0.1", "SASL", &format!("{OAUTH}\n{handler}\n{keys}\n{MODULE} {options};"))
    });
    let projects = Vec::from_iter(strimzis.iter().chain(&kafkas));
    // Kafka's own handler asks, and then turns down the token, which has no signature.
    assert_eq!(java(projects.iter().copied(), &url)[..strimzis.len()], ["accepted"; 6]);
    let mut javas = Vec::from_iter(requests.try_iter());
    javas.dedup();
    assert_eq!(javas.len(), projects.len());
    for (project, javas) in projects.into_iter().zip(javas) {
        plan(project).exits(2);
        assert_eq!(Vec::from_iter(requests.try_iter()), [javas]);
    }
    strimzis[2].set_env("OAUTH_REFRESH_TOKEN", "newer-password");
    plan(&strimzis[2]).exits(2);
    assert_eq!(requests.try_recv().unwrap().2["refresh_token"], "newer-password");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn strimzis_token_may_be_at_hand_or_behind_a_private_ca() {
    let (folder, token) = (Project::empty(), token(3600));
    folder.write("token", &token);
    folder.write(
        "issuer.yaml",
        format!("faults: [{{ path: /token, status: 200, reply: {{ access_token: '{token}', expires_in: 3600 }} }}]"),
    );
    let issuer = Server::start(folder.command("sandbox serve --tls ca.pem --scenario issuer.yaml"));
    let granted = format!(
        r#"oauth.client.id="app" oauth.client.secret="client-password" oauth.token.endpoint.uri="{}/token""#,
        issuer.url
    );
    let projects = [
        format!(r#"oauth.access.token="{token}""#),
        format!(r#"oauth.access.token.location="{}""#, folder.path("token").display()),
        format!(
            r#"{granted} oauth.ssl.truststore.type="PEM" oauth.ssl.truststore.location="{}""#,
            folder.path("ca.pem").display()
        ),
    ];
    let projects = projects.map(|options| strimzi(&options));
    assert_java_accepts(&projects);
    projects.iter().for_each(|project| drop(plan(project).exits(2).never_says(&token)));
    plan(&strimzi(&granted)).exits(3).says("is not trusted");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_scram_password_is_hashed_as_it_was_typed() {
    let name = unique("scram");
    std::fs::write(file("scram.properties"), r"SCRAM-SHA-512=password=pass\u00b2word\u00b5").unwrap();
    kafka_configs(&format!("--alter --user {name} --add-config-file {}", file("scram.properties").display()));
    let module = "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required";
    let login = format!("{module} username=\"{name}\" password=\"pass\\u00b2word\\u00b5\";");
    let project = client(
        "127.0.0.1",
        "SASL",
        &format!("security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-512\n{login}"),
    );
    assert_java_accepts([&project]);
    plan(&project).says("hidden from the connection's principal");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn kafkas_config_providers_supply_values() {
    let folder = Project::empty();
    folder.write("login.properties", "password=plain-password");
    folder.write("user", "admin");
    let providers = [("file", "File"), ("dir", "Directory"), ("env", "EnvVar")].map(|(name, class)| {
        format!("config.providers.{name}.class=org.apache.kafka.common.config.provider.{class}ConfigProvider\n")
    });
    let login = |listed: &str, password: &str| {
        let module = "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required";
        let options = format!("username=\"${{dir:HERE:user}}\" password=\"{password}\"");
        let options = options.replace("HERE", folder.path("").to_str().unwrap());
        let sasl = format!("security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n{module} {options};");
        client("127.0.0.1", "SASL", &format!("config.providers={listed}\n{}{sasl}", providers.concat()))
    };
    let [whole, unlisted] = ["file,dir", "dir"].map(|listed| login(listed, "${file:HERE/login.properties:password}"));
    let verdicts = java([&whole, &unlisted], "");
    assert!(verdicts[0] == "accepted" && verdicts[1].contains("Authentication failed"), "{verdicts:?}");
    plan(&whole).exits(2);
    plan(&unlisted).exits(3).says("cannot sign in");
    let from_variable = login("dir,env", "plain-${env:ENDING}");
    from_variable.set_env("ENDING", "password");
    plan(&from_variable).exits(2);
}
