//! A user and a password side by side.

use std::ops::Range;

use super::password;
use crate::redact::gutter::Line;
use crate::redact::randomness::is_generated;
use crate::redact::scan::{
    MARK_OPENING, QUOTES, Secret, head, line_so_far, offset, rest_of_line, take_while,
};
use crate::redact::strings::closing_quote;

const LONGEST_URL: usize = 512;

/// `user:password`. A service that takes a token wants it as the user, with a stand-in or nothing
/// after it.
pub fn login(text: &str, login: &str) -> Option<Secret> {
    if login.starts_with(MARK_OPENING) {
        return None;
    }
    let (user, word) = login.split_once(':').unwrap_or((login, ""));
    let is_stand_in = word.len() <= 1 || ["x-oauth-basic", "api_token"].contains(&word);
    if !is_stand_in {
        return password(text, word);
    }
    if user.len() >= 16 && is_generated(user) && !user.contains('@') {
        return password(text, user);
    }
    None
}

/// `scheme://user:password@host`. People leave a password's own `/` and `@` unescaped, so it runs
/// to the last `@` before the host.
pub fn in_url(text: &str, hit: Range<usize>) -> Option<Secret> {
    let is_in_url = |byte: u8| byte > b' ' && !b"\"`\\".contains(&byte);
    let url = take_while(head(&text[hit.end..], LONGEST_URL), is_in_url);
    let first_at = url.find('@')?;

    let user = take_while(url, |byte| !b":/?#'".contains(&byte));
    if first_at < user.len() && !url[user.len()..].starts_with(':') {
        return login(text, &url[..first_at]);
    }
    let after_colon = url[user.len()..].strip_prefix(':')?;
    let digits = take_while(after_colon, |byte| byte.is_ascii_digit());
    let after_digits = &after_colon[digits.len()..];
    let is_port = !digits.is_empty()
        && (after_digits.is_empty() || after_digits.starts_with(['/', '?', '#', ',', ')', '\'']));
    if is_port {
        return None;
    }

    let at = after_colon.find('@')?;
    let host = take_while(&after_colon[at..], |byte| !b"/',".contains(&byte));
    let last_at = offset(url, host) + host.rfind('@')?;
    login(text, &url[..last_at])
}

/// `user:password@tcp(host)/database`
pub fn in_go_dsn(text: &str, hit: Range<usize>, secrets: &mut Vec<Secret>) {
    let word = line_so_far(&text[..hit.start]).rsplit([' ', '\t']).next();
    secrets.extend(word.and_then(|word| login(text, word.split("://").last()?)));
}

/// Python's `auth=("user", "password")` and `HTTPBasicAuth("user", "password")`.
pub fn in_pair(text: &str, hit: Range<usize>, secrets: &mut Vec<Secret>) {
    if let Some((user, rest)) = rest_of_line(&text[hit.end..]).split_once(',')
        && !user.contains(')')
    {
        secrets.extend(quoted_password(text, rest));
    }
}

/// `IDENTIFIED BY 'password'`, perhaps `WITH` a method between the two.
pub fn in_sql(text: &str, hit: Range<usize>, secrets: &mut Vec<Secret>) {
    let mut words = rest_of_line(&text[hit.end..]).split(' ').take(3);
    if let Some(by) = words.find(|word| word.eq_ignore_ascii_case("by")) {
        let rest = rest_of_line(&text[offset(text, by) + by.len()..]);
        let start = line_so_far(&text[..hit.start]);
        let is_statement = by == "BY"
            || start.contains('@')
            || start.contains("create ")
            || start.contains("alter ");
        if is_statement {
            secrets.extend(quoted_password(text, rest));
        }
    }
}

fn quoted_password(text: &str, rest: &str) -> Option<Secret> {
    let rest = rest.trim_start();
    let inside = rest.strip_prefix(QUOTES)?;
    password(text, &inside[..closing_quote(inside, rest.as_bytes()[0])?])
}

/// A line of `.pgpass`: `host:port:database:user:password`.
pub fn in_pgpass(text: &str, hit: Range<usize>, secrets: &mut Vec<Secret>) {
    let start = line_so_far(&text[..hit.start]);

    let fields: Vec<&str> = rest_of_line(&text[hit.start + 1..])
        .splitn(4, ':')
        .collect();
    let [port, database, user, word] = fields[..] else {
        return;
    };

    let is_name = |field: &str| {
        !field.is_empty()
            && field
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.@*".contains(c))
    };
    let is_port = port == "*" || (port.len() == 4 && port.parse::<u16>().is_ok());
    let starts_line = !Line::of(start).content.contains(' ');
    let word = word.trim_end();
    if starts_line && is_port && is_name(database) && is_name(user) && !word.contains(' ') {
        secrets.extend(password(text, word));
    }
}
