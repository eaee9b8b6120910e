//! Whether a value without quotes is plainly code.
//!
//! Agents read and write far more code than credentials, so what follows a secret's name is mostly
//! a variable, a call or a type. But a random password has brackets and dots too. So code has to
//! start with a path of real words, and to go on as only code does.

use super::vocabulary::{Name, is_constant, repeats, speaks_of_secrets};
use crate::redact::randomness::{has_number, is_jumbled, syllables};
use crate::redact::scan::{QUOTES, is_one_of, take_while};
use crate::redact::strings::closing_quote;

/// Words that start an expression.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "await", "new", "lambda", "function", "func", "async", "yield", "not", "typeof", "const", "mut",
    "if", "match", "unsafe", "impl", "dyn",
];
/// What a path starts with, if it leads to a setting or a field.
#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "self", "this", "cls", "os", "process", "env", "config", "settings", "options", "opts", "args",
    "params", "props", "req", "request", "var", "secrets",
];
/// How slices, functions, minified constants and the references of YAML start.
#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    "&[u8", "&[[", "&'", "()=>", "!0,", "!1,", "null,", "null;", "!Ref ", "!Sub ", "!GetAtt ",
    "!secret ", "!vault ",
];
const GENERICS: &[&str] = &["Option", "Optional", "Vec", "Box", "Cow", "List", "Array"];
/// What follows a variable or a type after a space.
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "=", "==", "===", "!=", "=>", "|", "||", "&", "&&", "??", "?", "+", "*", "%", "{", "}",
];
const WORD_OPERATORS: &[&str] = &[" or ", " and ", " if ", " as "];
/// What stands before a variable that is given a value.
const DECLARATIONS: &[&str] = &["let ", "const ", "var ", "val ", ", "];

/// `line` goes on from the start of the value.
pub fn is_code(line: &str, name: &Name) -> bool {
    let expression = line.trim_start_matches(['&', '*', '!', '(', '[', '$', '@']);
    let path = path(expression);
    let word = take_while(line, |byte| byte != b' ');
    let is_plain_call = expression[path.len()..].starts_with('(') && path.contains(['.', '_']);
    let has_opening = OPENINGS.iter().any(|opening| line.starts_with(opening));
    if has_opening || is_number_in_statement(word, name) {
        return true;
    }
    let is_plain_call = is_plain_call || is_one_of(path, GENERICS);
    if !is_made_of_words(path) || (is_jumbled(word) && !is_plain_call) {
        return false;
    }

    let rest = expression[path.len()..].trim_start_matches(['!', '?']);
    if rest.starts_with(['(', '[', '<', '{']) {
        return closes_as_code_does(rest) && !is_word_with_number(path, rest);
    }
    if has_number(path) {
        return false;
    }
    if path.contains(char::is_numeric) && !path.contains(['.', ':', '>', '_']) {
        return false;
    }
    is_variable(path, rest, name)
}

/// `Summer(2024)`, which is no `String(128)`.
fn is_word_with_number(path: &str, rest: &str) -> bool {
    let number = take_while(&rest[1..], |byte| byte.is_ascii_digit());
    number.len() >= 4 && !path.contains(['.', '_', ':']) && rest.len() == number.len() + 2
}

/// `277,` or `0x8000;`
fn is_number_in_statement(word: &str, name: &Name) -> bool {
    let Some(number) = word.strip_suffix([',', ';']) else {
        return false;
    };
    match number.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).is_ok(),
        None if name.is_constant() => !name.is_in_shell() && number.parse::<u32>().is_ok(),
        None => number.parse::<u16>().is_ok(),
    }
}

/// Names with `.`, `::`, `->` or `?.` between them.
fn path(text: &str) -> &str {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let next = [".", "::", "->", "?."]
            .iter()
            .find_map(|sign| rest.strip_prefix(sign));
        match next {
            Some(next) if next.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                rest = next;
            }
            _ => return &text[..text.len() - rest.len()],
        }
    }
}

fn is_made_of_words(path: &str) -> bool {
    let count = syllables(path).count();
    let length: usize = syllables(path).map(str::len).sum();
    let starts_as_name = path.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    starts_as_name && (count == 1 || length * 10 >= count * 25)
}

/// Whether the brackets that the text starts with close, or stay open for the next line, with no
/// sign between them that code would not have.
fn closes_as_code_does(text: &str) -> bool {
    let bytes = text.as_bytes();
    let mut closings = Vec::new();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'(' => closings.push(b')'),
            b'[' => closings.push(b']'),
            b'{' => closings.push(b'}'),
            b'<' if at == 1 || closings.last() == Some(&b'>') => closings.push(b'>'),
            b'"' | b'\'' | b'`' => {
                at += closing_quote(&text[at..], byte).map_or(0, |length| length + 1);
            }
            b' ' => return true,
            b'#' | b'%' | b'^' | b'~' => return false,
            b')' | b']' | b'}' | b'>' if closings.last() == Some(&byte) => {
                closings.pop();
                if closings.is_empty() {
                    return text[at..]
                        .chars()
                        .next()
                        .is_none_or(|c| " .,;:?!()[]{}".contains(c));
                }
            }
            b')' | b']' | b'}' => return false,
            _ => {}
        }
    }
    text.ends_with(['(', '[', '{', ',']) || text.contains(QUOTES)
}

/// Tells the `new_password` of `password=new_password` from a `swordfish`. `rest` follows the path.
fn is_variable(path: &str, rest: &str, name: &Name) -> bool {
    if !rest.is_empty() && !rest.starts_with([' ', '\t', ',', ';', ':', ')', '}', ']']) {
        return false;
    }
    let is_input = path.ends_with(".value") || path.ends_with(".Value");
    if repeats(path, name.spelled) || starts_with_holder(path) || is_input {
        return true;
    }
    let is_dotted = path.contains(['.', ':', '>']);
    if name.is_in_shell() {
        return rest.starts_with([',', ')']) && (is_dotted || speaks_of_secrets(path));
    }
    let is_lone_word = path.len() >= 8 && path.chars().all(char::is_lowercase);
    if is_lone_word && !speaks_of_secrets(path) && rest.starts_with([',', ')', '}']) {
        return false;
    }
    if is_followed_by_code(path, rest) || is_type(path) || starts_with_holder(name.spelled) {
        return true;
    }
    if is_in_statement(name) {
        let is_field = path.starts_with(char::is_lowercase) && path.split('.').count() == 2;
        let is_declared = DECLARATIONS.iter().any(|word| name.before.ends_with(word));
        let has_condition = WORD_OPERATORS.iter().any(|word| rest.starts_with(word));
        let is_capitalised = path.starts_with(char::is_uppercase) && !is_constant(path);
        let is_named_so = speaks_of_secrets(path) && (is_dotted || !is_capitalised);
        return is_field || is_declared || has_condition || is_named_so;
    }
    speaks_of_secrets(path) && (is_dotted || is_constant(path) || rest.starts_with(','))
}

fn starts_with_holder(path: &str) -> bool {
    let holder = path.split_once(['.', ':', '-', '?']);
    holder.is_some_and(|(first, _)| is_one_of(first, HOLDERS))
}

/// By an operator, or by what ends an argument or a statement.
fn is_followed_by_code(path: &str, rest: &str) -> bool {
    if let Some(after_space) = rest.strip_prefix(' ') {
        let next_word = take_while(after_space, |byte| byte != b' ');
        return KEYWORDS.contains(&path) || OPERATORS.contains(&next_word);
    }
    let after_signs = rest.trim_start_matches([',', ';', ':', ')', '}', ']']);
    after_signs.len() < rest.len() && !after_signs.starts_with(|c| c != ' ')
}

fn is_type(path: &str) -> bool {
    path.contains("::")
        || ["Str", "String", "Bytes", "Buffer", "Error", "Exception"]
            .iter()
            .any(|ending| path.ends_with(ending))
}

/// `name = …`, as in code and in INI files.
fn is_in_statement(name: &Name) -> bool {
    name.after.starts_with(" =") || name.after.starts_with(" :=")
}
