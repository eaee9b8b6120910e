//! Which names are those of secrets, by their last words.

use std::ops::Range;

use crate::redact::randomness::syllables;
use crate::redact::scan::{FIELD, head, is_one_of, last_word, tail};

const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "passcode", "密码"];
/// Each is also the end of longer words, as in `dbpass` and `apikey`.
const STEMS: &[&str] = &[
    "pass", "pwd", "psw", "pw", "secret", "token", "key", "auth", "密钥", "令牌",
];
/// Words that may name a secret, or something else.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "credential", "credentials", "creds", "salt", "pepper", "pat", "team", "psk", "passwords",
    "secrets", "jsessionid", "phpsessid", "passkey", "keypass",
];

/// Words before `key`, `token` or `pass` that make it telling.
#[rustfmt::skip]
const OWNERS: &[&str] = &[
    "api", "access", "secret", "private", "auth", "oauth", "refresh", "bearer", "session", "bot",
    "license", "encryption", "signing", "account", "master", "app", "subscription", "client",
    "service", "admin", "root", "shared", "consumer", "ssh", "deploy", "db", "user", "smtp", "mail",
    "ftp", "proxy", "pg", "mysql", "redis", "bind", "store", "require", "jwt", "github", "gitlab",
    "slack", "vault", "npm", "openai", "anthropic", "stripe", "become",
];

/// Those that do so with a space between.
#[rustfmt::skip]
const LABEL_OWNERS: &[&str] = &[
    "api", "access", "secret", "private", "auth", "refresh", "bot", "license", "encryption",
    "master", "root",
];

/// Words before those that make it something else.
#[rustfmt::skip]
const HARMLESS_OWNERS: &[&str] = &[
    "page", "next", "first", "last", "max", "per", "eos", "bos", "pad", "unk", "stop",
    "continuation", "cancellation", "progress", "public", "pub", "publishable", "foreign", "sort",
    "partition", "idempotency", "has", "is", "use", "show", "to", "all", "by",
];
/// The same, but only before `key`.
const HARMLESS_KEYS: &[&str] = &["cache", "object"];

/// Words before a name that leave only a hint: it is mostly an action's, a message's or a field's.
#[rustfmt::skip]
const DOUBTFUL_OWNERS: &[&str] = &[
    "reset", "change", "forgot", "generate", "invalid", "wrong", "bad", "missing", "expired", "no",
    "existing", "pull", "start", "end", "primary", "project", "group", "render", "s",
];

/// Words after which a name is about a secret rather than one.
#[rustfmt::skip]
const HARMLESS_ENDINGS: &[&str] = &[
    "id", "ids", "file", "path", "dir", "name", "url", "uri", "arn", "type", "count", "env", "var",
    "field", "prefix", "re", "pattern", "algorithm", "hasher", "method", "sock", "error", "at",
];

/// Words that leave it to the word before them.
#[rustfmt::skip]
const NEUTRAL_ENDINGS: &[&str] = &[
    "value", "data", "string", "text", "base", "b", "hex", "raw", "plain", "prod", "production",
    "dev", "staging", "test", "old", "new", "confirm", "confirmation",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Password,
    Secret,
    Authorization,
    Cookie,
}

impl Kind {
    /// What the mark that hides the value calls it.
    pub fn mark(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::Secret => "secret",
            Self::Authorization => "authorization",
            Self::Cookie => "cookie",
        }
    }
}

/// A name of a secret, with all of the text on each side of it.
#[derive(Clone, Copy)]
pub struct Name<'t> {
    pub before: &'t str,
    pub spelled: &'t str,
    pub after: &'t str,
    pub kind: Kind,
    /// If not, it is only a hint: harmless things have such names too.
    pub is_telling: bool,
}

/// What one word of a name says.
enum Meaning {
    Telling(Kind),
    Hint(Kind),
    Harmless,
    Nothing,
}

impl<'t> Name<'t> {
    pub fn at(text: &'t str, word: &Range<usize>) -> Option<Self> {
        let mut name = Self {
            before: &text[..word.start],
            spelled: &text[word.clone()],
            after: &text[word.end..],
            kind: Kind::Secret,
            is_telling: false,
        };
        match name.meaning() {
            Meaning::Telling(kind) => {
                name.kind = kind;
                // `/etc/passwd: No such file`
                name.is_telling =
                    !name.before.ends_with('/') || name.after.starts_with(['"', '=', '\\']);
            }
            Meaning::Hint(kind) => name.kind = kind,
            Meaning::Harmless | Meaning::Nothing => return None,
        }
        Some(name)
    }

    /// Whether it is spelled as constants and environment variables are.
    pub fn is_constant(&self) -> bool {
        is_constant(self.spelled)
    }

    pub fn is_phrase(&self) -> bool {
        self.spelled.to_ascii_lowercase().ends_with("phrase")
    }

    pub fn is_option(&self) -> bool {
        self.spelled.starts_with("--")
    }

    /// Whether it is in a query or a connection string.
    pub fn is_parameter(&self) -> bool {
        self.before.ends_with(['?', '&', ';']) && self.after.starts_with('=')
    }

    /// Whether it is given a value as a shell does that.
    pub fn is_in_shell(&self) -> bool {
        self.is_option()
            || self.before.ends_with("${")
            || (self.is_constant() && self.after.starts_with('='))
    }

    /// Whether it says that the value of the object around it is a secret, as AWS and Terraform do.
    pub fn marks_object(&self) -> bool {
        self.spelled == "SecureString"
            || (self.spelled == "sensitive" && head(self.after, 12).contains("true"))
    }

    /// The last word decides. An earlier one is a hint at most: `SECRET_MANAGER_REGION`.
    fn meaning(&self) -> Meaning {
        if self.marks_object() {
            return Meaning::Telling(Kind::Secret);
        }
        let mut words: Vec<&str> = words(self.spelled).collect();
        while words.len() > 1
            && words
                .last()
                .is_some_and(|word| is_one_of(word, NEUTRAL_ENDINGS))
        {
            words.pop();
        }
        if words.len() == 1 {
            words.splice(..0, self.word_before());
        }
        let is_doubtful = matches!(words[..], [.., owner, _] if is_one_of(owner, DOUBTFUL_OWNERS));
        match self.meaning_of_last(&words) {
            Meaning::Nothing => {}
            Meaning::Telling(kind) if is_doubtful => return Meaning::Hint(kind),
            meaning => return meaning,
        }
        while words.pop().is_some() {
            match self.meaning_of_last(&words) {
                Meaning::Telling(kind) => return Meaning::Hint(kind),
                Meaning::Hint(kind) if self.is_constant() => return Meaning::Hint(kind),
                _ => {}
            }
        }
        Meaning::Nothing
    }

    /// The owner in a label of several words: `API Key: …`.
    fn word_before(&self) -> Option<&'t str> {
        let before = self.before.strip_suffix(' ')?;
        let word = last_word(tail(before, 20), |byte| byte.is_ascii_alphabetic());
        let is_label = self.after.starts_with([':', FIELD, '"', '*']);
        (is_label && is_one_of(word, LABEL_OWNERS)).then_some(word)
    }

    fn meaning_of_last(&self, words: &[&str]) -> Meaning {
        let (word, owner) = match *words {
            [] => return Meaning::Nothing,
            [word] => (word, ""),
            [.., owner, word] => (word, owner),
        };
        let word = word.to_ascii_lowercase();
        if PASSWORDS.iter().any(|known| word.ends_with(known)) {
            return Meaning::Telling(Kind::Password);
        }
        for stem in STEMS {
            match word.strip_suffix(stem) {
                Some("") => return self.meaning_of_stem(stem, owner),
                Some(joined)
                    if is_one_of(joined, OWNERS) || *stem == "secret" || *stem == "token" =>
                {
                    return self.meaning_of_stem(stem, joined);
                }
                Some(joined) if self.is_constant() && !is_one_of(joined, HARMLESS_OWNERS) => {
                    return Meaning::Hint(Kind::Secret);
                }
                _ => {}
            }
        }
        match word.as_str() {
            "authorization" => Meaning::Telling(Kind::Authorization),
            "cookie" | "cookies" => Meaning::Telling(Kind::Cookie),
            "keys" | "tokens" if is_one_of(owner, &["api", "secret", "access"]) => {
                Meaning::Hint(Kind::Secret)
            }
            "id" if owner.eq_ignore_ascii_case("secret") => Meaning::Hint(Kind::Secret),
            "header" if is_one_of(owner, &["auth", "authorization"]) => {
                Meaning::Hint(Kind::Authorization)
            }
            "header" => Meaning::Harmless,
            "headers" if self.is_in_shell() => Meaning::Hint(Kind::Secret),
            "sig" | "signature" | "appid" if self.is_parameter() => Meaning::Hint(Kind::Secret),

            word if HINTS.contains(&word) => Meaning::Hint(Kind::Secret),
            word if HARMLESS_ENDINGS.contains(&word) => Meaning::Harmless,
            _ => Meaning::Nothing,
        }
    }

    fn meaning_of_stem(&self, stem: &str, owner: &str) -> Meaning {
        let is_owned = is_one_of(owner, OWNERS);
        let is_given = self.is_in_shell() || self.is_parameter();
        match stem {
            "secret" | "密钥" | "令牌" => Meaning::Telling(Kind::Secret),
            // A shell's working folder, and the outcome or the number of tests.
            "pwd" if owner.is_empty() && self.after.starts_with("=/") => Meaning::Harmless,
            "pass" if self.spelled == "PASS" && !is_given => Meaning::Harmless,
            "pass" if owner.is_empty() && self.is_given_a_count() => Meaning::Harmless,
            "pw" | "pwd" | "psw" if !owner.is_empty() || is_given => {
                Meaning::Telling(Kind::Password)
            }
            "pwd" if self.is_a_key() => Meaning::Telling(Kind::Password),
            "pwd" => Meaning::Hint(Kind::Password),
            _ if is_one_of(owner, HARMLESS_OWNERS) => Meaning::Harmless,
            "pass" if is_owned || is_given => Meaning::Telling(Kind::Password),
            "pass" | "pw" | "psw" => Meaning::Hint(Kind::Password),
            "token" if is_owned || is_given || self.is_constant() => Meaning::Telling(Kind::Secret),
            "key" if is_one_of(owner, HARMLESS_KEYS) => Meaning::Harmless,
            "key" if owner.is_empty() && !is_given => Meaning::Harmless,
            "key" if is_owned => Meaning::Telling(Kind::Secret),
            "key" | "auth" if !owner.is_empty() && self.is_constant() && is_given => {
                Meaning::Telling(Kind::Secret)
            }
            _ => Meaning::Hint(Kind::Secret),
        }
    }

    fn is_a_key(&self) -> bool {
        let after = self.after.trim_start_matches(['"', '\'', '\\', ' ']);
        after.starts_with([':', '=', FIELD])
    }

    fn is_given_a_count(&self) -> bool {
        let value = head(self.after, 8).trim_start_matches('=');
        let count = value.split([' ', ',', ';', '\n', '\r', '\\', '"']).next();
        count.is_some_and(|count| count.parse::<u16>().is_ok())
    }
}

pub fn is_constant(name: &str) -> bool {
    name.is_ascii() && !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    syllables(name).filter(|syllable| !syllable.starts_with(char::is_numeric))
}

/// Whether a name or a sentence has a word for a secret in it.
pub fn speaks_of_secrets(text: &str) -> bool {
    words(text).any(|word| {
        let word = word
            .strip_suffix('s')
            .filter(|rest| !rest.ends_with('s'))
            .unwrap_or(word);
        [PASSWORDS, STEMS, HINTS, &["cookie", "authorization"]]
            .iter()
            .any(|known| is_one_of(word, known))
    })
}

/// Whether a value only repeats its name: `api_key=apiKey`.
pub fn repeats(value: &str, name: &str) -> bool {
    let letters = |text: &str| text.replace(['_', '-', '.', ' '], "").to_ascii_lowercase();
    value.len() <= name.len() + 4 && letters(name).ends_with(&letters(value))
}
