//! Secrets that show by their own shape: provider keys, JWTs, private keys, and credentials in URLs and commands.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::{Check, Secret, is_placeholder, is_word_start, run};

/// A key's prefix, the least number of characters that follow it, and its kind.
const PREFIXED: &[(&str, usize, &str)] = &[
    ("sk-ant-", 16, "anthropic-key"),
    ("sk-", 16, "api-key"),
    ("sk_", 20, "api-key"),
    ("rk_live_", 16, "stripe-key"),
    ("whsec_", 16, "stripe-key"),
    ("ghp_", 20, "github-token"),
    ("gho_", 20, "github-token"),
    ("ghu_", 20, "github-token"),
    ("ghs_", 20, "github-token"),
    ("ghr_", 20, "github-token"),
    ("github_pat_", 20, "github-token"),
    ("glpat-", 16, "gitlab-token"),
    ("xox", 16, "slack-token"),
    ("xapp-", 16, "slack-token"),
    ("AKIA", 16, "aws-key"),
    ("ASIA", 16, "aws-key"),
    ("AIza", 30, "google-key"),
    ("ya29.", 20, "google-token"),
    ("GOCSPX-", 20, "google-key"),
    ("hf_", 30, "huggingface-token"),
    ("gsk_", 30, "api-key"),
    ("xai-", 30, "api-key"),
    ("pplx-", 30, "api-key"),
    ("r8_", 30, "api-key"),
    ("nvapi-", 30, "api-key"),
    ("tvly-", 20, "api-key"),
    ("lsv2_", 30, "api-key"),
    ("dop_v1_", 30, "api-key"),
    ("shpat_", 30, "api-key"),
    ("hvs.", 24, "vault-token"),
    ("npm_", 36, "npm-token"),
    ("pypi-Ag", 30, "pypi-token"),
    ("SG.", 40, "sendgrid-key"),
    ("AGE-SECRET-KEY-", 30, "private-key"),
];

/// Commands with a short option for a password. `mysql -p name` asks for one, and names a database.
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("mysql", " -p"),
    ("sshpass", " -p "),
    (" login ", " -p "),
    ("redis-cli", " -a "),
];

pub fn triggers() -> impl Iterator<Item = (&'static str, Check)> {
    let shaped: [(&str, Check); 12] = [
        ("eyJ", jwt),
        ("PRIVATE KEY", private_key),
        ("://", url_password),
        ("earer ", bearer),
        ("EARER ", bearer),
        ("asic ", basic),
        (" -u ", user_option),
        ("--user ", user_option),
        ("uth=(", login_pair),
        ("cAuth(", login_pair),
        ("slack.com/services/", webhook),
        ("/api/webhooks/", webhook),
    ];
    let commands = PASSWORD_OPTIONS
        .iter()
        .map(|(command, _)| (*command, password_option as Check));
    PREFIXED
        .iter()
        .map(|(prefix, ..)| (*prefix, prefixed_key as Check))
        .chain(shaped)
        .chain(commands)
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// Ends a word of a shell command or a URL, also inside a JSON string.
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"\"'`\\<>".contains(&byte)
}

fn prefixed_key(text: &str, hit: Range<usize>) -> Option<Secret> {
    let &(prefix, least, kind) = PREFIXED
        .iter()
        .find(|(prefix, ..)| *prefix == &text[hit.clone()])?;
    if !is_word_start(&text[..hit.start]) {
        return None;
    }
    let rest = &text[hit.end..];
    let tail = &rest[..run(rest, |byte| {
        is_key_byte(byte) || byte == b'.' && prefix.ends_with('.')
    })];
    // Words joined by dashes or underscores are a name in code, such as `sk-learn-compatible-estimator`.
    let is_random = |piece: &str| {
        let has = |test: fn(&u8) -> bool| piece.as_bytes().iter().any(test);
        piece.len() >= 16
            || piece.len() >= 6 && has(u8::is_ascii_digit)
            || piece.len() >= 4 && has(u8::is_ascii_uppercase)
    };
    let is_key = tail.len() >= least && (tail.len() > 200 || tail.split(['-', '_']).any(is_random));
    let is_whole_aws_key = || {
        run(tail, |byte| {
            byte.is_ascii_uppercase() || byte.is_ascii_digit()
        }) >= least
    };
    (is_key && (kind != "aws-key" || is_whole_aws_key())).then(|| Secret {
        range: hit.start..hit.end + tail.len(),
        kind,
    })
}

fn jwt(text: &str, hit: Range<usize>) -> Option<Secret> {
    let before = &text[..hit.start];
    if !is_word_start(before) || before.ends_with(['-', '_', '.']) {
        return None;
    }
    let rest = &text[hit.start..];
    let token = rest[..run(rest, |byte| is_key_byte(byte) || byte == b'.')].trim_end_matches('.');
    let is_jwt = token
        .split_once('.')
        .is_some_and(|(header, rest)| header.len() >= 10 && rest.len() >= 10);
    is_jwt.then(|| Secret {
        range: hit.start..hit.start + token.len(),
        kind: "jwt",
    })
}

/// From a PEM header to its footer. A key that was cut short has no footer, and ends with its base64.
fn private_key(text: &str, hit: Range<usize>) -> Option<Secret> {
    const LONGEST: usize = 16_384;
    let body = text[hit.end..]
        .trim_start_matches(" BLOCK")
        .strip_prefix("-----")?;
    let before = &text.as_bytes()[hit.start.saturating_sub(24)..hit.start];
    memchr::memmem::find(before, b"BEGIN ")?;
    let opening = &body.as_bytes()[..body.len().min(300)];
    opening
        .split(|&byte| !is_base64_byte(byte))
        .find(|line| line.len() >= 24)?;
    let footer = memchr::memmem::find(&body.as_bytes()[..body.len().min(LONGEST)], b"-----END");
    // Line numbers and diff marks may stand between the lines.
    let cut = || {
        body.find(|c: char| {
            !(c.is_ascii() && is_base64_byte(c as u8) || c.is_whitespace() || "\\-:,|→".contains(c))
        })
    };
    let start = text.len() - body.len();
    Some(Secret {
        range: start..start + footer.or_else(cut).unwrap_or(body.len()),
        kind: "private-key",
    })
}

/// `scheme://user:password@host`, or a token in the user's place.
fn url_password(text: &str, hit: Range<usize>) -> Option<Secret> {
    let rest = &text[hit.end..text.floor_char_boundary(hit.end + 512)];
    let word = &rest[..run(rest, |byte| is_in_word(byte) || !byte.is_ascii())];
    let user = run(word, |byte| !b":/?#".contains(&byte));
    let (start, end) = match word[user..].strip_prefix(':') {
        Some(after) => {
            let digits = run(after, |byte| byte.is_ascii_digit());
            let is_port = digits > 0 && after[digits..].starts_with(['/', '?', '#', ',', ')']);
            let first_at = after.find('@').filter(|_| !is_port)?;
            let authority = first_at + run(&after[first_at..], |byte| !b"/?,".contains(&byte));
            (user + 1, user + 1 + after[..authority].rfind('@')?)
        }
        None => (0, word[..user].find('@').filter(|&length| length >= 20)?),
    };
    (!is_placeholder(&word[start..end])).then(|| Secret {
        range: hit.end + start..hit.end + end,
        kind: "password",
    })
}

fn bearer(text: &str, hit: Range<usize>) -> Option<Secret> {
    text[..hit.start].strip_suffix(['B', 'b'])?;
    let rest = &text[hit.end..];
    let token = rest[..run(rest, |byte| {
        is_base64_byte(byte) || b"._~-|:".contains(&byte)
    })]
        .trim_end_matches(['.', ':']);
    let has_digit = token.bytes().any(|byte| byte.is_ascii_digit());
    let is_token = (token.len() >= 20 || token.len() >= 8 && has_digit) && !is_placeholder(token);
    is_token.then(|| Secret {
        range: hit.end..hit.end + token.len(),
        kind: "bearer-token",
    })
}

fn basic(text: &str, hit: Range<usize>) -> Option<Secret> {
    text[..hit.start].strip_suffix(['B', 'b'])?;
    let encoded = &text[hit.end..][..run(&text[hit.end..], is_base64_byte)];
    let decoded = String::from_utf8(
        BASE64_STANDARD_NO_PAD
            .decode(encoded.trim_end_matches('='))
            .ok()?,
    )
    .ok()?;
    let is_login = decoded.len() >= 5 && decoded.contains(':');
    is_login.then(|| Secret {
        range: hit.end..hit.end + encoded.len(),
        kind: "basic-credentials",
    })
}

/// `curl -u user:password`. Docker's `-u 1000:1000` is no secret.
fn user_option(text: &str, hit: Range<usize>) -> Option<Secret> {
    let rest = text[hit.end..].trim_start_matches(['\\', '"', '\'']);
    let (user, password) = rest[..run(rest, is_in_word)].split_once(':')?;
    let start = text.len() - rest.len() + user.len() + 1;
    let is_other = user.starts_with(['+', '$']) || password.starts_with("//") || password == user;
    let is_password = !is_other && !is_placeholder(password) && password.parse::<u16>().is_err();
    is_password.then(|| Secret {
        range: start..start + password.len(),
        kind: "password",
    })
}

/// Python's `auth=("user", "password")` and `HTTPBasicAuth("user", "password")`.
fn login_pair(text: &str, hit: Range<usize>) -> Option<Secret> {
    let (_, second) = text[hit.end..text.floor_char_boundary(hit.end + 200)]
        .split(')')
        .next()?
        .split_once(',')?;
    let password = second
        .trim_start_matches([' ', '\\'])
        .strip_prefix(['"', '\''])?;
    password_at(text, password.as_ptr().addr() - text.as_ptr().addr())
}

/// The word that starts here, unless it is a placeholder.
fn password_at(text: &str, start: usize) -> Option<Secret> {
    let range = start..start + run(&text[start..], is_in_word);
    (!is_placeholder(&text[range.clone()])).then_some(Secret {
        range,
        kind: "password",
    })
}

fn password_option(text: &str, hit: Range<usize>) -> Option<Secret> {
    let (_, option) = PASSWORD_OPTIONS
        .iter()
        .find(|(command, _)| *command == &text[hit.clone()])?;
    let line = text[hit.end - 1..text.floor_char_boundary(hit.end + 200)]
        .split(['\n', '\\', '|', ';'])
        .next()?;
    let rest = text[hit.end - 1 + line.find(option)? + option.len()..]
        .trim_start_matches(['\\', '"', '\'']);
    password_at(text, text.len() - rest.len())
}

fn webhook(text: &str, hit: Range<usize>) -> Option<Secret> {
    let path = &text[hit.end..][..run(&text[hit.end..], |byte| is_key_byte(byte) || byte == b'/')];
    let is_secret = path.len() > 200
        || path.contains('/') && path.rsplit('/').next().is_some_and(|last| last.len() >= 20);
    is_secret.then(|| Secret {
        range: hit.end..hit.end + path.len(),
        kind: "webhook",
    })
}
