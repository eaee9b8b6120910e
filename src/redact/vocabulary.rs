//! Which names are those of secrets, by their words and by how their value follows.

const PASSWORD_WORDS: &[&str] = &["password", "passwd", "passphrase", "pgpassword", "密码"];
const SECRET_WORDS: &[&str] = &[
    "secret",
    "apikey",
    "apitoken",
    "authtoken",
    "accesstoken",
    "secretkey",
    "credential",
    "密钥",
    "令牌",
];

/// Words before `key` that make it a secret.
const KEY_OWNERS: &[&str] = &[
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "license",
    "encryption",
    "signing",
    "account",
    "master",
    "app",
    "subscription",
    "client",
    "service",
    "session",
    "admin",
    "shared",
    "consumer",
    "ssh",
    "deploy",
];

/// Words before `token`, `key`, `pass` or `auth` that make it something else.
const HARMLESS_OWNERS: &[&str] = &[
    "page",
    "next",
    "first",
    "last",
    "max",
    "per",
    "eos",
    "bos",
    "pad",
    "unk",
    "stop",
    "continuation",
    "cancellation",
    "progress",
    "public",
    "primary",
    "foreign",
    "sort",
    "cache",
    "partition",
    "storage",
    "has",
    "is",
    "use",
    "show",
];

/// Words after which a name is about a secret rather than one.
const HARMLESS_ENDINGS: &[&str] = &[
    "id", "ids", "file", "path", "dir", "name", "url", "uri", "type", "count", "length", "len",
    "limit", "env", "var", "header", "field", "prefix", "size", "ttl", "expiry", "timeout",
    "enabled", "sock", "mode", "budget", "re", "pattern",
];

/// Words that leave it to the word before them.
const NEUTRAL_ENDINGS: &[&str] = &[
    "value", "base", "prod", "dev", "staging", "test", "old", "new", "b64",
];

/// What a name says that its value is.
#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Password,
    Secret,
    /// Also used for harmless things, so the value has to look random: `token`, `auth`.
    Doubtful,
    Authorization,
    Cookie,
}

impl Name {
    /// What the mark that hides the value calls it.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::Secret | Self::Doubtful => "secret",
            Self::Authorization => "authorization",
            Self::Cookie => "cookie",
        }
    }
}

/// How a value follows its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// A span attribute: the value runs to the end of the record.
    Attribute,
    /// `NAME=value` or `--name value`: one word of a shell line.
    Shell,
    /// After `?`, `&` or `;`, or in an XML element.
    Parameter,
    /// `name=value`, which may be a keyword argument.
    Tight,
    /// `name: value` or `name = value`, which may be code or prose.
    Loose,
    /// `name value` or `"name", "value"`, where the value looks generated.
    Beside,
}

/// Whether a name is spelled as constants and environment variables are.
pub fn is_constant(name: &str) -> bool {
    name.is_ascii() && !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// The lower-case words of a name in any style: `apiKey`, `API_KEY`, `--api-key`.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut after_lowercase = false;
    for c in name.chars() {
        let ends_word = !c.is_alphabetic() || (after_lowercase && !c.is_lowercase());
        if ends_word && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if c.is_alphabetic() {
            word.push(c.to_ascii_lowercase());
        }
        after_lowercase = c.is_lowercase();
    }
    if !word.is_empty() {
        words.push(word);
    }
    words
}

/// Whether a value only repeats its name: `api_key=apiKey`.
pub fn has_same_words(value: &str, name: &str) -> bool {
    value.len() < 80
        && !value.contains(char::is_numeric)
        && words(value).concat() == words(name).concat()
}

/// Reads a name from its last word backwards, until a word decides.
pub fn classify(spelled: &str, syntax: Syntax) -> Option<Name> {
    let mut words = words(spelled);
    let mut is_in_middle = false;
    while let Some(word) = words.pop() {
        let owner = words.last().map(String::as_str);
        if is_harmless(&word, owner) {
            return None;
        }
        if let Some(name) = classify_word(&word, owner, spelled, syntax) {
            // In code, constants such as `STATUS_KEY_NOT_FOUND` have these words in the middle.
            if is_in_middle && syntax == Syntax::Loose {
                return Some(Name::Doubtful);
            }
            return Some(name);
        }

        // Only an environment variable may go on with any word: `API_KEY_GITHUB`.
        if !NEUTRAL_ENDINGS.contains(&word.as_str()) {
            if !is_constant(spelled) {
                return None;
            }
            is_in_middle = true;
        }
    }
    None
}

/// `owner` is the word before this one.
fn is_harmless(word: &str, owner: Option<&str>) -> bool {
    match (word, owner) {
        ("token" | "key" | "pass" | "auth", Some(owner)) => HARMLESS_OWNERS.contains(&owner),
        _ => HARMLESS_ENDINGS.contains(&word),
    }
}

fn classify_word(word: &str, owner: Option<&str>, spelled: &str, syntax: Syntax) -> Option<Name> {
    if PASSWORD_WORDS.iter().any(|known| word.ends_with(known)) {
        return Some(Name::Password);
    }
    if SECRET_WORDS.contains(&word) {
        return Some(Name::Secret);
    }

    let in_environment = is_constant(spelled);
    let in_shell = syntax == Syntax::Shell;
    let is_parameter = syntax == Syntax::Parameter;
    let name = match (word, owner) {
        ("authorization", _) => Name::Authorization,
        ("cookie" | "cookies", _) => Name::Cookie,

        // A shell's `PWD` is its working folder.
        ("pwd", _) if spelled != "PWD" || is_parameter => Name::Password,
        ("pass", Some("db" | "user" | "smtp")) => Name::Password,
        ("pass", Some(_)) if in_environment => Name::Password,

        ("token", Some(_)) => Name::Secret,
        ("token", None) if in_environment || in_shell || is_parameter => Name::Secret,
        ("key", Some(owner)) if in_shell || KEY_OWNERS.contains(&owner) => Name::Secret,
        ("keys", Some("api" | "secret" | "access")) => Name::Secret,

        ("key", Some(_)) if in_environment => Name::Doubtful,
        ("key" | "sig" | "signature", _) if is_parameter => Name::Doubtful,
        ("token" | "auth" | "credentials", _) => Name::Doubtful,
        _ => return None,
    };
    Some(name)
}
