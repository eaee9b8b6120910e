//! Names and values that a structure ties together: attributes, elements, and objects that have
//! each under a key of its own.

use super::syntax::{Start, Syntax};
use super::vocabulary::Name;
use crate::redact::scan::{
    FIELD, SPACES, head, is_one_of, line_so_far, offset, rest_of_line, tail, take_while,
};

const LONGEST_ELEMENT: usize = 4096;
/// How far from a name its object's other keys are looked for.
const OBJECT_REACH: usize = 200;
const VALUE_KEYS: [&str; 3] = ["value", "ParameterValue", "stringValue"];

pub fn in_attribute<'t>(name: &Name<'t>) -> Start<'t> {
    Some((
        Syntax::Attribute,
        name.after.trim_start_matches(']').strip_prefix(FIELD)?,
    ))
}

/// `<password>…`, `<entry key="password">…`, and a property list's `<key>password</key><string>…`.
pub fn in_element<'t>(name: &Name<'t>) -> Start<'t> {
    let rest = match name.after.strip_prefix("</key>") {
        Some(after_key) => {
            let (between, _) = head(after_key, OBJECT_REACH).split_once('<')?;
            after_key[between.len()..].strip_prefix("<string>")?
        }
        None => after_own_tag(name)?,
    };
    let rest = rest.strip_prefix("<![CDATA[").unwrap_or(rest);
    let content = take_while(head(rest, LONGEST_ELEMENT), |byte| byte != b'<');
    let is_closed = rest[content.len()..].starts_with("</");
    is_closed.then_some((Syntax::Element, rest))
}

fn after_own_tag<'t>(name: &Name<'t>) -> Option<&'t str> {
    let (_, in_tag) = line_so_far(name.before).rsplit_once('<')?;
    let is_tag_name = !in_tag.contains([' ', '>', '/']) && name.after.starts_with([' ', '>']);
    let is_named_by_attribute = in_tag.ends_with(" name=\"") || in_tag.ends_with(" key=\"");
    let (attributes, _) = rest_of_line(name.after).split_once('>')?;
    let is_open = (is_tag_name || is_named_by_attribute) && !attributes.ends_with('/');
    is_open.then(|| &name.after[attributes.len() + 1..])
}

/// Kubernetes, Terraform, AWS and .NET write the value under a key of its own:
/// `{"name": "API_KEY", "value": "…"}`, `"api_key": {"type": "string", "value": "…"}`.
pub fn under_value_key<'t>(name: &Name<'t>) -> Start<'t> {
    let key = tail(name.before, 120)
        .trim_end_matches(|c: char| c.is_alphanumeric() || "/_-.".contains(c));
    let key = key.trim_end_matches(['"', '\'', ' ', ':', '=', '>']);
    let is_under_key = ["name", "Name", "key", "Key", "type"]
        .iter()
        .any(|known| key.ends_with(known));
    let is_named_by_key = is_under_key && name.after.starts_with(['"', '\'', '<', '\n', '\r']);
    let opens_object = name
        .after
        .trim_start_matches(['"', ':', '=', ' '])
        .starts_with('{');

    if is_named_by_key {
        return value_below(name, false).or_else(|| value_above(name));
    }
    if opens_object || name.marks_object() {
        return value_below(name, opens_object);
    }
    None
}

fn value_below<'t>(name: &Name<'t>, opens_object: bool) -> Start<'t> {
    let object = take_while(head(name.after, OBJECT_REACH), |byte| byte != b'}');
    for word in object.split(|c: char| !c.is_ascii_alphabetic()) {
        let (before, after) = name.after.split_at(offset(object, word) + word.len());
        let is_key = after
            .trim_start_matches(['"', ' '])
            .starts_with([':', '=', '>']);
        let is_next_pair = word.eq_ignore_ascii_case("name") && !before.ends_with("</name");
        if is_key && is_next_pair {
            return None;
        }
        let is_value_key = is_one_of(word, &VALUE_KEYS) || (opens_object && word == "default");
        if is_value_key && let Some(start) = after_value_key(after) {
            return Some(start);
        }
    }
    None
}

/// `{"value": "…", "name": "API_KEY"}`
fn value_above<'t>(name: &Name<'t>) -> Start<'t> {
    let (_, object) = tail(name.before, OBJECT_REACH).rsplit_once('{')?;
    let (_, after) = object.split_once("\"value\"")?;
    after_value_key(after).filter(|_| !after.contains('}'))
}

/// `None` if another object follows.
fn after_value_key(after: &str) -> Start<'_> {
    let after = after.trim_start_matches(['"', '\'', ' ']);
    if let Some(rest) = after.strip_prefix('>') {
        return Some((Syntax::Element, rest));
    }
    let rest = after.strip_prefix([':', '='])?.trim_start_matches(SPACES);
    (!rest.starts_with('{')).then_some((Syntax::Given, rest))
}
