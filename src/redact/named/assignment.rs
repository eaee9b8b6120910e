//! The ways to give a name a value: finds which one is used, and where the value starts.

use super::vocabulary::Name;
use crate::redact::gutter::Line;
use crate::redact::randomness::is_jumbled;
use crate::redact::scan::{
    FIELD, QUOTES, SPACES, head, is_one_of, line_so_far, offset, rest_of_line, tail, take_while,
};

/// What may close a name, in code and in Markdown.
const CLOSINGS: [char; 5] = ['"', '\'', '`', ']', '*'];
/// After these, only a string is a value.
const BEFORE_LITERALS: [&str; 6] = ["===", "==", "!=", "||", "??", "or "];
const OPERATORS: [&str; 9] = ["=>", ":=", ":-", "?=", "?:", "=", ":", "：", "是"];
/// What stands between a name and a value that has to show by itself what it is.
const SEPARATORS: [&str; 4] = [",", "|", "is ", ""];

const LONGEST_ELEMENT: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// A span attribute: the value runs to the end of the record.
    Attribute,
    /// `<name>value</name>`
    Element,
    /// `name: value`, `name=value`, `--name value`
    Given,
    /// A default or a comparison in code: `getenv("NAME", "value")`, `name == "value"`.
    Literal,
    /// `name value`, which is mostly prose.
    Beside,
}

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
        let (syntax, rest) = in_markup(&name)
            .or_else(|| under_value_key(&name))
            .or_else(|| after_operator(&name))
            .or_else(|| side_by_side(&name))?;
        Some(Self { name, syntax, rest })
    }

    /// Whether nothing but a gutter, a comment's sign or a shell's keyword is before the name.
    pub fn starts_line(&self) -> bool {
        let start = Line::of(line_so_far(self.name.before)).content;
        let start = start.trim_matches(['-', '*', '#', '$', ' ']);
        ["", "export", "set", "ENV"].contains(&start)
    }

    /// Of the name's line.
    pub fn indent(&self) -> usize {
        let start = line_so_far(self.name.before);
        let line = Line::of(start);
        line.indent + line.content.len()
    }
}

type Start<'t> = Option<(Syntax, &'t str)>;

fn in_markup<'t>(name: &Name<'t>) -> Start<'t> {
    if let Some(rest) = name.after.strip_prefix(FIELD) {
        return Some((Syntax::Attribute, rest));
    }
    let rest = name.after.strip_prefix('>')?;
    let rest = rest.strip_prefix("<![CDATA[").unwrap_or(rest);
    let is_element = name.before.ends_with('<') && head(rest, LONGEST_ELEMENT).contains("</");
    is_element.then_some((Syntax::Element, rest))
}

/// Kubernetes, Terraform, AWS and .NET write the value under a key of its own:
/// `{"name": "API_KEY", "value": "…"}`, `"api_key": {"type": "string", "value": "…"}`.
fn under_value_key<'t>(name: &Name<'t>) -> Start<'t> {
    let key = tail(name.before, 120)
        .trim_end_matches(|c: char| c.is_alphanumeric() || "/_-.".contains(c));
    let key = key.trim_end_matches(['"', '\'', ' ', ':', '=', '>']);
    let is_named_by_key = ["name", "Name", "key", "Key"]
        .iter()
        .any(|known| key.ends_with(known));
    let opens_object = name
        .after
        .trim_start_matches(['"', ':', '=', ' '])
        .starts_with('{');
    let is_whole_value = name.after.starts_with(['"', '\'', '<', '\n', '\r']);
    if !(opens_object || name.marks_object() || (is_named_by_key && is_whole_value)) {
        return None;
    }

    let object = take_while(head(name.after, 200), |byte| byte != b'}');
    for word in object.split(|c: char| !c.is_ascii_alphabetic()) {
        let (before, after) = name.after.split_at(offset(object, word) + word.len());
        let is_next_pair = word.eq_ignore_ascii_case("name") && !before.ends_with("</name");
        if is_next_pair {
            return None;
        }
        if is_one_of(word, &["value", "ParameterValue"]) || (opens_object && word == "default") {
            return after_value_key(after);
        }
    }
    None
}

fn after_value_key(after: &str) -> Start<'_> {
    let after = after.trim_start_matches(['"', '\'', ' ']);
    if let Some(rest) = after.strip_prefix('>') {
        return Some((Syntax::Element, rest));
    }
    let rest = after.strip_prefix([':', '='])?;
    Some((Syntax::Given, rest.trim_start_matches(SPACES)))
}

/// `password: …`, `"password" => …`, `**Password:** …`, `env["PASSWORD"] || …`
fn after_operator<'t>(name: &Name<'t>) -> Start<'t> {
    // A value may start with what would make another operator of the `=`, or be empty.
    if let Some(rest) = name.after.strip_prefix('=') {
        let word = take_while(rest_of_line(rest), |byte| byte != b' ');
        let is_random =
            is_jumbled(word) && !word.trim_start_matches(['=', '>']).starts_with(QUOTES);
        if is_random || name.is_parameter() || (name.is_in_shell() && word.is_empty()) {
            return Some((Syntax::Given, rest));
        }
    }

    let at_operator = name.after.trim_start_matches(CLOSINGS);
    let at_operator = at_operator.trim_start_matches([')', ' ', '\t']);
    if let Some(rest) = after_any(at_operator, &BEFORE_LITERALS) {
        return Some((Syntax::Literal, rest));
    }
    if at_operator.starts_with("::") {
        return None;
    }
    let rest = after_any(at_operator, &OPERATORS)?;
    let rest = rest.strip_prefix("** ").unwrap_or(rest);

    // `passwd:name` is a path of sorts.
    if name.after.len() == rest.len() + 1
        && name.after.starts_with(':')
        && rest.starts_with(char::is_alphabetic)
    {
        return Some((Syntax::Beside, rest));
    }

    // In JSON, the value may stand on the next line.
    if name.after.starts_with('"') && rest.trim_start().starts_with('"') {
        return Some((Syntax::Given, rest.trim_start()));
    }
    Some((Syntax::Given, after_type(rest)))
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
    let follows_comma = after.starts_with(',');
    if follows_comma && !(is_quoted && rest.starts_with(QUOTES)) {
        return None;
    }

    let is_first_argument = name.before.trim_end_matches(QUOTES).ends_with('(');
    let is_sql =
        name.spelled.eq_ignore_ascii_case("password") && !is_quoted && after.starts_with(" '");
    let syntax = if name.is_option() && takes_value(name, rest, is_quoted == follows_comma) {
        Syntax::Given
    } else if is_sql || (follows_comma && is_first_argument && name.is_constant()) {
        Syntax::Literal
    } else if is_in_netrc(name) || line_so_far(name.before).ends_with("ENV ") {
        Syntax::Given
    } else if name.is_telling || name.is_constant() {
        Syntax::Beside
    } else {
        return None;
    };
    Some((syntax, rest))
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
