//! Programs that take a password after a short option. Long ones, such as `--password`, show by
//! their names.

use std::ops::Range;

use super::logins::login;
use super::password;
use crate::redact::randomness::is_generated;
use crate::redact::scan::{QUOTES, Secret, head, is_word_start, line_so_far, offset, take_while};
use crate::redact::strings::closing_quote;

const LONGEST_COMMAND: usize = 2000;
const MOST_WORDS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Password,
    /// With a space after it, the option asks for the password instead.
    JoinedPassword,
    /// `user:password`
    Login,
    /// `name=value`, unless it is the name of a file.
    Cookies,
}

/// Each program stands for all whose names start so. A space makes a short name long enough to
/// search for.
const OPTIONS: &[(&str, &str, Takes)] = &[
    ("curl", "-u", Takes::Login),
    ("curl", "-U", Takes::Login),
    ("curl", "--user", Takes::Login),
    ("curl", "--proxy-user", Takes::Login),
    ("curl", "-b", Takes::Cookies),
    ("mysql", "-p", Takes::JoinedPassword),
    ("mariadb", "-p", Takes::JoinedPassword),
    ("mongo", "-p", Takes::Password),
    ("redis-cli", "-a", Takes::Password),
    ("sqlcmd", "-P", Takes::Password),
    ("ldap", "-w", Takes::Password),
    ("unzip", "-P", Takes::Password),
    ("zip", "-P", Takes::Password),
    ("7z ", "-p", Takes::JoinedPassword),
    ("sshpass", "-p", Takes::Password),
    ("mosquitto", "-P", Takes::Password),
    // Of docker, podman, helm, az, oc and many more.
    ("login", "-p", Takes::Password),
];

/// After one of these, the name of a program is that of a container, or a word to look for.
#[rustfmt::skip]
const BEFORE_NAMES: &[&str] = &[
    "--name", "--hostname", "-name", "-d", "-k", "up", "grep", "--grep", "rg", "test",
];

pub fn triggers() -> Vec<&'static str> {
    let mut programs: Vec<&str> = OPTIONS.iter().map(|&(program, ..)| program).collect();
    programs.dedup();
    programs
}

/// Most of these words are in prose, and have no option after them.
pub fn program_around(text: &str, hit: Range<usize>) -> Option<Range<usize>> {
    if !is_word_start(&text[..hit.start]) {
        return None;
    }
    let hit = hit.start..hit.start + text[hit].trim_end().len();
    let rest = head(&text[hit.end..], LONGEST_COMMAND);
    let ending = take_while(rest, |byte| {
        byte.is_ascii_lowercase() || b"._".contains(&byte)
    });
    let arguments = &rest[ending.len()..];
    let has_option = arguments.contains('-') || &text[hit.clone()] == "login";
    let has_arguments = arguments.starts_with([' ', '"', '\'', '\\']);
    (has_arguments && has_option).then_some(hit.start..hit.end + ending.len())
}

pub fn find_passwords(text: &str, program: Range<usize>, secrets: &mut Vec<Secret>) {
    if is_only_named(&text[..program.start]) {
        return;
    }
    let name = &text[program.clone()];
    let words = arguments(head(&text[program.end..], LONGEST_COMMAND));
    if name == "login"
        && let Some(first) = words.first()
        && is_token(first)
    {
        secrets.extend(password(text, first));
    }
    for &(program, option, takes) in OPTIONS {
        if !name.starts_with(program.trim_end()) {
            continue;
        }
        for (index, word) in words.iter().enumerate() {
            let value = match joined_value(word, option) {
                Some("") if takes != Takes::JoinedPassword => words.get(index + 1).copied(),
                joined => joined,
            };
            if let Some(value) = value.map(unquoted)
                && let Some(secret) = secret_in(text, value, takes)
            {
                secrets.push(secret);
                // What follows the password of `sshpass` is another program, with its own `-p`.
                if takes == Takes::Password {
                    break;
                }
            }
        }
    }
}

/// Some programs take one after `login`, where others take a host.
fn is_token(word: &str) -> bool {
    word.len() >= 20 && is_generated(word) && !word.contains(['.', '/', '='])
}

/// Whether what follows this text is an argument, or a folder that has a program's name.
fn is_only_named(before: &str) -> bool {
    let before = line_so_far(before);
    let word = before
        .trim_end_matches([' ', '='])
        .rsplit([' ', '"'])
        .next();
    let is_folder = before.ends_with('/') && !before.ends_with("bin/") && !before.ends_with("./");
    is_folder || word.is_some_and(|word| BEFORE_NAMES.contains(&word))
}

/// `echo … | docker login --password-stdin`. The trigger says that a password is read.
pub fn find_piped(text: &str, hit: Range<usize>, secrets: &mut Vec<Secret>) {
    let Some((source, _)) = line_so_far(&text[..hit.start]).rsplit_once('|') else {
        return;
    };
    let Some((_, echoed)) = source.rsplit_once("echo") else {
        return;
    };
    if let [word] | ["-n", word] = arguments(echoed.trim_end())[..] {
        let is_login = text[hit].starts_with("chpas");
        let takes = if is_login {
            Takes::Login
        } else {
            Takes::Password
        };
        secrets.extend(secret_in(text, unquoted(word), takes));
    }
}

fn secret_in(text: &str, value: &str, takes: Takes) -> Option<Secret> {
    let is_port_mapping =
        value.contains(':') && value.chars().all(|c| c.is_numeric() || ":.".contains(c));
    match takes {
        Takes::Password | Takes::JoinedPassword if is_port_mapping || value.starts_with('-') => {
            None
        }
        Takes::Password | Takes::JoinedPassword => password(text, value),
        Takes::Login => login(text, value),
        Takes::Cookies => {
            let (_, content) = value.split_once('=')?;
            password(text, content).map(|_| Secret::by_place(text, value, "cookie"))
        }
    }
}

/// What follows an option in the same word. Flags may stand before a short one: `-fsSu`.
fn joined_value<'w>(word: &'w str, option: &str) -> Option<&'w str> {
    if let Some(rest) = unquoted(word).strip_prefix(option) {
        return match rest.strip_prefix('=') {
            None if option.len() > 2 && !rest.is_empty() => None,
            after_equals => Some(after_equals.unwrap_or(rest)),
        };
    }
    let flags = word
        .strip_prefix('-')?
        .strip_suffix(option.strip_prefix('-')?)?;
    let nothing = &word[word.len()..];
    flags
        .chars()
        .all(|c| c.is_ascii_alphabetic())
        .then_some(nothing)
}

fn unquoted(word: &str) -> &str {
    for quote in QUOTES {
        if let Some(inside) = word
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
        {
            return inside;
        }
    }
    word
}

/// The words up to the end of a command, with their quotes. It may go on over several lines, or be
/// a list of strings.
fn arguments(after_program: &str) -> Vec<&str> {
    let is_list = after_program.starts_with(QUOTES);
    let mut rest = after_program.trim_start_matches(QUOTES);
    let mut words = Vec::new();
    while words.len() < MOST_WORDS {
        rest = rest.trim_start_matches(|c| c == ' ' || c == '\t' || (is_list && c == ','));
        if let Some(next_line) = rest.strip_prefix("\\\n").or(rest.strip_prefix("\\\r\n")) {
            rest = next_line;
            continue;
        }
        let word = first_word(rest, is_list);
        if word.is_empty() || word.starts_with(['|', '&', ';']) {
            break;
        }
        words.push(word.trim_end_matches(';'));
        if word.ends_with(';') {
            break;
        }
        rest = &after_program[offset(after_program, word) + word.len()..];
    }
    words
}

fn first_word(text: &str, is_list: bool) -> &str {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte <= b' ' || (is_list && b",]".contains(&byte)) {
            break;
        }
        at += 1;
        if b"\"'".contains(&byte)
            && let Some(length) = closing_quote(&text[at..], byte)
        {
            at += length + 1;
        }
    }
    &text[..at]
}
