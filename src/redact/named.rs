//! Values that are secret because of their name: in environment dumps, JSON, YAML, headers, query strings and flags.
//!
//! The hard part is leaving code readable: `token = next_token()` and `password: string` hide nothing.

use std::ops::Range;

use super::vocabulary::{Name, Syntax, classify, is_constant, words};
use super::{Check, FIELD, RECORD, Secret, is_placeholder, is_word_start, run};

/// Pieces that every secret name contains, whatever its letter case.
const TRIGGERS: &[&str] = &[
    "oken",
    "OKEN",
    "ecret",
    "ECRET",
    "pass",
    "Pass",
    "PASS",
    "pwd",
    "Pwd",
    "PWD",
    "key",
    "Key",
    "KEY",
    "auth",
    "Auth",
    "AUTH",
    "ookie",
    "OOKIE",
    "redential",
    "REDENTIAL",
    "sig=",
    "ignature=",
    "密码",
    "密钥",
    "令牌",
];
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

pub fn triggers() -> impl Iterator<Item = (&'static str, Check)> {
    TRIGGERS
        .iter()
        .map(|&trigger| (trigger, named_value as Check))
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn named_value(text: &str, hit: Range<usize>) -> Option<Secret> {
    const LONGEST_NAME: usize = 80;
    // Traces are full of token counts.
    if ["okens", "oken_count"]
        .iter()
        .any(|count| text[hit.start..].starts_with(count))
    {
        return None;
    }
    let trigger_end = hit.start + text[hit.clone()].trim_end_matches('=').len();
    let end = trigger_end
        + run(
            &text[trigger_end..text.floor_char_boundary(trigger_end + LONGEST_NAME)],
            is_name_byte,
        );
    // Most triggers are words in prose, and the next character already tells.
    if !text[end..].starts_with([
        '=', ':', '"', '\'', '\\', ' ', '\t', '\n', '\r', '>', '`', '*', '：', '是', FIELD,
    ]) {
        return None;
    }
    let length = text[..hit.start]
        .bytes()
        .rev()
        .take(LONGEST_NAME)
        .take_while(|&byte| is_name_byte(byte))
        .count();
    let mut start = hit.start - length;
    if text[..start].ends_with('\\') && start < hit.start && is_word_start(&text[..=start]) {
        start += 1;
    }
    let (before, spelled) = (&text[..start], &text[start..end]);
    let (syntax, rest) =
        after_operator(before, spelled, &text[end..]).or_else(|| beside(spelled, &text[end..]))?;
    let name = classify(spelled, syntax)
        .filter(|&name| name != Name::Doubtful || syntax != Syntax::Beside)?;
    let (rest, length) = match opening_quote(rest) {
        _ if syntax == Syntax::Attribute => (rest, rest.find(RECORD).unwrap_or(rest.len())),
        Some((quote, inside)) if rest.starts_with('[') => {
            let list = &inside[..inside.floor_char_boundary(4096)];
            let last_quote = list.find(']').and_then(|end| list[..end].rfind(quote));
            (
                inside,
                last_quote.unwrap_or(0).max(quoted_length(inside, quote)),
            )
        }
        Some((quote, rest)) => (rest, quoted_length(rest, quote)),
        None => (rest, bare_length(rest, name, syntax, spelled)?),
    };
    let value = &rest[..length];
    let kind = match name {
        Name::Password => "password",
        Name::Secret | Name::Doubtful => "secret",
        Name::Authorization => "authorization",
        Name::Cookie => "cookie",
    };
    let start = text.len() - rest.len();
    is_secret(value, name, spelled).then_some(Secret {
        range: start..start + length,
        kind,
    })
}

/// What follows the `=`, `:` or other sign that gives a name its value.
fn after_operator<'a>(before: &str, name: &str, after: &'a str) -> Option<(Syntax, &'a str)> {
    if let Some(value) = after.strip_prefix(FIELD) {
        return Some((Syntax::Attribute, value));
    }
    if let Some(value) = after.strip_prefix('>') {
        return before.ends_with('<').then_some((Syntax::Parameter, value));
    }
    if let Some(value) = after
        .strip_prefix('=')
        .filter(|value| !value.starts_with(['=', '>']))
    {
        let syntax = match () {
            () if before.ends_with(['?', '&', ';']) => Syntax::Parameter,
            () if name.starts_with('-') || is_constant(name) => Syntax::Shell,
            () => Syntax::Tight,
        };
        return Some((syntax, value));
    }
    if let Some(value) = after
        .strip_prefix(' ')
        .filter(|value| name.starts_with("--") && !value.starts_with('-'))
    {
        return Some((Syntax::Shell, value));
    }
    let closed = after
        .trim_start_matches(['\\', '"', '\'', ']', '`', '*'])
        .trim_start_matches([' ', '\t']);
    // Kubernetes, HAR and .NET files write pairs: {"name": "API_KEY", "value": "…"}, in JSON, YAML or XML.
    let next = after_blanks(after).trim_start_matches(['\\', '"', '\'', ',']);
    let paired = after_blanks(next).trim_start_matches(['\\', '"', '\'']);
    let closed = paired
        .strip_prefix("value")
        .map_or(closed, |next| next.trim_start_matches(['\\', '"', '\'']));
    let value = ["=>", ":=", "=", ":", "：", "是"]
        .iter()
        .find_map(|operator| closed.strip_prefix(operator))?;
    let value = value
        .trim_start_matches("**")
        .trim_start_matches([' ', '\t']);
    // A value may stand on the next line: in quotes, or as a YAML block.
    let block = value
        .strip_prefix(['|', '>'])
        .map(|rest| rest.trim_start_matches(['-', '+']));
    if let Some(block) = block.filter(|block| block.starts_with(['\n', '\r', '\\'])) {
        return Some((Syntax::Shell, after_blanks(block)));
    }
    let is_json = after.trim_start_matches('\\').starts_with('"');
    let value = Some(after_blanks(value))
        .filter(|next| is_json && opening_quote(next).is_some())
        .unwrap_or(value);
    // A typed declaration: `api_key: str = "…"`.
    let declared =
        value[run(value, |byte| byte.is_ascii_alphabetic() || byte == b'&')..].strip_prefix(" = ");
    (!value.starts_with(['=', ':'])).then_some((Syntax::Loose, declared.unwrap_or(value)))
}

/// A value with only a space or a comma before it: `ENV API_KEY …`, `PASSWORD '…'`, `["--password", "…"]`.
fn beside<'a>(name: &str, after: &'a str) -> Option<(Syntax, &'a str)> {
    let listed = after
        .trim_start_matches('\\')
        .strip_prefix(['"', '\''])
        .and_then(|next| next.strip_prefix(','));
    let rest = listed
        .or(after.strip_prefix([' ', '\t']))?
        .trim_start_matches(' ');
    let value = opening_quote(rest)
        .map(|(_, value)| value)
        .or(listed.is_none().then_some(rest))?;
    (is_generated(value) || name.starts_with("--") && !value.starts_with('-'))
        .then_some((Syntax::Beside, rest))
}

/// Whether the text starts with a long mix of letters and digits.
fn is_generated(text: &str) -> bool {
    let word = &text.as_bytes()[..run(text, |byte| {
        byte.is_ascii_alphanumeric() || b"+/_-!@#%^".contains(&byte)
    })];
    word.len() >= 8
        && word.iter().any(u8::is_ascii_digit)
        && word.iter().any(u8::is_ascii_alphabetic)
}

/// Skips white space, also as JSON in a string spells it.
fn after_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        match text
            .strip_prefix('\\')
            .and_then(|rest| rest.trim_start_matches('\\').strip_prefix(['n', 'r', 't']))
        {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// The quote that opens a value, with the backslashes that JSON in a string puts before it.
fn opening_quote(rest: &str) -> Option<(&str, &str)> {
    let rest = rest.strip_prefix('[').unwrap_or(rest);
    let escapes = run(rest, |byte| byte == b'\\');
    rest[escapes..]
        .starts_with(['"', '\'', '`'])
        .then(|| rest.split_at(escapes + 1))
}

fn quoted_length(rest: &str, quote: &str) -> usize {
    let mark = quote.as_bytes()[quote.len() - 1];
    let ends = memchr::memchr2_iter(mark, b'\n', rest.as_bytes()).find_map(|at| {
        let escapes = rest[..at]
            .bytes()
            .rev()
            .take_while(|&byte| byte == b'\\')
            .count();
        // Each level of quoting doubles the backslashes, so only some counts close this level.
        let closes = escapes % (2 * quote.len()) < quote.len();
        (closes || rest.as_bytes()[at] == b'\n').then_some(at - escapes.min(quote.len() - 1))
    });
    ends.unwrap_or(rest.len())
}

/// The length of an unquoted value, unless it reads as code or prose.
fn bare_length(rest: &str, name: Name, syntax: Syntax, spelled: &str) -> Option<usize> {
    let phrase = &rest[..run(&rest[..rest.floor_char_boundary(200)], |byte| {
        byte.is_ascii_alphanumeric() || byte == b' '
    })];
    if name == Name::Password
        && syntax == Syntax::Loose
        && phrase.split(' ').skip(1).take(4).any(is_generated)
    {
        return Some(phrase.trim_end().len());
    }
    let is_header =
        matches!(name, Name::Authorization | Name::Cookie) && syntax != Syntax::Parameter;
    let stops = match syntax {
        _ if is_header => "",
        Syntax::Shell | Syntax::Beside => " ",
        Syntax::Parameter => " &;<",
        _ => " ,;)}<",
    };
    let ends =
        |c: char| c.is_control() || c >= '\u{2e80}' || "\"'`\\".contains(c) || stops.contains(c);
    let value =
        rest[..rest.find(ends).unwrap_or(rest.len())].trim_end_matches([',', ';', ')', ' ']);
    let head = &value[..run(value, |byte| {
        byte.is_ascii_alphanumeric() || b"_.:?&".contains(&byte)
    })];
    let is_path = head.bytes().filter(u8::is_ascii_digit).count() < 3 || head.contains('.');
    let is_expression =
        is_path && rest[head.len()..].starts_with(['(', '[', '{', '<', '!']) && head.len() < 60;
    let is_expression =
        is_expression && !(rest[head.len()..].starts_with('!') && head.contains(char::is_numeric));
    let is_identifier = value
        .bytes()
        .all(|byte| byte.is_ascii_alphabetic() || b"_.?&!:".contains(&byte));
    let after = &rest[value.len()..];
    let is_code = match syntax {
        Syntax::Parameter | Syntax::Attribute => false,
        Syntax::Beside => is_expression,
        Syntax::Shell => {
            is_expression && head.contains('.') || is_identifier && value.contains("env.")
        }
        Syntax::Loose
            if after.starts_with(" = ")
                || after.starts_with(" as ")
                || value.starts_with("*const")
                || value.starts_with("*mut") =>
        {
            true
        }
        Syntax::Loose
            if after.starts_with([';', ',', ')']) && name != Name::Cookie && !is_identifier =>
        {
            let is_number = value.starts_with("0x") && value.len() <= 18
                || value.ends_with("32")
                || value.parse::<u32>().is_ok();
            is_expression
                || is_number && value.starts_with(char::is_numeric)
                || value.contains('.') && value.len() < 30
        }
        Syntax::Tight | Syntax::Loose if is_identifier => {
            let in_sentence = syntax == Syntax::Loose
                && after.starts_with(' ')
                && !after.trim_start().starts_with('#');
            let names_a_secret =
                value.len() < 20 && classify(value, syntax).is_some() || same_word(value, spelled);
            value.len() < 6
                || value.contains(['.', ':'])
                || after.starts_with([',', ';', ')', '}', '<'])
                || in_sentence
                || names_a_secret
        }
        Syntax::Tight | Syntax::Loose => is_expression,
    };
    (!is_code || value.len() > 200).then_some(value.len())
}

fn same_word(a: &str, b: &str) -> bool {
    a.len() < 80 && words(a).concat() == words(b).concat() && !a.contains(char::is_numeric)
}

fn is_secret(value: &str, name: Name, spelled: &str) -> bool {
    let is_keyword = KEYWORDS
        .iter()
        .any(|keyword| value.eq_ignore_ascii_case(keyword));
    if value.starts_with([' ', ','])
        || is_placeholder(value)
        || is_keyword
        || same_word(value, spelled)
    {
        return false;
    }
    let looks_random =
        |word: &str| word.len() >= 20 || word.len() >= 8 && word.contains(char::is_numeric);
    let is_location = value.starts_with("http")
        || value.starts_with(['/', '~']) && value.contains('.')
        || value.starts_with("./");
    match name {
        Name::Password => {
            value.len() >= 3
                && !is_location
                && !(value.starts_with('/') && words(spelled) == ["pwd"])
        }
        Name::Secret => {
            value.len() >= 6 && !is_location && (value.len() > 200 || value.split(' ').count() <= 4)
        }
        Name::Doubtful => looks_random(value) && !is_location && !value.contains(' '),
        Name::Cookie => {
            let (cookie, content) = value.split_once('=').unwrap_or((" ", ""));
            !cookie.contains(' ') && !is_placeholder(content)
                || looks_random(value) && !value.contains(' ')
        }
        Name::Authorization => match value.split_once(' ') {
            Some((scheme, credentials)) => {
                let is_scheme = ["bearer", "basic", "token"]
                    .iter()
                    .any(|known| scheme.eq_ignore_ascii_case(known));
                let first = credentials.split(' ').next().unwrap_or_default();
                !is_placeholder(first)
                    && (is_scheme && first.len() >= 6 || looks_random(first) || first.contains('='))
            }
            None => looks_random(value),
        },
    }
}
