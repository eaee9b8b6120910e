//! Secrets that show by their own shape: provider keys, JWTs, private keys, and credentials in URLs
//! and commands.

mod keys;
mod passwords;
mod tokens;

use super::scan::Check;

/// Where the first letter can have either case, a trigger leaves it out.
const TRIGGERS: &[(&str, Check)] = &[
    ("eyJ", tokens::jwt),
    ("PRIVATE KEY", tokens::private_key),
    ("://", passwords::in_url),
    ("earer ", tokens::bearer),
    ("EARER ", tokens::bearer),
    ("asic ", tokens::basic),
    (" -u ", passwords::in_user_option),
    ("--user ", passwords::in_user_option),
    ("uth=(", passwords::in_login_pair),
    ("cAuth(", passwords::in_login_pair),
    ("slack.com/services/", tokens::webhook),
    ("/api/webhooks/", tokens::webhook),
];

pub fn triggers() -> impl Iterator<Item = (&'static str, Check)> {
    let mut triggers: Vec<(&str, Check)> = Vec::new();
    for prefix in keys::PREFIXES {
        triggers.push((prefix.text, keys::prefixed_key));
    }
    triggers.extend(TRIGGERS);
    for command in passwords::COMMANDS {
        triggers.push((command.name, passwords::in_command));
    }
    triggers.into_iter()
}
