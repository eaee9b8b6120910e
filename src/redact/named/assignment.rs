//! The ways to give a name a value: finds which one is used, and where the value starts.

use super::structured::{in_attribute, in_element, under_value_key};
use super::syntax::{Start, Syntax};
use super::vocabulary::{Kind, Name};
use crate::redact::gutter::Line;
use crate::redact::randomness::{is_generated, is_jumbled, syllables};
use crate::redact::scan::{
    QUOTES, SPACES, head, is_one_of, line_so_far, offset, rest_of_line, tail, take_while,
};

/// What may close a name, in code and in Markdown.
const CLOSINGS: [char; 5] = ['"', '\'', '`', ']', '*'];
/// After these, only a string is a value.
#[rustfmt::skip]
const BEFORE_LITERALS: &[&str] = &[
    "===", "==", "!=", "||", "??", "or ", "<-", ", default=", ".unwrap_or(", ".fill(", "string = ",
];
const OPERATORS: [&str; 9] = ["=>", ":=", ":-", "?=", "?:", "=", ":", "：", "是"];
/// What stands between a name and a value that has to show by itself what it is.
const SEPARATORS: [&str; 5] = [",", "|", "│", "is ", ""];
/// `secret set NAME --value …`
const VALUE_OPTIONS: [&str; 3] = ["--value ", "--body ", "-b "];
/// What starts the names of functions that take a value.
const SETTERS: [&str; 5] = ["set", "put", "add", "with", "fill"];
/// What stands before `NAME value`.
const DEFINERS: [&str; 6] = [
    "ENV ", "#define ", "setenv ", "setx ", "set -x ", "set -gx ",
];
/// How far a label may go on after its name.
const LONGEST_LABEL: usize = 60;

pub struct Assignment<'t> {
    pub name: Name<'t>,
    pub syntax: Syntax,
    /// From the value, or its opening quote, to the end of the text.
    pub rest: &'t str,
}

impl<'t> Assignment<'t> {
    pub fn read(name: Name<'t>) -> Option<Self> {
        if name.marks_object() {
            let (syntax, rest) = under_value_key(&name)?;
            return Some(Self { name, syntax, rest });
        }
        let (syntax, rest) = in_attribute(&name)
            .or_else(|| in_element(&name))
            .or_else(|| under_value_key(&name))
            .or_else(|| after_operator(&name))
            .or_else(|| as_argument(&name))
            .or_else(|| after_label(&name))
            .or_else(|| side_by_side(&name))?;
        Some(Self { name, syntax, rest })
    }

    /// Whether nothing but a gutter, a comment's sign or a shell's keyword is before the name.
    pub fn starts_line(&self) -> bool {
        let start = Line::of(line_so_far(self.name.before)).content;
        let start = start.trim_matches(['-', '*', '#', '$', ' ']);
        let is_path_from_grep = start.ends_with(':') && start.contains('.') && !start.contains(' ');
        is_path_from_grep || ["", "export", "set", "ENV"].contains(&start)
    }

    /// Of the name's line.
    pub fn indent(&self) -> usize {
        let start = line_so_far(self.name.before);
        let line = Line::of(start);
        line.indent + line.content.len()
    }
}

/// `password: …`, `"password" => …`, `**Password:** …`, `env["PASSWORD"] || …`
fn after_operator<'t>(name: &Name<'t>) -> Start<'t> {
    // A value may start with what would make another operator of the `=`, or be empty.
    if let Some(rest) = name.after.strip_prefix('=') {
        let word = take_while(rest_of_line(rest), |byte| byte != b' ');
        let is_quoted = word.trim_start_matches(['=', '>']).starts_with(QUOTES);
        let is_random = is_jumbled(word) || (name.is_in_shell() && is_generated(word));
        if (is_random && !is_quoted)
            || name.is_parameter()
            || (name.is_in_shell() && word.is_empty())
        {
            return Some((Syntax::Given, rest));
        }
    }

    let at_operator = after_array_size(name.after).trim_start_matches(CLOSINGS);
    let at_operator = at_operator.trim_start_matches([')', ' ', '\t']);
    if let Some(rest) = after_any(at_operator, BEFORE_LITERALS) {
        return Some((Syntax::Literal, rest));
    }
    if at_operator.starts_with("::") {
        return None;
    }
    let rest = after_any(at_operator, &OPERATORS)?;
    let rest = rest.strip_prefix("** ").unwrap_or(rest);

    // `secret:name` is a path of sorts, and `{password:e,user:t}` is minified code.
    let is_joined = name.after.starts_with(':') && name.after.len() == rest.len() + 1;
    let is_step = name.before.ends_with(':') || ["secret", "passwd"].contains(&name.spelled);
    let is_minified = name.before.ends_with(['{', ',']) && head(rest, 3).contains([',', '}']);
    if is_joined && (is_step || is_minified) && rest.starts_with(char::is_alphabetic) {
        return Some((Syntax::Beside, rest));
    }
    if let Some(string) = string_on_next_line(rest)
        && (name.after.starts_with('"') || !at_operator.starts_with(':'))
    {
        return Some((Syntax::Literal, string));
    }
    Some((Syntax::Given, after_yaml_properties(after_type(rest))))
}

/// `char password[32] = "…"`
fn after_array_size(after: &str) -> &str {
    match after.strip_prefix('[') {
        Some(size) if !size.starts_with(QUOTES) => size.trim_start_matches(char::is_numeric),
        _ => after,
    }
}

/// Formatters move a long string there.
fn string_on_next_line(rest: &str) -> Option<&str> {
    let (line_end, below) = head(rest, 400).split_once('\n')?;
    let line = Line::of(rest_of_line(below));
    let goes_on = ["", "("].contains(&line_end.trim()) && line.indent > 0;
    let is_string = line.content.starts_with(QUOTES) && !line.content.starts_with("\"\"\"");
    (goes_on && is_string).then(|| &rest[offset(rest, line.content)..])
}

/// Skips an anchor or a standard tag: `&shared …`, `!!str …`.
fn after_yaml_properties(text: &str) -> &str {
    let Some((property, value)) = rest_of_line(text).split_once(' ') else {
        return text;
    };
    let is_in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let is_anchor = property
        .strip_prefix('&')
        .is_some_and(|name| name.chars().all(is_in_name));
    let is_reference = ["&mut", "&dyn"].contains(&property);
    let is_plain = !is_jumbled(property) && !value.starts_with(['=', '|', '+']);
    if property == "!!str" || (is_anchor && is_plain && !is_reference) {
        return &text[property.len() + 1..];
    }
    text
}

/// `setPassword("…")`
fn as_argument<'t>(name: &Name<'t>) -> Start<'t> {
    let rest = name.after.strip_prefix('(')?;
    if !rest.starts_with(QUOTES) || !name.is_telling {
        return None;
    }
    let method = name.spelled.rsplit('.').next()?;
    if is_setter(method) || (method == "password" && name.spelled != method) {
        return Some((Syntax::Literal, rest));
    }
    let is_getter = syllables(method).next() == Some("get");
    (!is_getter).then_some((Syntax::Beside, rest))
}

fn is_setter(function: &str) -> bool {
    let verb = syllables(function).next().unwrap_or_default();
    is_one_of(verb, &SETTERS)
}

/// `Password for admin: …`
fn after_label<'t>(name: &Name<'t>) -> Start<'t> {
    let (label, _) = rest_of_line(head(name.after, LONGEST_LABEL)).split_once(": ")?;
    let goes_on = [" is", " for ", " ("]
        .iter()
        .any(|word| label.starts_with(word));
    let rest = name.after[label.len() + 1..].trim_start_matches(SPACES);
    let has_value_before = label.split(' ').any(is_generated);
    (name.is_telling && goes_on && !has_value_before).then_some((Syntax::Beside, rest))
}

fn after_any<'t>(text: &'t str, starts: &[&str]) -> Option<&'t str> {
    let rest = starts.iter().find_map(|start| text.strip_prefix(start))?;
    Some(rest.trim_start_matches(SPACES))
}

/// Skips the `str = ` of a typed declaration: `api_key: str = "…"`.
fn after_type(text: &str) -> &str {
    let is_in_type = |byte: u8| byte.is_ascii_alphanumeric() || b"_&[]<>|?' ".contains(&byte);
    let declared = take_while(rest_of_line(text), is_in_type);
    match text[declared.len()..].strip_prefix("= ") {
        Some(value) if declared.ends_with(' ') && !declared.starts_with('\'') => value,
        _ => text,
    }
}

/// `--password …`, `ENV API_KEY …`, `PASSWORD '…'`, `define("PASSWORD", "…")`, and a table's row.
fn side_by_side<'t>(name: &Name<'t>) -> Start<'t> {
    let is_quoted = name.after.starts_with(QUOTES);
    let after = name.after.trim_start_matches(QUOTES);
    if !after.starts_with([' ', '\t', ',']) {
        return None;
    }
    let rest = after_any(after.trim_start_matches(SPACES), &SEPARATORS)?;
    if let Some(value) = after_any(rest, &VALUE_OPTIONS) {
        return Some((Syntax::Given, value));
    }
    let follows_comma = after.starts_with(',');
    if follows_comma && !(is_quoted && rest.starts_with(QUOTES)) {
        return None;
    }

    let is_sql =
        name.spelled.eq_ignore_ascii_case("password") && !is_quoted && after.starts_with(" '");
    let syntax = if name.is_option() && takes_value(name, rest, is_quoted == follows_comma) {
        Syntax::Given
    } else if is_sql || (follows_comma && is_set_by_call(name)) {
        Syntax::Literal
    } else if is_in_netrc(name) || DEFINERS.iter().any(|word| name.before.ends_with(word)) {
        Syntax::Given
    } else if name.is_telling || name.is_constant() {
        Syntax::Beside
    } else {
        return None;
    };
    Some((syntax, rest))
}

/// `define("PASSWORD", …)`, `props.put("password", …)`
fn is_set_by_call(name: &Name) -> bool {
    let Some(call) = name.before.trim_end_matches(QUOTES).strip_suffix('(') else {
        return false;
    };
    let function = tail(call, 40).rsplit(|c: char| !c.is_alphanumeric()).next();
    name.is_constant() || (name.kind == Kind::Password && function.is_some_and(is_setter))
}

/// Help texts list options with several spaces after them, or in quotes of their own.
fn takes_value(name: &Name, rest: &str, is_on_command_line: bool) -> bool {
    let is_another_option = rest.trim_start_matches(QUOTES).starts_with('-');
    is_on_command_line && !is_another_option && !name.after.starts_with("  ")
}

/// `machine host login user password …`, on one line or on several.
fn is_in_netrc(name: &Name) -> bool {
    let mut words = tail(name.before, 200).split_whitespace().rev().take(8);
    let has_user = words.by_ref().take(3).any(|word| word.ends_with("login"));
    let has_host = words.any(|word| word.ends_with("machine") || word == "default");
    name.spelled == "password" && has_user && has_host
}
