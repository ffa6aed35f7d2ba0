//! What is a secret: by its key, by its form, or because a plugin or a vendor says so.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{PoisonError, RwLock};

use serde_json::Value;

use super::encodings::in_any_spelling;
use super::forms::{BLANK, header_value, is_formless, is_stand_in, secrets_by_form, split_name, without_references};
use super::names::{is_compound_name, is_secret_name};
use super::{MASK, Text, remember};

/// Fields of this tool's own specs that say which credential is meant. Its secret is in the field beside them.
const CREDENTIAL_IDS: [&str; 5] =
    ["api_key", "source.api_key", "destination.api_key", "local.api_key", "aws.access_key"];

/// Begins the properties of a Flink statement that hold secrets.
const FLINK_SECRETS: &str = "sql.secrets.";

/// By value, the keys under which a server treats it as a password.
static PASSWORDS: RwLock<BTreeMap<String, BTreeSet<String>>> = RwLock::new(BTreeMap::new());

/// Whether the value at this path of a spec or of a live object must be neither shown nor stored.
pub fn is_secret(path: &str, value: &str) -> bool {
    let is_named = (is_secret_name(path) && !CREDENTIAL_IDS.contains(&path))
        || path.trim_start_matches("properties.").starts_with(FLINK_SECRETS)
        || is_noted(path, value);
    let has_form = || !in_any_spelling(value, &secrets_by_form).is_empty() || holds_secret_header(path, value);
    (is_named && !only_points(path, value)) || (!is_formless(value) && has_form())
}

/// Whether the whole value only tells a server where to find a secret, as `${file:/run/db:password}` does.
pub fn is_reference(value: &str) -> bool {
    value.starts_with("${") && without_references(value).chars().all(|letter| letter == BLANK)
}

/// A plugin defines this key as a password, or a server masks it. From now on, its value is a secret there.
pub fn note_password(key: &str, value: &str) {
    let mut passwords = PASSWORDS.write().unwrap_or_else(PoisonError::into_inner);
    passwords.entry(value.to_owned()).or_default().insert(key.to_owned());
    drop(passwords);
    Text::from(value).remember_if_secret(key);
}

fn is_noted(path: &str, value: &str) -> bool {
    let fits =
        |key: &String| path.strip_suffix(key.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    PASSWORDS.read().unwrap_or_else(PoisonError::into_inner).get(value).is_some_and(|keys| keys.iter().any(fits))
}

/// Whether a value under a secret's key says no more than where the secret is.
fn only_points(path: &str, value: &str) -> bool {
    let value = without_references(value);
    let is_file = value.starts_with('/') && value.contains('.') && !value.contains([' ', '\n', ':']);
    is_stand_in(&value) || (is_compound_name(path) && (value.contains(BLANK) || is_file))
}

/// In a setting that lists headers, any name before a colon is a header's.
fn holds_secret_header(path: &str, value: &str) -> bool {
    if !value.contains(':') || !path.to_ascii_lowercase().contains("header") {
        return false;
    }
    let value = &*without_references(value);
    let mut secret_headers = value.match_indices(':').filter(|(at, _)| is_secret_name(split_name(&value[..*at]).1));
    secret_headers.any(|(at, _)| !is_stand_in(&value[header_value(value, at)]))
}

/// A spec as data, with a mask for each credential that was typed into it or came from a variable.
/// `path` is where it stands, and empty for a whole spec.
pub fn mask_typed_secrets(path: &str, value: Value) -> Value {
    let under = |(key, value): (String, Value)| {
        let value = mask_typed_secrets(&if path.is_empty() { key.clone() } else { format!("{path}.{key}") }, value);
        (key, value)
    };
    match value {
        Value::Object(fields) => Value::Object(fields.into_iter().map(under).collect()),
        Value::Array(items) => items.into_iter().map(|item| mask_typed_secrets(path, item)).collect(),
        Value::String(text) if is_secret(path, &text) => MASK.into(),
        Value::Number(number) if is_secret(path, &number.to_string()) => MASK.into(),
        other => other,
    }
}

impl Text {
    /// Whether it is a secret by its origin, or would be taken for one at this path.
    pub fn is_secret_at(&self, path: &str) -> bool {
        self.is_secret() || is_secret(path, self.shown())
    }

    /// Has a secret that is written in clear removed from what servers say.
    pub fn remember_if_secret(&self, path: &str) {
        // Servers mask these ids too, but other resources are called by them.
        let is_id = || path.ends_with("kafka.api.key") || path.ends_with(".id");
        self.plain().filter(|value| is_secret(path, value) && !is_id()).into_iter().for_each(remember);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_can_make_any_value_a_secret() {
        let keys = "connection.password db.PASSWD db.pwd smtp.pass ssl.key.passphrase clientSecret splunk.hec.token \
            gcs.credentials.config gcs.credentials.json keyfile sasl.jaas.config producer.override.ssl.keystore.key \
            aws.secret.access.key azblob.account.key datadog.api.key api_key azure.eventhubs.sas.key password2 \
            connect.cosmos.master.key snowflake.private.key private.key.base64 basic.auth.user.info header.Authorization";
        for key in keys.split(' ') {
            assert!(is_secret(&format!("config.{key}"), "x1"), "{key}");
        }
    }

    #[test]
    fn a_form_makes_a_secret_under_any_key() {
        for value in [
            "jdbc:postgresql://db/app?user=a&password=X",
            "jdbc:postgresql://(known after apply)/app?sslpassword=X",
            "jdbc:mysql://(host=db,user=a,password=X)/app",
            "jdbc:sqlserver://db:1433;user=a;password={X;y}",
            "jdbc:db2://db:50000/app:password=X;",
            "jdbc:teradata://db/USER=a,PASSWORD=X",
            "jdbc:oracle:thin:scott/X@db",
            "JDBC:ORACLE:OCI:scott/\"X@y\"@//db:1521/app",
            "scott/X@//db:1521/app",
            "app:X@tcp(db:3306)/app",
            "host=db user=a password=X",
            "mongodb+srv://app:X@db",
            "redis://:X@db:6379",
            "postgres://a@srv:p/X#1@db/app",
            "amqp://${env:USER}:X@db",
            "https://0123456789abcdef0123456789@git.example/repo",
            "Driver={ODBC Driver 18};UID=a;PWD=X",
            "Data Source=db; User ID=a; Password = X",
            "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=X==",
            "Endpoint=sb://a/;SharedAccessKeyName=root;SharedAccessKey=X=",
            "https://a.blob.example/c?sv=2024&sig=X%3D",
            "sv=2024&sp=r&sig=X",
            "https://s3.example/b?X-Amz-Signature=X",
            "https://api.example/v1?api_key=X",
            "https://fn.example/api?code=0123456789abcdef01234567",
            "https://hooks.slack.com/services/T0/B0/X",
            "mssql:///?odbc_connect=UID%3Da%3BPWD%3DX",
            "a.PlainLoginModule required username=\"${file:/a:user}\" password='X';",
            "a.OAuthBearerLoginModule required clientId=\"a\" clientSecret=\"X\";",
            "-----BEGIN RSA PRIVATE KEY-----\nX\n-----END RSA PRIVATE KEY-----",
            r#"{"type": "service_account", "private_key": "X"}"#,
            "<login><password>X</password></login>",
            "Accept:text/plain|Authorization:Splunk X",
            "Accept: text/plain, X-API-Key: X",
            "Cookie: session=X",
            "Basic YTpYWFg=",
            "Bearer 0123abcd4567",
            "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.X",
            "db?password=${PW:-X}",
            "user: a\npassword: X\n",
            "curl -u app:X http://h",
        ] {
            assert!(is_secret("config.setting", value), "{value}");
        }
        assert!(is_secret("config.http.headers", "accept:text/plain,token:X"));
    }

    #[test]
    fn references_and_harmless_settings_stay_visible() {
        for (path, value) in [
            ("config.password", "${file:/run/db:password}"),
            ("config.password", "$(secret.DB)"),
            ("config.password", ""),
            ("config.basic.auth.user.info", "app:${env:KEY}"),
            ("config.sasl.jaas.config", "a.PlainLoginModule required username=\"a\" password=\"${file:/a:b}\";"),
            ("config.url", "jdbc:postgresql://db/app?password=${file:/run/db:password}&ssl=true"),
            ("config.url", "mongodb://app:${vault:db/app:password}@db"),
            ("config.url", "mongodb://app:$(secret.DB)@db"),
            ("config.url", "jdbc:oracle:thin:@//db:1521/app"),
            ("config.url", "jdbc:sqlserver://db:1433;user=a@srv;authentication=ActiveDirectoryPassword"),
            ("config.url", "https://api.example:8443/users?mail=a@b.example&key=id"),
            ("config.url", "abfss://a-container-with-a-long-name@account.example/dir"),
            ("config.headers", "Accept:text/plain|Authorization:Bearer ${file:/a:token}"),
            ("config.headers", "Authorization: Custom ${file:/a:token}"),
            ("config.keyfile", "/etc/keys/gcp.json"),
            ("config.use.token", "true"),
            ("config.proxy.bypass", "localhost"),
            ("config.basic.auth.credentials.source", "USER_INFO"),
            ("config.token.endpoint.url", "https://login.example/token"),
            ("config.key.converter", "org.apache.kafka.connect.storage.StringConverter"),
            ("config.message.key", "id"),
            ("config.transforms.rename.renames", "password:hash,token:code"),
            ("config.query", "SELECT password FROM a JOIN b ON a.token=b.token WHERE a.secret = b.id"),
            ("config.ssl.truststore.certificates", "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----"),
            ("parameters.password_encryption", "scram-sha-256"),
            ("source.api_key", "ABCDEFGH"),
            ("eks.credential", "aws"),
            ("schema", "message A { string password = 1; string token=2; } enum B { X = 0; SECRET = 1; }"),
            ("schema", r#"{"properties":{"password":{"type":"string"}},"fields":[{"name":"token"}]}"#),
            ("description", "A basic cluster. Password: ask the Basic PostgreSQL team"),
            ("allow User:a read on topic secret", "granted"),
        ] {
            assert!(!is_secret(path, value), "{path}: {value}");
        }
    }

    #[test]
    fn a_plugins_word_counts_for_its_key_alone() {
        assert!(!is_secret("config.pin", "713"));
        note_password("pin", "713");
        assert!(is_secret("config.pin", "713"));
        assert!(!is_secret("config.spin", "713") && !is_secret("config.batch.size", "713"));
    }
}
