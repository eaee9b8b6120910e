//! Passwords that show by their place: in a URL, a command, a statement or a file of a known form.

mod commands;
mod kubernetes;
mod logins;

use super::placeholder::is_placeholder;
use super::scan::{Secret, rest_of_line};
use super::search::{CheckWord, Rule};

/// Where the first letter can have either case, a trigger leaves it out.
const IN_STRINGS: &[(&str, CheckWord)] = &[
    ("uth=(", logins::in_pair),
    ("cAuth(", logins::in_pair),
    ("IDENTIFIED ", logins::in_sql),
    ("identified ", logins::in_sql),
    ("d-stdin", commands::find_piped),
    ("with-t", commands::find_piped),
    ("do -S", commands::find_piped),
    ("chpas", commands::find_piped),
    ("@tcp(", logins::in_go_dsn),
    (":543", logins::in_pgpass),
    (":6432:", logins::in_pgpass),
    (":*:", logins::in_pgpass),
];

pub use kubernetes::secret_data;

pub fn triggers() -> impl Iterator<Item = (&'static str, Rule)> {
    let mut triggers = vec![("://", Rule::Anywhere(logins::in_url))];
    for &(trigger, check) in IN_STRINGS {
        let word = |_: &str, hit| Some(hit);
        triggers.push((trigger, Rule::InString { word, check }));
    }
    for trigger in commands::triggers() {
        let rule = Rule::InString {
            word: commands::program_around,
            check: commands::find_passwords,
        };
        triggers.push((trigger, rule));
    }
    triggers.into_iter()
}

/// `part` is a slice of `text`.
fn password(text: &str, part: &str) -> Option<Secret> {
    let secret = Secret::by_place(text, part, "password");
    if is_placeholder(part, rest_of_line(&text[secret.range.start..])) {
        return None;
    }
    Some(secret)
}
