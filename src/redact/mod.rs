//! The only maker of publishable text.
//!
//! One multi-pattern search finds the places where a secret could be; a small check at each decides.

mod credentials;
mod named;
mod text;
mod vocabulary;

use std::borrow::Cow;
use std::ops::{Range, RangeBounds};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use memchr::memmem::Finder;
use regex::Regex;

pub use text::Text;

/// Attributes are stored as `key FIELD value RECORD`, so that their names take part in redaction.
pub const FIELD: char = '\x1f';
pub const RECORD: char = '\x1e';

/// How much trace text is published. A later level is stricter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Content {
    /// Every message, argument and result
    #[default]
    Full,
    /// The start of each
    Preview,
    /// Structure, timing, tokens and cost only
    None,
}

impl Content {
    pub fn name(self) -> &'static str {
        ["full", "preview", "none"][self as usize]
    }
}

struct Secret {
    range: Range<usize>,
    kind: &'static str,
}

/// Looks at the trigger found at this range of the text.
type Check = fn(&str, Range<usize>) -> Option<Secret>;

struct Search(AhoCorasick, Vec<Check>);

impl Search {
    fn new(lengths: impl RangeBounds<usize>, is_vectorised: bool) -> Self {
        let triggers = credentials::triggers()
            .chain(named::triggers())
            .filter(|(text, _)| lengths.contains(&text.len()));
        let (patterns, checks): (Vec<_>, _) = triggers.unzip();
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(is_vectorised);
        Self(
            builder.build(patterns).expect("the triggers are short"),
            checks,
        )
    }

    /// The vectorised search takes at most 64 patterns, and looks at as many bytes of each as the shortest has. Two
    /// such searches are four times as fast as one, except on text too short to fill a vector.
    fn for_text(text: &str) -> &'static [Self] {
        static PLAIN: LazyLock<[Search; 1]> = LazyLock::new(|| [Search::new(.., false)]);
        static VECTORISED: LazyLock<[Search; 2]> =
            LazyLock::new(|| [Search::new(4.., true), Search::new(..4, true)]);
        if text.len() < 48 {
            &*PLAIN
        } else {
            &*VECTORISED
        }
    }
}

#[derive(Default)]
pub struct Redactor {
    pub content: Content,
    /// The user's own secrets. If a pattern has a group, only the first group is hidden.
    pub patterns: Vec<Regex>,
    /// What one of these matches in full is left readable.
    pub allowed: Vec<Regex>,
}

impl Redactor {
    const LINE_CHARS: usize = 240;
    const QUOTE_CHARS: usize = 140;

    /// The text with a mark in place of each secret, and their number.
    pub fn hide<'a>(&self, text: &'a str) -> (Cow<'a, str>, usize) {
        let text = without_colours(text);
        let mut secrets = built_in_secrets(&text);
        for pattern in &self.patterns {
            let found = pattern
                .captures_iter(&text)
                .filter_map(|groups| groups.get(1).or(groups.get(0)));
            secrets.extend(found.filter(|m| !m.is_empty()).map(|m| Secret {
                range: m.range(),
                kind: "custom",
            }));
        }
        secrets.retain(|secret| {
            !self
                .allowed
                .iter()
                .any(|allowed| allowed.is_match(&text[secret.range.clone()]))
        });
        if secrets.is_empty() {
            return (text, 0);
        }
        // Of two that start together, the more telling kind names the mark.
        secrets.sort_by_key(|secret| {
            (
                secret.range.start,
                secret.kind == "secret",
                secret.kind == "api-key",
            )
        });
        let (mut hidden, mut copied, mut count) = (String::with_capacity(text.len()), 0, 0);
        for Secret { range, kind } in secrets {
            if range.start >= copied {
                hidden.extend([&text[copied..range.start], "[redacted:", kind, "]"]);
                count += 1;
            }
            copied = copied.max(range.end);
        }
        hidden.push_str(&text[copied..]);
        (Cow::Owned(hidden), count)
    }

    /// A name, id or code: redacted, then cut to one line with no control characters.
    pub fn name(&self, text: &str) -> Text {
        self.line(text, Self::LINE_CHARS)
    }

    fn line(&self, text: &str, chars: usize) -> Text {
        if text.is_empty() {
            return Text::default();
        }
        let text = self.hide(text).0;
        let text = text.trim();
        if text.len() <= chars && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Text::shared(text);
        }
        Text::shared(&one_line(text, chars))
    }

    /// A file's relative path, which is never cut.
    pub fn path(&self, path: &str) -> Text {
        Text::shared(
            &self
                .hide(path)
                .0
                .replace(|c| c != ' ' && is_unprintable(c), "\u{fffd}"),
        )
    }

    /// A name or code that could also be free text. `--content none` keeps it only as far as it is an identifier.
    pub fn word(&self, text: &str) -> Text {
        if self.content != Content::None {
            return self.name(text);
        }
        let (first, is_alone) = text
            .split_once(' ')
            .map_or((text, true), |(first, _)| (first, false));
        let is_identifier = first.len() <= 64
            && run(first, |byte| {
                byte.is_ascii_alphanumeric() || b"_-./:".contains(&byte)
            }) == first.len();
        let is_operation = is_alone
            || first.contains('_')
            || ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&first);
        if is_identifier && is_operation {
            self.name(first)
        } else {
            "(hidden)".into()
        }
    }

    /// A line of a prompt, argument or result, which `--content none` leaves out.
    pub fn quote(&self, text: &str) -> Text {
        if self.content == Content::None {
            Text::default()
        } else {
            self.line(text, Self::QUOTE_CHARS)
        }
    }
}

/// A terminal's colour codes, also as JSON spells them, can stand in the middle of a secret or between it and its name.
fn without_colours(text: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:\x1b|\\+u001[bB])\[[0-9;]*[mK]").expect("valid"));
    static SPELLED: LazyLock<Finder> = LazyLock::new(|| Finder::new("u001"));
    let may_have = memchr::memchr(0x1b, text.as_bytes())
        .or_else(|| SPELLED.find(text.as_bytes()))
        .is_some();
    if may_have {
        COLOUR.replace_all(text, "")
    } else {
        Cow::Borrowed(text)
    }
}

fn built_in_secrets(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for Search(searcher, checks) in Search::for_text(text) {
        let mut from = 0;
        while let Some(hit) = searcher.find(Input::new(text).span(from..text.len())) {
            let secret = checks[hit.pattern()](text, hit.range());
            from = secret
                .as_ref()
                .map_or(hit.start() + 1, |secret| secret.range.end.max(hit.end()));
            secrets.extend(secret);
        }
    }
    secrets
}

/// White space, terminal escapes, and the marks that reverse the direction of what follows.
fn is_unprintable(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The words of a text, with single spaces between them, up to `chars` characters.
pub fn one_line(text: &str, chars: usize) -> String {
    let mut line = String::with_capacity(text.len().min(chars + 8));
    // No character is longer than four bytes.
    for word in text.split(is_unprintable).filter(|word| !word.is_empty()) {
        line.extend([&word[..word.floor_char_boundary(4 * chars + 4)], " "]);
        if line.len() > chars + 1 && line.chars().count() > chars + 1 {
            break;
        }
    }
    shorten(line.trim_end(), chars).into_owned()
}

/// At most `chars` characters, with an ellipsis if there were more.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    match (text.len() > chars)
        .then(|| text.char_indices().nth(chars))
        .flatten()
    {
        Some((cut, _)) => Cow::Owned(format!("{}…", &text[..cut])),
        None => Cow::Borrowed(text),
    }
}

/// The length of the leading run of bytes that pass `test`.
fn run(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes()
        .position(|byte| !test(byte))
        .unwrap_or(text.len())
}

/// Whether a word can start after `before`. JSON in a string spells a line break `\n`, and a URL a space `%20`.
fn is_word_start(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// A stand-in for a secret, as in code and documentation: `$TOKEN`, `{key}`, `<your key>`, `****`.
fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.starts_with(['{', '('])
            || name
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || b"_:".contains(&byte))
    };
    let start = value
        .get(..value.len().min(10))
        .unwrap_or_default()
        .to_ascii_lowercase();
    value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with(['{', '<']) && value.ends_with(['}', '>'])
        || [
            "{{",
            "%s",
            "%(",
            "[redacted",
            "your_",
            "your-",
            "your ",
            "<your",
            "xxxx",
        ]
        .iter()
        .any(|mark| start.starts_with(mark))
        || value.ends_with("...")
        || !value.chars().any(char::is_alphanumeric)
}
