//! Whether a value could be the secret that its name promises, rather than a type, a placeholder
//! or the place where the secret is kept.

use crate::redact::scan::is_placeholder;
use crate::redact::vocabulary::{Name, has_same_words, words};

/// What code and documentation put where a value would be.
const KEYWORDS: &[&str] = &[
    "string",
    "str",
    "text",
    "bytes",
    "boolean",
    "bool",
    "number",
    "optional",
    "required",
    "null",
    "none",
    "nil",
    "true",
    "false",
    "undefined",
    "unknown",
    "object",
    "include",
    "same-origin",
    "await",
    "new",
];
const AUTHORIZATION_SCHEMES: &[&str] = &["bearer", "basic", "token"];

/// `spelled` is the name as the text has it.
pub fn is_secret(value: &str, name: Name, spelled: &str) -> bool {
    if value.starts_with([' ', ','])
        || is_placeholder(value)
        || is_one_of(KEYWORDS, value)
        || has_same_words(value, spelled)
    {
        return false;
    }

    match name {
        Name::Password => is_password(value, spelled),
        Name::Secret => value.len() >= 6 && !is_location(value) && !is_sentence(value),
        Name::Doubtful => is_random_word(value) && !is_location(value),
        Name::Cookie => is_cookie(value) || is_random_word(value),
        Name::Authorization => is_authorization(value),
    }
}

fn is_password(value: &str, spelled: &str) -> bool {
    let is_working_folder = value.starts_with('/') && words(spelled) == ["pwd"];
    value.len() >= 3 && !is_location(value) && !is_working_folder
}

/// `name=content`
fn is_cookie(value: &str) -> bool {
    match value.split_once('=') {
        Some((name, content)) => !name.contains(' ') && !is_placeholder(content),
        None => false,
    }
}

/// `Scheme credentials`, or the credentials alone.
fn is_authorization(value: &str) -> bool {
    let Some((scheme, rest)) = value.split_once(' ') else {
        return is_random_word(value);
    };
    let credentials = rest.split(' ').next().unwrap_or_default();
    if is_placeholder(credentials) {
        return false;
    }
    if is_one_of(AUTHORIZATION_SCHEMES, scheme) && credentials.len() >= 6 {
        return true;
    }
    is_random_word(credentials) || credentials.contains('=')
}

fn is_one_of(known: &[&str], word: &str) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

fn is_random_word(value: &str) -> bool {
    if value.contains(' ') {
        return false;
    }
    value.len() >= 20 || (value.len() >= 8 && value.contains(char::is_numeric))
}

fn is_sentence(value: &str) -> bool {
    value.len() <= 200 && value.split(' ').count() > 4
}

/// A URL or the path of a file.
fn is_location(value: &str) -> bool {
    let is_absolute_path = value.starts_with(['/', '~']) && value.contains('.');
    is_absolute_path || value.starts_with("./") || value.starts_with("http")
}
