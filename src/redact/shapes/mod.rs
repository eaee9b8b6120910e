//! Secrets that show by their own shape: vendors' keys, JWTs, private keys and HTTP credentials.

mod keys;
mod private_keys;
mod tokens;
mod vendors;

pub use keys::keys;

use super::scan::Check;
use super::search::Rule;

/// Where the first letter can have either case, a trigger leaves it out.
const TRIGGERS: &[(&str, Check)] = &[
    ("PRIVATE KEY", private_keys::in_pem),
    ("earer ", tokens::bearer),
    ("EARER ", tokens::bearer),
    ("asic ", tokens::basic),
    (":AA", tokens::telegram_bot),
    ("hooks.slack.com/", tokens::webhook),
    ("/api/webhooks/", tokens::webhook),
    ("/webhookb2/", tokens::webhook),
];

pub fn triggers() -> impl Iterator<Item = (&'static str, Rule)> {
    TRIGGERS
        .iter()
        .map(|&(trigger, check)| (trigger, Rule::Anywhere(check)))
}

fn is_key_byte(byte: u8) -> bool {
    // With no branch, the compiler tests many bytes in one instruction.
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_digit = byte.wrapping_sub(b'0') < 10;
    is_letter | is_digit | (byte == b'_') | (byte == b'-')
}

fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}
