//! Where a named value ends, and whether it is the secret that its name promises.

use super::assignment::Assignment;
use super::code::is_code;
use super::prose::{is_message, is_opening, is_sentence};
use super::syntax::Syntax;
use super::vocabulary::{Kind, is_constant, repeats, speaks_of_secrets};
use crate::redact::gutter::{Line, block_below};
use crate::redact::placeholder::is_placeholder;
use crate::redact::randomness::{has_number, is_generated, is_jumbled, syllables};
use crate::redact::scan::{
    QUOTES, RECORD, head, is_one_of, offset, rest_of_line, take_while, whole_line,
};
use crate::redact::strings::closing_quote;

const SCHEMES: &[&str] = &["bearer", "basic", "token", "digest", "apikey", "key", "bot"];
/// A variable before one of these is set for a command, and has no spaces in it.
#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "psql", "mysql", "npm", "npx", "yarn", "pnpm", "node", "python", "pytest", "uv", "make",
    "cargo", "go", "docker", "bash", "sh", "sudo", "sshpass", "bundle", "rails", "java",
];
/// Chinese and Japanese prose has no space to end a value with.
const FIRST_CJK: char = '\u{2e80}';
const AFTER_STRING: &str = ",;.:)]}<>/\\|&\"'`，。\x1e";
const LONGEST_BLOCK: usize = 16_384;

/// The value, if it is to be hidden.
pub fn secret_of<'t>(assignment: &Assignment<'t>) -> Option<&'t str> {
    let rest = assignment.rest;
    let value = match assignment.syntax {
        Syntax::Attribute => rest.split(RECORD).next()?,
        Syntax::Element => take_while(rest, |byte| byte != b'<')
            .trim_end_matches("]]>")
            .trim(),
        Syntax::Literal => quoted(rest)?,
        Syntax::Given | Syntax::Beside => match quoted(rest) {
            Some(value) => value,
            None => return unquoted(assignment),
        },
    };
    // What follows a string that ends in a name is not a value: `"password: " + word + "!"`.
    let is_between_strings = value.starts_with(' ') && value.trim_start().contains(' ');
    let may_be_label = !assignment.name.is_constant() && !assignment.name.is_phrase();
    if is_between_strings || (may_be_label && is_message(value)) {
        return None;
    }
    is_secret(value, value, assignment).then_some(value)
}

/// `line` goes on from the value's start.
fn is_secret(value: &str, line: &str, assignment: &Assignment) -> bool {
    let name = &assignment.name;
    let start = head(value, 400);
    let names_a_variable = is_constant(start)
        && start.contains('_')
        && speaks_of_secrets(start)
        && !is_generated(start)
        && !has_number(start);
    if is_placeholder(start, head(line, 400)) || repeats(start, name.spelled) || names_a_variable {
        return false;
    }
    match name.kind {
        Kind::Authorization if name.is_telling => return is_authorization(start),
        Kind::Cookie if is_cookie(start) => return true,
        _ => {}
    }

    let first_word = start.split(' ').next().unwrap_or(start);
    if !name.is_telling || name.kind == Kind::Cookie || assignment.syntax == Syntax::Beside {
        let is_a_name = speaks_of_secrets(start) && !start.contains(char::is_numeric);
        let is_in_list = name.after.starts_with(QUOTES);
        let ends_line = name.is_telling && !is_in_list && line.trim_end_matches('.') == value;
        let is_given = first_word == start && (assignment.syntax != Syntax::Beside || ends_line);
        let is_odd = is_generated(first_word) || (is_given && is_like_a_password(start, name.kind));
        return is_odd && !is_location(start) && !is_a_name;
    }
    if is_location(start) {
        return is_generated(first_word);
    }
    match name.kind {
        Kind::Password => value.len() >= 3,
        _ if value.parse::<f64>().is_ok() => value.len() >= 8 && !value.contains('.'),
        _ => value.len() >= 6,
    }
}

/// Whether it has signs that names do not. Under a hint of a password, so does `hunter2`.
fn is_like_a_password(word: &str, kind: Kind) -> bool {
    let signs = word
        .matches(['!', '@', '#', '%', '^', '&', '*', '+'])
        .count();
    let has_digit = word.contains(char::is_numeric);
    if kind == Kind::Password && word.starts_with(char::is_alphabetic) {
        return word.len() >= 6 && has_digit && !word.contains(['-', '_', '.', '(', '[']);
    }
    word.len() >= 12 && has_digit && signs >= 2 && !word.contains(['[', '|'])
}

/// `Scheme credentials`, or the credentials alone.
fn is_authorization(value: &str) -> bool {
    let mut words = value.split(' ');
    let first = words.next().unwrap_or_default();
    let Some(credentials) = words.next() else {
        return is_generated(first);
    };
    if is_placeholder(credentials, &value[offset(value, credentials)..]) {
        return false;
    }
    let follows_scheme =
        is_one_of(first, SCHEMES) && credentials.len() >= 6 && !speaks_of_secrets(credentials);
    follows_scheme || is_generated(credentials) || is_generated(first)
}

/// `name=content`
fn is_cookie(value: &str) -> bool {
    let Some((name, content)) = value.split_once('=') else {
        return false;
    };
    let first = take_while(content, |byte| byte != b';');
    !name.is_empty() && !name.contains([' ', '(']) && !is_placeholder(first, content)
}

/// A URL or the path of a file.
fn is_location(value: &str) -> bool {
    let starts = [
        "/", "./", "../", "~/", "http://", "https://", "file:", "arn:", "op://",
    ];
    let is_key_file = [".pem", ".key", ".p12", ".json"]
        .iter()
        .any(|ending| value.ends_with(ending));
    let has_drive = value.get(1..).is_some_and(|rest| rest.starts_with(":\\"));
    (has_drive || is_key_file || starts.iter().any(|start| value.starts_with(start)))
        && !is_jumbled(value)
}

/// What stands in a string, or in all the strings of a list. A string that is not closed, or that
/// more follows at once, is no string but a password with a quote in it.
fn quoted(text: &str) -> Option<&str> {
    let opening = text.strip_prefix(['b', 'r', 'f', 'u', '[']).unwrap_or(text);
    let quote = opening
        .chars()
        .next()
        .filter(|quote| QUOTES.contains(quote))?;
    let inside = match opening.as_bytes() {
        [first, second, third, ..] if first == second && first == third => &opening[3..],
        _ => &opening[1..],
    };
    let Some(mut length) = closing_quote(inside, quote as u8) else {
        let triple = opening
            .get(..3)
            .filter(|_| opening.len() == inside.len() + 3)?;
        return Some(head(inside, LONGEST_BLOCK).split_once(triple)?.0.trim());
    };
    let next = inside[length + 1..].chars().next().unwrap_or(' ');
    let goes_on = next.is_alphanumeric()
        || (!next.is_whitespace() && !AFTER_STRING.contains(next) && length > 0);
    if goes_on && !inside[..length].contains(' ') {
        return None;
    }
    if text.starts_with('[')
        && let Some((list, _)) = head(inside, LONGEST_BLOCK).split_once(']')
    {
        length = length.max(list.rfind(quote).unwrap_or(0));
    }
    Some(&inside[..length])
}

fn unquoted<'t>(assignment: &Assignment<'t>) -> Option<&'t str> {
    let line = rest_of_line(assignment.rest);
    let name = &assignment.name;
    if assignment.syntax == Syntax::Given && line.trim_end().chars().all(|c| "|>-+".contains(c)) {
        return on_lines_below(assignment, line.trim().is_empty());
    }
    if !name.is_parameter() && is_code(line, name) {
        return literal_in_code(line, assignment);
    }

    let is_header = matches!(name.kind, Kind::Authorization | Kind::Cookie);
    if is_header && assignment.syntax == Syntax::Given && !name.is_parameter() {
        return is_secret(line, line, assignment).then(|| whole_line(assignment.rest).trim_end());
    }
    let word = first_word(line, assignment);
    let is_amid_code = !name.is_telling && !assignment.starts_line();
    if is_amid_code && !is_generated(take_while(word, is_in_token)) {
        return None;
    }
    let value = passphrase(word, line, assignment)?;
    if !is_secret(value, line, assignment) {
        return None;
    }
    if word.len() < line.len() {
        return Some(value);
    }
    // It may go on past the part of the line that was looked at.
    Some(first_word(whole_line(assignment.rest), assignment))
}

/// A block of YAML, or what follows a label. With no sign before it, it is mostly a map, or the
/// next statement.
fn on_lines_below<'t>(assignment: &Assignment<'t>, has_no_sign: bool) -> Option<&'t str> {
    let rest = head(assignment.rest, LONGEST_BLOCK);
    let mut lines = block_below(rest, assignment.indent());
    let Some(first) = lines.next().map(|line| line.content) else {
        return below_label(assignment);
    };
    let item = first
        .strip_prefix("- ")
        .unwrap_or(first)
        .trim_matches(QUOTES);
    if has_no_sign && (item.contains([' ', ':', '(']) || !is_generated(item)) {
        return None;
    }
    if has_no_sign && !assignment.starts_line() {
        return below_label(assignment);
    }
    let last = lines.last().map_or(first, |line| line.content);
    let block = &rest[offset(rest, item)..offset(rest, last) + last.len()];
    is_secret(item, item, assignment).then(|| block.trim_end_matches(QUOTES))
}

/// `Your API key:` with a generated word alone on the next line that has any.
fn below_label<'t>(assignment: &Assignment<'t>) -> Option<&'t str> {
    let name = &assignment.name;
    let lines = head(assignment.rest, 400).split('\n').skip(1).take(2);
    let word = lines
        .map(|line| Line::of(line).content)
        .find(|line| !line.is_empty())?;
    let is_alone = !word.contains([' ', ':', '=', '(', '.', '/', '"']) && is_generated(word);
    let is_label = name.is_telling && name.after.starts_with(':');
    (is_label && is_alone && is_secret(word, word, assignment)).then_some(word)
}

/// `SecretStr("…")`
fn literal_in_code<'t>(line: &'t str, assignment: &Assignment) -> Option<&'t str> {
    let (_, arguments) = line.split_once('(')?;
    let literal = quoted(arguments.strip_prefix("default=").unwrap_or(arguments))?;
    let is_one_word = !literal.contains([' ', '/', '.', '_']);
    (assignment.name.is_telling && is_one_word && is_generated(literal)).then_some(literal)
}

/// Up to the next space. Unless the line is all the name's, the signs that end the word belong to
/// the text around it.
fn first_word<'t>(line: &'t str, assignment: &Assignment) -> &'t str {
    let name = &assignment.name;
    let separators = match name.before.chars().next_back() {
        Some('?' | '&') if name.is_parameter() => "&<>\"'",
        Some(';') if name.is_parameter() => ";",
        Some('{') if name.after.starts_with(":-") => "}",
        _ => "",
    };
    let is_end = |c: char| c.is_whitespace() || c.is_control() || separators.contains(c);
    let word = line.split(is_end).next().unwrap_or(line);
    let word = match word.find(|c| c >= FIRST_CJK) {
        Some(end) if end > 0 || !name.spelled.is_ascii() => &word[..end],
        _ => word,
    };
    let word = before_next_parameter(word);
    if word.len() == line.len() && assignment.starts_line() && !word.ends_with([',', ';']) {
        return word;
    }
    word.trim_end_matches([',', ';', ')', '}', ']', '.', '"', '\'', '`'])
}

/// The `abc123` of `abc123&state=1`.
fn before_next_parameter(word: &str) -> &str {
    let value = take_while(word, is_in_token);
    let next = word[value.len()..]
        .strip_prefix(['&', ';'])
        .unwrap_or_default();
    let name = take_while(next, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    let is_word =
        name.len() >= 4 && syllables(name).all(|syllable| syllable.len() >= 2) && !is_jumbled(name);
    if value.len() >= 6 && is_word && next[name.len()..].starts_with('=') {
        return value;
    }
    word
}

fn is_in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=_-.:~%!@".contains(&byte)
}

/// The first word with those that follow, if they are one phrase. `None` if it opens a sentence.
fn passphrase<'t>(word: &'t str, line: &'t str, assignment: &Assignment) -> Option<&'t str> {
    let words = line.split(" #").next().unwrap_or(line).trim_end();
    let is_plain_word = word.chars().all(|c| c.is_alphabetic() || c == '\'');
    let second = words.split_whitespace().nth(1).unwrap_or_default();
    if !is_plain_word || second.is_empty() {
        return Some(word);
    }

    let name = &assignment.name;
    if name.is_option() {
        let is_only_mentioned =
            name.after.starts_with(' ') && is_sentence(words) && !words.contains(" -");
        return if is_only_mentioned { None } else { Some(word) };
    }
    let is_all_words = words
        .chars()
        .all(|c| c.is_alphanumeric() || " '!".contains(c));
    let fills_line = is_all_words && assignment.starts_line();
    if name.after.starts_with('=') {
        let is_phrase = fills_line && !PROGRAMS.contains(&second);
        return Some(if is_phrase { words } else { word });
    }
    if fills_line && !is_sentence(words) {
        return Some(words);
    }

    let is_prose = !second.contains(['=', ':']) && !second.starts_with(['-', '|']);
    if is_prose && (name.kind != Kind::Password || is_opening(word)) {
        return None;
    }
    Some(word)
}
