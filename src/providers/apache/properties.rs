//! The `client.properties` file of Kafka's Java tools, or its like for librdkafka.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use java_properties::{LineContent, PropertiesIter};

use super::keystore::Store;
use super::sasl::{Mechanism, SaslSpec};
use super::tls::{Certificates, Identity, Pem};
use crate::resource::ProviderError;
use crate::secret::Text;
use crate::text_file::{self, ReadError};

#[derive(Default)]
pub struct Properties {
    path: PathBuf,
    values: BTreeMap<String, String>,
}

impl Properties {
    pub fn read(path: &Path) -> Result<Self, ProviderError> {
        let unreadable = |reason: String| ProviderError::refused(format!("cannot read {}: {reason}", path.display()));
        let bytes = text_file::read_bytes(path).map_err(|error| unreadable(error.to_string()))?;
        let text =
            text_file::decode_or_latin_1(&bytes).map_err(|error| unreadable(ReadError::from(error).to_string()))?;
        let values = parse(&text).map_err(|line| unreadable(format!("line {line} has a malformed `\\u` escape")))?;
        Ok(Self { path: path.to_owned(), values })
    }

    /// The first of these keys that is set.
    fn get(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().filter_map(|key| self.values.get(*key)).map(|value| value.trim()).find(|value| !value.is_empty())
    }

    fn error(&self, message: &str) -> ProviderError {
        ProviderError::refused(format!("in {}, {message}", self.path.display()))
    }

    pub fn bootstrap_servers(&self) -> Result<&str, ProviderError> {
        self.get(&["bootstrap.servers"])
            .ok_or_else(|| self.error("`bootstrap.servers` is missing; give `bootstrap_servers`"))
    }

    fn protocol(&self) -> Result<Option<&'static str>, ProviderError> {
        let known = |given: &str| {
            let mut protocols = ["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"].into_iter();
            let found = protocols.find(|protocol| protocol.eq_ignore_ascii_case(given));
            found.ok_or_else(|| self.error("`security.protocol` must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL"))
        };
        self.get(&["security.protocol"]).map(known).transpose()
    }

    /// `None` if the file does not say.
    pub fn uses_tls(&self) -> Result<Option<bool>, ProviderError> {
        Ok(self.protocol()?.map(|protocol| protocol.ends_with("SSL")))
    }

    pub fn sasl(&self) -> Result<Option<SaslSpec>, ProviderError> {
        if !self.protocol()?.is_some_and(|protocol| protocol.starts_with("SASL")) {
            return Ok(None);
        }
        let given = self.get(&["sasl.mechanism", "sasl.mechanisms"]).unwrap_or_default();
        let mechanism = Mechanism::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(given));
        let mechanism = mechanism
            .ok_or_else(|| self.error("`sasl.mechanism` must be PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER"))?;
        let jaas = jaas_options(self.get(&["sasl.jaas.config"]).unwrap_or_default());
        let value =
            |keys: &[&str], option: &str| self.get(keys).map(String::from).or_else(|| jaas.get(option).cloned());
        let client = |name: &str, option: &str| {
            let [java, librdkafka] =
                ["client.credentials.", ""].map(|form| format!("sasl.oauthbearer.{form}client.{name}"));
            value(&[&java, &librdkafka], option)
        };
        let extensions = jaas.iter().filter_map(|(key, value)| Some((key.strip_prefix("extension_")?, value.as_str())));
        let listed = self.get(&["sasl.oauthbearer.extensions"]).unwrap_or_default().split(',');
        let extensions = extensions.chain(listed.filter_map(|pair| pair.trim().split_once('=')));
        let spec = SaslSpec {
            mechanism,
            username: value(&["sasl.username"], "username").map(Text::from),
            password: value(&["sasl.password"], "password").map(Text::secret),
            token: None,
            token_endpoint: self.get(&["sasl.oauthbearer.token.endpoint.url"]).map(String::from),
            client_id: client("id", "clientId").map(Text::from),
            client_secret: client("secret", "clientSecret").map(Text::secret),
            scope: value(&["sasl.oauthbearer.scope"], "scope"),
            extensions: extensions.map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
        };
        spec.check().map_or(Ok(Some(spec)), |error| {
            Err(self.error(&format!("the SASL settings do not fit: {}", error.message)))
        })
    }

    pub fn authorities(&self) -> Result<Certificates, ProviderError> {
        let pem =
            self.pem(&["ssl.truststore.certificates", "ssl.ca.pem"], &["ssl.truststore.location", "ssl.ca.location"])?;
        match pem {
            Some(file) if Store::is_one(&file.bytes) => Ok(self.open(&file, "ssl.truststore.password")?.trusted),
            Some(pem) => pem.certificates(),
            None => Ok(Vec::new()),
        }
    }

    pub fn identity(&self) -> Result<Option<Identity>, ProviderError> {
        let chain = self.pem(
            &["ssl.keystore.certificate.chain", "ssl.certificate.pem"],
            &["ssl.keystore.location", "ssl.certificate.location"],
        )?;
        let Some(chain) = chain else { return Ok(None) };
        if Store::is_one(&chain.bytes) {
            let locked = format!("{} holds no key that `ssl.key.password` or the store's password opens", chain.origin);
            return self.open(&chain, "ssl.keystore.password")?.identity.map(Some).ok_or_else(|| self.error(&locked));
        }
        let key = self.pem(&["ssl.keystore.key", "ssl.key.pem"], &["ssl.key.location"])?;
        Ok(Some(Identity { chain: chain.certificates()?, key: key.as_ref().unwrap_or(&chain).key()? }))
    }

    fn open(&self, file: &Pem, password_key: &str) -> Result<Store, ProviderError> {
        let password = self.get(&[password_key]).unwrap_or_default();
        Store::open(&file.bytes, password, self.get(&["ssl.key.password"]).unwrap_or(password))
            .ok_or_else(|| self.error(&format!("`{password_key}` does not open {}, or that is damaged", file.origin)))
    }

    /// PEM that is in the file itself, or else a file that it names.
    fn pem(&self, inline: &[&str], locations: &[&str]) -> Result<Option<Pem>, ProviderError> {
        if let Some(text) = self.get(inline) {
            // Continued lines arrive as one, and PEM's markers need lines of their own.
            let bytes = text.split("-----").enumerate().map(|(at, part)| match at % 2 {
                0 => part.split_whitespace().collect(),
                _ => format!("\n-----{part}-----\n"),
            });
            let origin = format!("`{}` in {}", inline[0], self.path.display());
            return Ok(Some(Pem { origin, bytes: bytes.collect::<String>().into() }));
        }
        self.get(locations).map(|location| Pem::read(&self.locate(location))).transpose()
    }

    /// Java takes a relative path from the working directory. One beside the file is found too.
    fn locate(&self, location: &str) -> PathBuf {
        let beside = self.path.with_file_name("").join(location);
        if beside.exists() && !Path::new(location).exists() { beside } else { location.into() }
    }
}

/// The error is the number of a line with a malformed escape.
fn parse(text: &str) -> Result<BTreeMap<String, String>, usize> {
    // Without a line after it, the crate drops a last line that ends in a backslash.
    let text = join_surrogates(text) + "\n";
    // It also reads escapes in comments, where Java lets `C:\users` be.
    let is_comment = |number: usize| {
        let line = text.lines().flat_map(|line| line.split('\r')).nth(number.saturating_sub(1));
        line.is_some_and(|line| line.trim_start().starts_with(['#', '!']))
    };
    let mut values = BTreeMap::new();
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        match line.map(|line| line.consume_content()).map_err(|error| error.line_number().unwrap_or_default()) {
            Ok(LineContent::KVPair(key, value)) => drop(values.insert(key, value)),
            Err(number) if !is_comment(number) => return Err(number),
            Ok(LineContent::Comment(_)) | Err(_) => {}
        }
    }
    Ok(values)
}

/// Java writes an emoji as two `\u` escapes, as JSON does. The crate refuses each half.
fn join_surrogates(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some(at) = rest.find('\\') {
        let pair = rest.get(at..at + 12).and_then(|pair| serde_json::from_str::<char>(&format!("\"{pair}\"")).ok());
        let pair = pair.filter(|letter| letter.len_utf16() == 2);
        let kept = if pair.is_some() { at } else { at + 1 + usize::from(rest[at + 1..].starts_with('\\')) };
        text += &rest[..kept];
        text.extend(pair);
        rest = &rest[if pair.is_some() { at + 12 } else { kept }..];
    }
    text + rest
}

/// The options of a line such as `PlainLoginModule required username="a" password='b';`.
fn jaas_options(mut rest: &str) -> BTreeMap<String, String> {
    let mut options = BTreeMap::new();
    while let Some((before, after)) = rest.split_once('=') {
        let after = after.trim_start();
        let quote = after.chars().next().filter(|first| matches!(first, '"' | '\''));
        let mut letters = after[usize::from(quote.is_some())..].chars();
        let ends = |letter: char| quote.map_or(letter == ';' || letter.is_whitespace(), |quote| letter == quote);
        let mut value = String::new();
        while let Some(letter) = letters.next().filter(|letter| !ends(*letter)) {
            value.extend(if letter == '\\' { letters.next() } else { Some(letter) });
        }
        options.insert(before.split_whitespace().last().unwrap_or_default().to_owned(), value);
        rest = letters.as_str();
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(map: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
        map.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
    }

    #[test]
    fn a_file_is_read_as_java_reads_it() {
        let text =
            "# note \\\n a = b=c\r\n! note\nc: one \\\n    two\nd  C\\:\\\\x\\\\\ne=\\u00e9\\ud83d\\ude00\nf\ng=\\";
        let read = [("a", "b=c"), ("c", "one two"), ("d", "C:\\x\\"), ("e", "é😀"), ("f", ""), ("g", "")];
        for text in [text.to_owned(), text.replace("\r\n", "\n").replace('\n', "\r")] {
            assert_eq!(pairs(&parse(&text).unwrap()), read);
        }
    }

    #[test]
    fn an_escape_counts_only_in_a_key_or_a_value() {
        let text = "a\\ b=é\r# C:\\users\r\nc=\\\\ud83d\\\\ude00";
        assert_eq!(pairs(&parse(text).unwrap()), [("a b", "é"), ("c", r"\ud83d\ude00")]);
        assert_eq!(parse("# note\rpath=C:\\users"), Err(2));
    }

    #[test]
    fn a_login_modules_options_may_hold_any_character() {
        let line = r#"a.B required username = 'it is' password="p=\"; x" scope=all;"#;
        assert_eq!(pairs(&jaas_options(line)), [("password", "p=\"; x"), ("scope", "all"), ("username", "it is")]);
    }
}
