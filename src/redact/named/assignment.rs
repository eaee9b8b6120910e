//! The many ways to give a name a value: finds which one is used, and where the value starts.

use super::quoted::Quoted;
use crate::redact::scan::{FIELD, length_while};
use crate::redact::vocabulary::{Syntax, is_constant};

const OPERATORS: [&str; 6] = ["=>", ":=", "=", ":", "：", "是"];
/// Quotes, with the backslashes that JSON in a string puts before them.
const QUOTING: [char; 3] = ['\\', '"', '\''];
const SPACES: [char; 2] = [' ', '\t'];

pub struct Assignment<'a> {
    pub name: &'a str,
    pub syntax: Syntax,
    /// From the value, or its opening quote, to the end of the text.
    pub rest: &'a str,
}

impl<'a> Assignment<'a> {
    /// Takes a name, and all of the text on each side of it.
    pub fn read(before: &str, name: &'a str, after: &'a str) -> Option<Self> {
        if let Some(rest) = after.strip_prefix(FIELD) {
            return Some(Self::new(name, Syntax::Attribute, rest));
        }
        // `<password>…</password>`
        if before.ends_with('<')
            && let Some(rest) = after.strip_prefix('>')
        {
            return Some(Self::new(name, Syntax::Parameter, rest));
        }
        // `password=…`
        if let Some(rest) = after.strip_prefix('=')
            && !rest.starts_with(['=', '>'])
        {
            return Some(Self::new(name, syntax_of_equals(before, name), rest));
        }
        // `--password …`
        if let Some(rest) = after.strip_prefix(' ')
            && is_option_with_value(name, rest)
        {
            return Some(Self::new(name, Syntax::Shell, rest));
        }
        Self::with_operator(name, after).or_else(|| Self::side_by_side(name, after))
    }

    fn new(name: &'a str, syntax: Syntax, rest: &'a str) -> Self {
        Self { name, syntax, rest }
    }

    /// `password: …`, `"password" => …`, `**Password:** …`
    fn with_operator(name: &'a str, after: &'a str) -> Option<Self> {
        let mut rest = after_operator(after)?;
        if let Some(block) = yaml_block(rest) {
            return Some(Self::new(name, Syntax::Shell, block));
        }

        // In JSON, the value may stand on the next line.
        let is_json = after.trim_start_matches('\\').starts_with('"');
        if is_json && Quoted::open(after_blanks(rest)).is_some() {
            rest = after_blanks(rest);
        }

        // The operator was the start of `==` or `::`.
        if rest.starts_with(['=', ':']) {
            return None;
        }
        Some(Self::new(name, Syntax::Loose, after_type(rest)))
    }

    /// A value with only a space or a comma before it: `ENV API_KEY …`, `PASSWORD '…'`,
    /// `["--password", "…"]`.
    fn side_by_side(name: &'a str, after: &'a str) -> Option<Self> {
        let next_item = next_list_item(after);
        let rest = next_item.or(after.strip_prefix(SPACES))?;
        let rest = rest.trim_start_matches(' ');
        let value = match Quoted::open(rest) {
            Some(quoted) => quoted.rest,
            None if next_item.is_some() => return None,
            None => rest,
        };

        if !is_generated(value) && !is_option_with_value(name, value) {
            return None;
        }
        Some(Self::new(name, Syntax::Beside, rest))
    }
}

/// Whether the text starts with a long mix of letters and digits.
pub fn is_generated(text: &str) -> bool {
    let length = length_while(text, |byte| {
        byte.is_ascii_alphanumeric() || b"+/_-!@#%^".contains(&byte)
    });
    let word = &text.as_bytes()[..length];
    length >= 8 && word.iter().any(u8::is_ascii_digit) && word.iter().any(u8::is_ascii_alphabetic)
}

fn syntax_of_equals(before: &str, name: &str) -> Syntax {
    if before.ends_with(['?', '&', ';']) {
        Syntax::Parameter
    } else if name.starts_with('-') || is_constant(name) {
        Syntax::Shell
    } else {
        Syntax::Tight
    }
}

fn is_option_with_value(name: &str, next: &str) -> bool {
    name.starts_with("--") && !next.starts_with('-')
}

/// Skips what closes a name, then an operator, then the space before the value.
fn after_operator(after_name: &str) -> Option<&str> {
    let at_operator = match after_value_key(after_name) {
        Some(rest) => rest,
        None => after_name
            .trim_start_matches(['\\', '"', '\'', ']', '`', '*'])
            .trim_start_matches(SPACES),
    };
    let rest = OPERATORS
        .iter()
        .find_map(|operator| at_operator.strip_prefix(operator))?;
    Some(rest.trim_start_matches("**").trim_start_matches(SPACES))
}

/// Kubernetes, HAR and .NET files write pairs, in JSON, YAML or XML:
/// `{"name": "API_KEY", "value": "…"}`.
fn after_value_key(after_name: &str) -> Option<&str> {
    let after_comma = after_blanks(after_name).trim_start_matches(['\\', '"', '\'', ',']);
    let next_key = after_blanks(after_comma).trim_start_matches(QUOTING);
    let rest = next_key.strip_prefix("value")?;
    Some(rest.trim_start_matches(QUOTING))
}

/// The lines below a `|` or a `>-`.
fn yaml_block(text: &str) -> Option<&str> {
    let block = text.strip_prefix(['|', '>'])?;
    let block = block.trim_start_matches(['-', '+']);
    if !block.starts_with(['\n', '\r', '\\']) {
        return None;
    }
    Some(after_blanks(block))
}

/// Skips the `str = ` of a typed declaration: `api_key: str = "…"`.
fn after_type(text: &str) -> &str {
    let length = length_while(text, |byte| byte.is_ascii_alphabetic() || byte == b'&');
    text[length..].strip_prefix(" = ").unwrap_or(text)
}

/// Skips the `",` that ends an item of a list.
fn next_list_item(text: &str) -> Option<&str> {
    text.trim_start_matches('\\')
        .strip_prefix(['"', '\''])?
        .strip_prefix(',')
}

/// Skips white space, also as JSON in a string spells it.
fn after_blanks(text: &str) -> &str {
    let mut text = text.trim_start();
    while text.starts_with('\\')
        && let Some(rest) = text.trim_start_matches('\\').strip_prefix(['n', 'r', 't'])
    {
        text = rest.trim_start();
    }
    text
}
