//! Each way to sign in, on a real listener.

use std::io::Write;
use std::net::TcpListener;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::json;

use super::proxy::http_request;
use super::servers::*;
use crate::harness::{Project, Run};

/// A new topic behind a listener. `@/` in the settings is the servers' folder.
fn project(listener: &str, settings: &str) -> Project {
    Project::with(&(brokers(port(listener), &located(settings)) + &topic(&unique("secure"), "partitions: 1")))
}

pub fn located(text: &str) -> String {
    text.replace("@/", file("").to_str().unwrap())
}

#[track_caller]
fn works(project: &Project) {
    project.run_direct("apply --yes -v").succeeds().never_says("-password");
    assert_eq!(statuses(project), ["ready"]);
}

fn plan(listener: &str, settings: &str) -> Run {
    project(listener, &format!("retry_for: 0s, {settings}")).run_direct("plan -v").never_says("-password")
}

fn login(mechanism: &str, password: &str) -> String {
    format!("sasl: {{ mechanism: {mechanism}, username: admin, password: {password} }}")
}

pub fn token(seconds_left: i64) -> String {
    token_of("admin", seconds_left)
}

/// The broker's default validator takes unsigned tokens.
pub fn token_of(user: &str, seconds_left: i64) -> String {
    let now = i64::try_from(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()).unwrap();
    let parts = [json!({ "alg": "none" }), json!({ "sub": user, "iat": now - 7200, "exp": now + seconds_left })];
    parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()) + ".").concat()
}

/// The URL of an issuer that knows the client `app`.
fn token_endpoint() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/token", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let request = String::from_utf8(http_request(&client).unwrap()).unwrap();
            let known = request.contains(&BASE64_STANDARD.encode("app:client-password"))
                && request.ends_with("grant_type=client_credentials&scope=kafka");
            let (status, body) = match known {
                true => (200, json!({ "access_token": token(3600), "expires_in": 3600 })),
                false => (401, json!({ "error": "invalid_client" })),
            };
            write!(client, "HTTP/1.1 {status} -\r\nconnection: close\r\n\r\n{body}").unwrap();
        }
    });
    url
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn tls_trusts_a_private_ca_only_when_told() {
    works(&project("TLS", "ca_file: @/ca.pem"));
    for settings in ["tls: true", "ca_file: @/other-ca.pem"] {
        plan("TLS", settings).exits(1).says("is not trusted; if it uses a private CA, set `ca_file`");
    }
    let misnamed = project("TLS", "ca_file: @/ca.pem");
    misnamed.change("127.0.0.1", "localhost");
    misnamed.run_direct("plan").exits(1).says("is for 127.0.0.1, not for localhost");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn mutual_tls_needs_a_certificate_that_the_broker_trusts() {
    let client = |name: &str| format!("ca_file: @/ca.pem, tls: {{ cert_file: @/{name}.pem, key_file: @/{name}.key }}");
    works(&project("MTLS", &client("admin")));
    works(&project("MTLS", &client("old-admin")));
    plan("MTLS", &client("admin").replace("admin.key", "stranger.key")).exits(1).says("the key does not belong");
    plan("MTLS", &client("admin").replace("admin.key", "admin.sealed.key")).exits(1).says("holds an encrypted key");
    for settings in [client("stranger"), "ca_file: @/ca.pem".to_owned()] {
        assert_ne!(plan("MTLS", &settings).says("client certificate").says("tls.cert_file").code, Some(0));
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn plain_and_scram_sign_in_and_name_a_wrong_password() {
    for (listener, tls, mechanism, password) in [
        ("SASL", "", "PLAIN", "plain-password"),
        ("SASL", "", "SCRAM-SHA-256", "scram-256-password"),
        ("SASL", "", "SCRAM-SHA-512", "scram-512-password"),
        ("SASLTLS", "ca_file: @/ca.pem, ", "scram-sha-512", "scram-512-password"),
    ] {
        works(&project(listener, &format!("{tls}{}", login(mechanism, password))));
        let wrong = plan(listener, &format!("{tls}{}", login(mechanism, "wrong-password")));
        wrong.exits(3).says("cannot sign in").says("check the credentials of the connection `main`");
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn oauthbearer_takes_a_token_or_fetches_one() {
    let given = |token: String| format!("sasl: {{ mechanism: oauthbearer, token: {token} }}");
    works(&project("SASL", &given(token(3600))));
    let expired = token(-3600);
    plan("SASL", &given(expired.clone())).exits(3).says("it rejects the token").never_says(&expired);

    let endpoint = token_endpoint();
    let client = |secret: &str| {
        format!(
            "sasl: {{ mechanism: oauthbearer, token_endpoint: '{endpoint}', client_id: app, client_secret: {secret}, scope: kafka }}"
        )
    };
    works(&project("SASL", &client("client-password")));
    plan("SASL", &client("wrong-password")).exits(3).says("invalid_client");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_run_outlasts_its_sasl_session() {
    let project = project("SASL", &login("plain", "plain-password"));
    let run = project.run_direct("apply --yes -v --wait stable_for=6s --wait interval=200ms --wait max_interval=200ms");
    run.succeeds().never_says("no reply");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_wrong_listener_says_what_to_change() {
    plan("TLS", "").exits(3).says("if this listener uses TLS, set `tls: true`");
    plan("PLAIN", "tls: true").exits(3).says("set `tls: false`");
    plan("SASL", "").exits(3).says("if this listener uses SASL, set `sasl`");
    plan("PLAIN", &login("plain", "plain-password")).exits(1).says("it offers no SASL at all");
    let other_mechanism = format!("ca_file: @/ca.pem, {}", login("plain", "plain-password"));
    plan("SASLTLS", &other_mechanism).exits(1).says("does not take PLAIN; it offers SCRAM-SHA-512");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_properties_file_supplies_every_setting() {
    let inline = |name: &str| std::fs::read_to_string(file(name)).unwrap().trim().replace('\n', " \\\n  ");
    let scram = "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\nssl.truststore.type=PEM
        ssl.truststore.location=@/ca.pem
        sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\
          username=\"admin\" password='scram-512-password';";
    let librdkafka =
        "security.protocol=sasl_plaintext\nsasl.mechanisms=PLAIN\nsasl.username=admin\nsasl.password=plain-password";
    let oauth = format!(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url={}
        sasl.jaas.config=a.OAuthBearerLoginModule required clientId='app' clientSecret='client-password' scope='kafka' extension_a='b';",
        token_endpoint()
    );
    let pem = format!(
        "security.protocol=SSL\nssl.truststore.certificates={}\nssl.keystore.certificate.chain={}\nssl.keystore.key={}",
        inline("ca.pem"),
        inline("admin.pem"),
        inline("admin.key")
    );
    let sealed = "security.protocol=ssl\nssl.ca.location=@/authorities\nssl.certificate.location=@/admin.pem
        ssl.key.location=@/admin.sealed.key\nssl.key.password=key-password";
    for (listener, properties) in
        [("SASLTLS", scram), ("SASL", librdkafka), ("SASL", &oauth), ("MTLS", &pem), ("MTLS", sealed)]
    {
        let connection =
            "kind: Connection\nname: main\nspec: { type: kafka, properties_file: ../client.properties }\n---\n";
        let project = Project::with(&(connection.to_owned() + &topic(&unique("file"), "partitions: 1")));
        project.write(
            "client.properties",
            format!(
                "{}=127.0.0.1:{}\n{}",
                if properties == librdkafka { "metadata.broker.list" } else { "bootstrap.servers" },
                port(listener),
                located(properties)
            ),
        );
        works(&project);
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_worker_is_reached_over_tls_with_basic_authentication() {
    let connector = "kind: Connector\nname: unmade\nspec: { config: { connector.class: FileStreamSink, topics: a } }";
    let plan = |settings: &str, password: &str| {
        let connection = workers(port("WORKERTLS"), &located(settings)).replace("http:", "https:");
        Project::with(&(connection.replace("worker-password", password) + connector))
            .run_direct("plan --detailed-exitcode")
    };
    plan("ca_file: @/ca.pem", "worker-password").exits(2).never_says("not checked");
    plan("ca_file: @/ca.pem", "wrong-password").exits(3).says("check the credentials");
    plan("ca_file: @/other-ca.pem", "worker-password").exits(3).says("if it uses a private CA, set `ca_file`");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn javas_key_stores_are_read_as_they_are() {
    let with_stores = |trust: &str, keys: &str, passwords: &str| {
        let project = project("MTLS", "properties_file: client.properties");
        let stores =
            format!("security.protocol=SSL\nssl.truststore.location=@/{trust}\nssl.keystore.location=@/{keys}\n");
        project.write("specs/client.properties", located(&stores) + passwords);
        project
    };
    let passwords = "ssl.truststore.password=store-password\nssl.keystore.password=store-password";
    works(&with_stores("trust.pkcs12", "admin.p12", passwords));
    works(&with_stores("trust.jks", "admin.jks", &format!("{passwords}\nssl.key.password=key-password")));
    with_stores("trust.jks", "admin.jks", passwords).run_direct("plan").exits(1).says("holds no key that");
    with_stores("trust.pkcs12", "admin.p12", "")
        .run_direct("plan")
        .exits(1)
        .says("`ssl.truststore.password` does not open");
}
