//! Passwords that show by their place: in a URL, a command or a call.

use std::ops::Range;

use crate::redact::scan::{Secret, is_placeholder, length_while};

/// Quotes, with the backslashes that JSON in a string puts before them.
const QUOTING: [char; 3] = ['\\', '"', '\''];
const LONGEST_URL: usize = 512;
const LONGEST_ARGUMENTS: usize = 200;

/// A command with a short option for a password.
pub struct Command {
    pub name: &'static str,
    option: &'static str,
}

pub const COMMANDS: &[Command] = &[
    // With a space, `mysql -p name` asks for the password, and names a database.
    Command {
        name: "mysql",
        option: " -p",
    },
    Command {
        name: "sshpass",
        option: " -p ",
    },
    Command {
        name: " login ",
        option: " -p ",
    },
    Command {
        name: "redis-cli",
        option: " -a ",
    },
];

/// `scheme://user:password@host`, or a token in the user's place.
pub fn in_url(text: &str, hit: Range<usize>) -> Option<Secret> {
    let nearby = &text[hit.end..text.floor_char_boundary(hit.end + LONGEST_URL)];
    let url_length = length_while(nearby, |byte| is_in_word(byte) || !byte.is_ascii());
    let url = &nearby[..url_length];
    let user_length = length_while(url, |byte| !b":/?#".contains(&byte));
    let (user, after_user) = url.split_at(user_length);

    if let Some(after_colon) = after_user.strip_prefix(':') {
        let start = hit.end + user.len() + 1;
        let length = url_password_length(after_colon)?;
        return password(text, start..start + length);
    }

    let (token, _host) = user.split_once('@')?;
    if token.len() < 20 {
        return None;
    }
    password(text, hit.end..hit.end + token.len())
}

/// People leave a password's own `/` and `@` unescaped, so it runs to the last `@` before the host.
fn url_password_length(after_colon: &str) -> Option<usize> {
    let digits = length_while(after_colon, |byte| byte.is_ascii_digit());
    let is_port = digits > 0 && after_colon[digits..].starts_with(['/', '?', '#', ',', ')']);
    if is_port {
        return None;
    }

    let first_at = after_colon.find('@')?;
    let to_host_end = length_while(&after_colon[first_at..], |byte| !b"/?,".contains(&byte));
    after_colon[..first_at + to_host_end].rfind('@')
}

/// `curl -u user:password`
pub fn in_user_option(text: &str, hit: Range<usize>) -> Option<Secret> {
    let rest = text[hit.end..].trim_start_matches(QUOTING);
    let length = length_while(rest, is_in_word);
    let (user, word) = rest[..length].split_once(':')?;

    // `date -u +%H:%M`, `docker run -u $UID:$GID`, `-u 1000:1000`, `-u node:node`, `-u https://…`.
    let is_other_option = user.starts_with(['+', '$'])
        || word.parse::<u16>().is_ok()
        || word == user
        || word.starts_with("//");
    if is_other_option {
        return None;
    }

    let start = text.len() - rest.len() + user.len() + 1;
    password(text, start..start + word.len())
}

/// Python's `auth=("user", "password")` and `HTTPBasicAuth("user", "password")`.
pub fn in_login_pair(text: &str, hit: Range<usize>) -> Option<Secret> {
    let nearby = &text[hit.end..text.floor_char_boundary(hit.end + LONGEST_ARGUMENTS)];
    let arguments = nearby.split(')').next()?;
    let (_user, second) = arguments.split_once(',')?;
    let second = second.trim_start_matches([' ', '\\']);
    let inside_quotes = second.strip_prefix(['"', '\''])?;
    password_word(text, hit.end + arguments.len() - inside_quotes.len())
}

/// The password option of one of the [`COMMANDS`].
pub fn in_command(text: &str, hit: Range<usize>) -> Option<Secret> {
    let found = &text[hit.clone()];
    let command = COMMANDS.iter().find(|command| command.name == found)?;

    // The space that ends ` login ` may be the one that starts its option.
    let start = hit.end - 1;
    let nearby = &text[start..text.floor_char_boundary(hit.end + LONGEST_ARGUMENTS)];
    let arguments = nearby.split(['\n', '\\', '|', ';']).next()?;
    let option_end = start + arguments.find(command.option)? + command.option.len();
    let rest = text[option_end..].trim_start_matches(QUOTING);
    password_word(text, text.len() - rest.len())
}

/// Whether a word of a shell command or a URL goes on, also inside a JSON string.
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"\"'`\\<>".contains(&byte)
}

fn password_word(text: &str, start: usize) -> Option<Secret> {
    let length = length_while(&text[start..], is_in_word);
    password(text, start..start + length)
}

fn password(text: &str, range: Range<usize>) -> Option<Secret> {
    if is_placeholder(&text[range.clone()]) {
        return None;
    }
    Some(Secret {
        range,
        kind: "password",
    })
}
