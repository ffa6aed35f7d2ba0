//! The names of settings, parameters and headers that hold a credential.

/// Whatever follows one of these and `=` is a secret, even in the middle of a sentence.
const PASSWORDS: &[&str] = &["password", "passwd", "pwd", "passphrase", "passcode", "secret"];

const KEYS: &[&str] = &[
    "token",
    "tokenvalue",
    "secretvalue",
    "apikey",
    "accesskey",
    "accountkey",
    "applicationkey",
    "authkey",
    "encryptionkey",
    "functionkey",
    "keystorekey",
    "licensekey",
    "masterkey",
    "privatekey",
    "saskey",
    "secretkey",
    "sharedkey",
    "signingkey",
    "ssecustomerkey",
    "subscriptionkey",
    "sharedaccesssignature",
];

/// Their values have several parts, of which the secret one may be given by a reference.
const COMPOUNDS: &[&str] = &[
    "authencodedjson",
    "authorization",
    "cookie",
    "credentials",
    "credentialsconfig",
    "credentialsjson",
    "jaasconfig",
    "keyfile",
    "keytab",
    "kubeconfig",
    "serviceaccountkey",
    "userinfo",
];

/// How a value is written, as in `private.key.base64`.
const FORMATS: &[&str] = &["base64", "b64", "pem"];

/// Other words end in these, so they count only as a whole word.
const WORDS: &[&str] = &["pass", "pw", "jwt"];

/// They mark a place in a list.
const CURSORS: &[&str] = &["pagetoken", "skiptoken", "nexttoken", "continuationtoken", "resumetoken", "synctoken"];

/// The last two letters of every name above: for each first letter, a bit for each second one. Nearly every ordinary
/// key ends otherwise, and needs no closer look.
const LAST_PAIRS: [u32; 26] = {
    let (lists, mut pairs, mut list) = ([PASSWORDS, KEYS, COMPOUNDS, FORMATS, WORDS], [0; 26], 0);
    while list < lists.len() {
        let mut at = 0;
        while at < lists[list].len() {
            if let [.., before @ b'a'..=b'z', last @ b'a'..=b'z'] = lists[list][at].as_bytes() {
                pairs[(*before - b'a') as usize] |= 1 << (*last - b'a');
            }
            at += 1;
        }
        list += 1;
    }
    pairs
};

/// Whether a name says that its value is a credential. Letter case and separators do not count.
pub fn is_secret_name(name: &str) -> bool {
    if let [.., before @ b'a'..=b'z', last @ b'a'..=b'z'] = name.as_bytes()
        && LAST_PAIRS[usize::from(before - b'a')] & (1 << (last - b'a')) == 0
    {
        return false;
    }
    let ending = Ending::of(name);
    let last_word = || name.rsplit(['.', '_', '-']).next().unwrap_or(name);
    let fits = ending.is_any(PASSWORDS)
        || ending.is_any(COMPOUNDS)
        || (ending.is_any(KEYS) && !ending.is_any(CURSORS))
        || (ending.is_any(WORDS) && WORDS.iter().any(|word| last_word().eq_ignore_ascii_case(word)));
    // The path of an ACL entry is a sentence, which may end in any word.
    fits && !name.contains(' ')
}

pub(super) fn is_password_name(name: &str) -> bool {
    Ending::of(name).is_any(PASSWORDS)
}

pub(super) fn is_compound_name(name: &str) -> bool {
    Ending::of(name).is_any(COMPOUNDS)
}

/// The last letters of a name, in lower case. It needs no allocation, since every field of every resource is tested.
struct Ending {
    letters: [u8; Self::LONGEST],
    end: usize,
}

impl Ending {
    const LONGEST: usize = 28;

    fn of(name: &str) -> Self {
        let mut letters = [0; Self::LONGEST];
        let last = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        letters.iter_mut().rev().zip(last).for_each(|(slot, letter)| *slot = letter.to_ascii_lowercase());
        let format = FORMATS.iter().find(|format| letters.ends_with(format.as_bytes()));
        let numbering = || letters.iter().rev().take_while(|letter| letter.is_ascii_digit()).count().min(2);
        Self { letters, end: Self::LONGEST - format.map_or_else(numbering, |format| format.len()) }
    }

    fn is_any(&self, endings: &[&str]) -> bool {
        let letters = &self.letters[..self.end];
        endings.iter().map(|it| it.as_bytes()).any(|it| it.last() == letters.last() && letters.ends_with(it))
    }
}
