//! Where a value without quotes ends, and whether it is a value at all.
//!
//! Agents read and write far more code than credentials, so what follows a secret's name is mostly
//! a variable, a call, a type or the rest of a sentence.

use super::assignment::{Assignment, is_generated};
use crate::redact::scan::length_while;
use crate::redact::vocabulary::{Name, Syntax, classify, has_same_words};

/// A longer value is hidden whatever it looks like.
const LONGEST_CODE: usize = 200;
const LONGEST_PASSPHRASE: usize = 200;
/// Chinese and Japanese prose has no space to end a value with.
const FIRST_CJK: char = '\u{2e80}';

/// The length of the assignment's value, unless it reads as code or prose.
pub fn length(assignment: &Assignment, name: Name) -> Option<usize> {
    if name == Name::Password
        && assignment.syntax == Syntax::Loose
        && let Some(phrase) = passphrase(assignment.rest)
    {
        return Some(phrase.len());
    }

    let unquoted = Unquoted::read(assignment, name);
    if unquoted.value.len() <= LONGEST_CODE && unquoted.is_code_or_prose() {
        return None;
    }
    Some(unquoted.value.len())
}

/// Several words, of which an early one looks generated: `password: correct horse b4tt3ry9`.
fn passphrase(text: &str) -> Option<&str> {
    let nearby = &text[..text.floor_char_boundary(LONGEST_PASSPHRASE)];
    let length = length_while(nearby, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let phrase = &text[..length];
    let mut next_words = phrase.split(' ').skip(1).take(4);
    if !next_words.any(is_generated) {
        return None;
    }
    Some(phrase.trim_end())
}

/// The characters that end a value, besides quotes and the end of the line.
fn separators(name: Name, syntax: Syntax) -> &'static str {
    let is_header = matches!(name, Name::Authorization | Name::Cookie);
    match syntax {
        Syntax::Parameter => " &;<",
        _ if is_header => "",
        Syntax::Shell | Syntax::Beside => " ",
        Syntax::Attribute | Syntax::Tight | Syntax::Loose => " ,;)}<",
    }
}

struct Unquoted<'a> {
    assignment: &'a Assignment<'a>,
    name: Name,
    value: &'a str,
    /// From the end of the value to the end of the text.
    after: &'a str,
}

impl<'a> Unquoted<'a> {
    fn read(assignment: &'a Assignment<'a>, name: Name) -> Self {
        let rest = assignment.rest;
        let separators = separators(name, assignment.syntax);
        let end = rest.find(|c: char| {
            c.is_control() || c >= FIRST_CJK || "\"'`\\".contains(c) || separators.contains(c)
        });
        let value = rest[..end.unwrap_or(rest.len())].trim_end_matches([',', ';', ')', ' ']);
        Self {
            assignment,
            name,
            value,
            after: &rest[value.len()..],
        }
    }

    fn is_code_or_prose(&self) -> bool {
        match self.assignment.syntax {
            Syntax::Parameter | Syntax::Attribute => false,
            Syntax::Beside => self.is_call(),
            Syntax::Shell => self.is_method_call() || self.reads_environment(),
            Syntax::Tight => self.is_call_or_variable(),
            Syntax::Loose => {
                self.is_call_or_variable()
                    || self.is_typed()
                    || self.starts_sentence()
                    || self.is_number_or_field()
            }
        }
    }

    /// The path that the value starts with: the `os.getenv` of `os.getenv("KEY")`.
    fn path(&self) -> &str {
        let length = length_while(self.value, |byte| {
            byte.is_ascii_alphanumeric() || b"_.:?&".contains(&byte)
        });
        &self.value[..length]
    }

    /// Whether the whole value could be a variable, or a path to one.
    fn is_identifier(&self) -> bool {
        self.value
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b"_.?&!:".contains(&byte))
    }

    fn is_call_or_variable(&self) -> bool {
        if self.is_identifier() {
            self.is_variable()
        } else {
            self.is_call()
        }
    }

    /// `next_token()`, and the like of `keys[0]`, `Option<String>` and `env!(…)`.
    fn is_call(&self) -> bool {
        let path = self.path();
        let digits = path.bytes().filter(u8::is_ascii_digit).count();
        let is_random = digits >= 3 && !path.contains('.');
        if is_random || path.len() >= 60 {
            return false;
        }

        match self.assignment.rest[path.len()..].chars().next() {
            Some('(' | '[' | '{' | '<') => true,
            // `hunter2!` is no macro.
            Some('!') => digits == 0,
            _ => false,
        }
    }

    /// `API_KEY=os.getenv(…)`
    fn is_method_call(&self) -> bool {
        self.is_call() && self.path().contains('.')
    }

    /// `API_KEY=process.env.API_KEY`
    fn reads_environment(&self) -> bool {
        self.is_identifier() && self.value.contains("env.")
    }

    /// Tells the identifier in `password=new_password` from the one in `password=swordfish`.
    fn is_variable(&self) -> bool {
        let value = self.value;
        let is_path = value.contains(['.', ':']);
        let is_in_code = self.after.starts_with([',', ';', ')', '}', '<']);
        if value.len() < 6 || is_path || is_in_code {
            return true;
        }

        let names_a_secret = value.len() < 20 && classify(value, self.assignment.syntax).is_some();
        names_a_secret || has_same_words(value, self.assignment.name)
    }

    /// `key: Key32 = …`, `key = raw as u64`, `key: *const u8`
    fn is_typed(&self) -> bool {
        self.after.starts_with(" = ")
            || self.after.starts_with(" as ")
            || self.value.starts_with("*const")
            || self.value.starts_with("*mut")
    }

    /// `Password: something that you know`. A comment after the value is no sentence.
    fn starts_sentence(&self) -> bool {
        self.is_identifier()
            && self.after.starts_with(' ')
            && !self.after.trim_start().starts_with('#')
    }

    /// `KEY = 0x8000;` or `key: self.v2.key,`. In a cookie, a `;` is no sign of code.
    fn is_number_or_field(&self) -> bool {
        let is_in_code = self.after.starts_with([';', ',', ')']) && self.name != Name::Cookie;
        let is_field = self.value.contains('.') && self.value.len() < 30;
        is_in_code && (is_field || is_number(self.value))
    }
}

/// `4096`, `0x1000` or `4096u32`.
fn is_number(value: &str) -> bool {
    let is_hexadecimal = value.starts_with("0x") && value.len() <= 18;
    value.starts_with(char::is_numeric)
        && (is_hexadecimal || value.ends_with("32") || value.parse::<u32>().is_ok())
}
