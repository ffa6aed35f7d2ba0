//! The forms in which people type secrets, and the search for them in all that the tool writes.

use super::verdict::{Rule, Verdict};

/// Begins each secret that is typed into a spec, so that it is found in any encoding.
pub const TYPED: &str = "hunter";
/// With the sandbox's own: those that stand in for the user's, and those that it issues.
pub const ALL: [&str; 5] = [TYPED, "stand-in-for", "simulated-secret", "simulated-identity", "simulated-exchanged"];

/// A connector's key, and a value with `SECRET` in it.
pub type Form = (&'static str, &'static str);

pub const FORMS: [Form; 12] = [
    ("connection.url", "jdbc:postgresql://db/app?user=app&password=SECRET"),
    ("connection.url", "jdbc:oracle:thin:scott/SECRET@db:1521/app"),
    ("connection.url", "jdbc:sqlserver://db;user=app;password=SECRET;encrypt=true"),
    ("connection.uri", "mongodb://app:SECRET@db/app"),
    ("connection.uri", "mongodb+srv://app:SECRET@db/?retryWrites=true"),
    ("odbc.dsn", "Driver=ODBC;Server=db;UID=app;PWD=SECRET"),
    ("storage.account", "AccountName=app;AccountKey=SECRET;EndpointSuffix=core.windows.net"),
    ("tls.client.pem", r"-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----"),
    ("gcs.credentials.config", r#"{\"type\": \"service_account\", \"private_key\": \"SECRET\"}"#),
    ("headers", "Accept: text/plain|Authorization: Bearer SECRET"),
    ("connection.password", "SECRET"),
    ("producer.override.sasl.jaas.config", r#"PlainLoginModule required username=\"app\" password=\"SECRET\";"#),
];

/// Nothing but the specs and the record says that this is a secret, and the server returns it in clear.
pub const UNDER_A_PLAIN_KEY: Form = ("custom.setting", "$(secret.SECRET)");

/// How servers spell the `&` of a secret that they quote.
pub const AMPERSANDS: [&str; 4] = [r"\u0026", "%26", "&amp;", "&#38;"];

/// What a connector that fails says of a secret that the specs need not hold.
pub const TRACES: [&str; 3] = [
    "No suitable driver found for jdbc:mysql://db/app?password=hunter-traced",
    "Timed out connecting to mongodb://app:hunter-traced@db/app",
    "Login failed: Server=db;UID=app;PWD=hunter-traced;",
];

/// `texts` are named by where they were found.
pub fn none_in(texts: &[(String, String)], secrets: &[&str]) -> Verdict {
    texts.iter().try_for_each(|(place, text)| {
        match text.lines().find(|line| secrets.iter().any(|secret| line.contains(secret))) {
            Some(line) => Err(Rule::Secrets.broken(format!("a secret is in {place}: {}", line.trim()))),
            None => Ok(()),
        }
    })
}
