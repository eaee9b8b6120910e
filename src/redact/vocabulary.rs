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
const NEUTRAL_ENDINGS: &[&str] = &[
    "value", "base", "prod", "dev", "staging", "test", "old", "new", "b64",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Password,
    Secret,
    /// Also used for harmless things, so the value has to look random: `token`, `auth`.
    Doubtful,
    Authorization,
    Cookie,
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

pub fn is_constant(name: &str) -> bool {
    name.is_ascii() && !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lowercase = false;
    for c in name.chars() {
        if !c.is_alphabetic() || after_lowercase && !c.is_lowercase() {
            words.push(String::new());
        }
        words
            .last_mut()
            .into_iter()
            .filter(|_| c.is_alphabetic())
            .for_each(|word| word.push(c.to_ascii_lowercase()));
        after_lowercase = c.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn classify(spelled: &str, syntax: Syntax) -> Option<Name> {
    let words = words(spelled);
    let in_environment = is_constant(spelled);
    for (index, word) in words.iter().map(String::as_str).enumerate().rev() {
        let owner = index
            .checked_sub(1)
            .map(|previous| words[previous].as_str());
        let name = match (word, owner) {
            _ if HARMLESS_ENDINGS.contains(&word) => return None,
            _ if PASSWORD_WORDS.iter().any(|known| word.ends_with(known)) => Name::Password,
            _ if SECRET_WORDS.contains(&word) => Name::Secret,
            ("authorization", _) => Name::Authorization,
            ("cookie" | "cookies", _) => Name::Cookie,
            ("token" | "key" | "pass" | "auth", Some(owner))
                if HARMLESS_OWNERS.contains(&owner) =>
            {
                return None;
            }
            ("pwd", _) if spelled != "PWD" || syntax == Syntax::Parameter => Name::Password,
            ("pass", Some(owner)) if in_environment || ["db", "user", "smtp"].contains(&owner) => {
                Name::Password
            }
            ("token", Some(_)) => Name::Secret,
            ("token", None)
                if in_environment || matches!(syntax, Syntax::Shell | Syntax::Parameter) =>
            {
                Name::Secret
            }
            ("key", Some(owner)) if KEY_OWNERS.contains(&owner) || syntax == Syntax::Shell => {
                Name::Secret
            }
            ("keys", Some("api" | "secret" | "access")) => Name::Secret,
            ("key", Some(_)) if in_environment => Name::Doubtful,
            ("key" | "sig" | "signature", _) if syntax == Syntax::Parameter => Name::Doubtful,
            ("token" | "auth" | "credentials", _) => Name::Doubtful,
            _ if in_environment || NEUTRAL_ENDINGS.contains(&word) => continue,
            _ => return None,
        };
        // In code, constants such as `STATUS_KEY_NOT_FOUND` have these words in the middle.
        let is_in_middle = !words[index + 1..]
            .iter()
            .all(|word| NEUTRAL_ENDINGS.contains(&&**word));
        return Some(if is_in_middle && syntax == Syntax::Loose {
            Name::Doubtful
        } else {
            name
        });
    }
    None
}
