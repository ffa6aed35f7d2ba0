//! Amazon MSK's IAM sign-in, against a stand-in that takes the token and then denies access.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc::{Receiver, Sender, channel};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use url::Url;

use crate::core::raw_server::serve;
use crate::harness::Project;
use crate::kinds::kafka::TOPIC;

const API_VERSIONS: u8 = 18;
const SASL_HANDSHAKE: u8 = 17;
const SASL_AUTHENTICATE: u8 = 36;
const IAM: &str = "tls: false, sasl: { mechanism: AWS_MSK_IAM, region: eu-west-1 }";

struct Msk {
    project: Project,
    tokens: Receiver<String>,
}

impl Msk {
    fn new(spec: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, (sender, tokens)) = (listener.local_addr().unwrap(), channel());
        std::thread::spawn(move || listener.incoming().flatten().for_each(|client| _ = deny(client, &sender)));
        let project = Project::with(&format!(
            "kind: Connection\nname: main\nspec: {{ type: kafka, retry_for: 0s, bootstrap_servers: '{address}', {spec} }}\n---\n{TOPIC}"
        ));
        let no_role = serve(|_, stream| _ = stream.write_all(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n"));
        project.set_env("AWS_METADATA_ENDPOINT", &no_role);
        Self { project, tokens }
    }

    fn with_key(self) -> Self {
        self.project.set_env("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE\n");
        self.project.set_env("AWS_SECRET_ACCESS_KEY", "hush-key-hush");
        self.project.set_env("AWS_SESSION_TOKEN", "hush/session+hush");
        self
    }

    /// With an `aws` that gives each profile a key of its name.
    fn with_profiles(self) -> Self {
        let script = "#!/bin/sh\nprintf '{\"AccessKeyId\":\"key-of-%s\",\"SecretAccessKey\":\"hush\"}' \"$6\"\n";
        self.project.write("bin/aws", script);
        std::fs::set_permissions(self.project.path("bin/aws"), PermissionsExt::from_mode(0o755)).unwrap();
        self.project.set_env("PATH", self.project.path("bin").to_str().unwrap());
        self
    }

    /// Plans, and returns the query of the URL that the broker was sent.
    #[track_caller]
    fn signed(&self) -> BTreeMap<String, String> {
        let run = self.project.run_direct("plan -v").exits(3).says("cannot sign in").says("Access denied");
        let token = self.tokens.try_iter().last().unwrap();
        run.never_says(&token).never_says("hush");
        let url = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(token).unwrap()).unwrap();
        Url::parse(&url).unwrap().query_pairs().into_owned().collect()
    }

    /// The key and the region of the signature.
    #[track_caller]
    fn signer(&self) -> String {
        let credential = self.signed().remove("X-Amz-Credential").unwrap();
        let parts = Vec::from_iter(credential.split('/'));
        format!("{} {}", parts[0], parts[2])
    }
}

/// Its refusal quotes the token, as a careless server's might.
fn deny(mut client: TcpStream, tokens: &Sender<String>) -> std::io::Result<()> {
    loop {
        let mut length = [0; 4];
        client.read_exact(&mut length)?;
        let mut request = vec![0; u32::from_be_bytes(length) as usize];
        client.read_exact(&mut request)?;
        let text = String::from_utf8_lossy(&request);
        let body = match request[1] {
            API_VERSIONS => vec![0, 0, 0, 0, 0, 2, 0, SASL_HANDSHAKE, 0, 1, 0, 1, 0, SASL_AUTHENTICATE, 0, 0, 0, 0],
            SASL_HANDSHAKE if text.ends_with("OAUTHBEARER") => vec![0; 6],
            SASL_AUTHENTICATE => {
                let token = text.split_once("n,,\x01auth=Bearer ").unwrap().1.strip_suffix("\x01\x01").unwrap();
                tokens.send(token.to_owned()).ok();
                let message = format!("Access denied to {token}");
                [&[0, 58][..], &(message.len() as u16).to_be_bytes(), message.as_bytes(), &[0; 4]].concat()
            }
            _ => return Ok(()),
        };
        client.write_all(&[&(body.len() as u32 + 4).to_be_bytes(), &request[4..8], &body].concat())?;
    }
}

#[test]
fn the_broker_gets_a_url_that_is_signed_with_the_key_of_the_environment() {
    let msk = Msk::new(IAM).with_key();
    let query = msk.signed();
    assert_eq!([&query["Action"], &query["X-Amz-Security-Token"]], ["kafka-cluster:Connect", "hush/session+hush"]);
    let signed_at = jiff::fmt::strtime::parse("%Y%m%dT%H%M%SZ%z", format!("{}+0000", query["X-Amz-Date"])).unwrap();
    assert!(signed_at.to_timestamp().unwrap().duration_until(jiff::Timestamp::now()).as_mins().abs() < 15);
    assert_eq!(msk.signer(), "AKIDEXAMPLE eu-west-1");
}

#[test]
fn the_specs_profile_and_region_come_before_the_environments() {
    let msk = Msk::new("tls: false, sasl: { mechanism: AWS_MSK_IAM }").with_profiles();
    msk.project.set_env("AWS_PROFILE", "state");
    msk.project.run_direct("plan").exits(1).says("set `sasl.region` or AWS_REGION");
    msk.project.set_env("AWS_REGION", "us-east-2");
    assert_eq!(msk.signer(), "key-of-state us-east-2");
    let msk = msk.with_key();
    assert_eq!(msk.signer(), "AKIDEXAMPLE us-east-2");
    msk.project.change("AWS_MSK_IAM", "AWS_MSK_IAM, region: eu-north-1, profile: brokers");
    assert_eq!(msk.signer(), "key-of-brokers eu-north-1");
}

#[test]
fn both_forms_of_the_properties_of_aws_are_read_and_a_role_is_never_passed_over() {
    let msk = Msk::new("properties_file: client.properties").with_key().with_profiles();
    msk.project.set_env("AWS_DEFAULT_REGION", "eu-west-1");
    let handler = "sasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler";
    for mechanism in ["AWS_MSK_IAM".to_owned(), format!("OAUTHBEARER\n{handler}")] {
        let write = |options: &str| {
            let file = format!(
                "security.protocol=SASL_PLAINTEXT\nsasl.mechanism={mechanism}\nsasl.jaas.config=a required {options};"
            );
            msk.project.write("specs/client.properties", file);
        };
        write("");
        assert_eq!(msk.signer(), "AKIDEXAMPLE eu-west-1");
        write("awsProfileName=\"brokers\"");
        assert_eq!(msk.signer(), "key-of-brokers eu-west-1");
        write("awsRoleArn=\"arn:aws:iam::123456789012:role/kafka\"");
        msk.project.run_direct("plan").exits(1).says("`awsRoleArn`").says("`awsProfileName`");
        assert_eq!(msk.tokens.try_iter().count(), 0);
    }
}

#[test]
fn missing_credentials_are_named_and_the_sandbox_needs_none() {
    let msk = Msk::new(IAM);
    msk.project.run_direct("plan").exits(3).says("there are no AWS credentials").says("AWS_PROFILE").never_says("S3");
    msk.project.apply();
    assert_eq!(msk.tokens.try_iter().count(), 0);
}

#[test]
fn the_token_is_sent_without_tls_only_if_the_spec_says_so() {
    let msk = Msk::new("request_timeout: 1s, sasl: { mechanism: AWS_MSK_IAM, region: eu-west-1 }").with_key();
    msk.project.run_direct("plan").exits(3).says("no reply");
    assert_eq!(msk.tokens.try_iter().count(), 0);
    msk.project.change("request_timeout: 1s", "tls: false");
    assert_eq!(msk.signer(), "AKIDEXAMPLE eu-west-1");
}
