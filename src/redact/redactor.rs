//! Hides secrets, and makes the [`Text`] and [`Id`] that later stages accept.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::Regex;

use super::id::Id;
use super::line::{is_plain, is_unprintable, one_line};
use super::scan::{MARK_OPENING, Secret};
use super::search::built_in_secrets;
use super::text::Text;

const NAME_CHARS: usize = 240;
const QUOTE_CHARS: usize = 140;
const CUSTOM_MARK: &str = "[redacted:custom]";

#[derive(Default)]
pub struct Redactor {
    /// The user's own secrets. If a pattern has a group, only the first group is hidden.
    pub patterns: Vec<Regex>,
    /// What one of these matches in full is left readable.
    pub allowed: Vec<Regex>,
}

/// A text with a mark in place of each secret.
pub struct Hidden<'a> {
    pub text: Cow<'a, str>,
    pub secrets: usize,
}

impl Redactor {
    pub fn hide<'a>(&self, text: &'a str) -> Hidden<'a> {
        let text = without_colours(text);
        let mut secrets = built_in_secrets(&text);
        for pattern in &self.patterns {
            add_matches(pattern, &text, &mut secrets);
        }
        secrets.retain(|secret| !self.is_allowed(&text[secret.range.clone()]));
        if secrets.is_empty() {
            return Hidden { text, secrets: 0 };
        }
        with_marks(&text, secrets)
    }

    /// The text without its credentials, whatever the config says. A prompt is identified by a
    /// hash of this: the user's patterns may hide just what tells two prompts apart, while the
    /// hash of a password would let a reader test guesses.
    pub fn without_credentials(text: &str) -> Cow<'_, str> {
        Self::default().hide(text).text
    }

    /// Whether one of the user's patterns has hidden something in this redacted text.
    pub fn has_custom_mark(text: &str) -> bool {
        text.contains(CUSTOM_MARK)
    }

    fn is_allowed(&self, secret: &str) -> bool {
        self.allowed.iter().any(|allowed| allowed.is_match(secret))
    }

    /// A name or code: redacted, then cut to one line with no control characters.
    pub fn name(&self, text: &str) -> Text {
        self.line(text, NAME_CHARS)
    }

    /// The start of a prompt, argument or result, as one line.
    pub fn quote(&self, text: &str) -> Text {
        self.line(text, QUOTE_CHARS)
    }

    fn line(&self, text: &str, chars: usize) -> Text {
        if text.is_empty() {
            return Text::default();
        }
        let hidden = self.hide(text);
        let text = hidden.text.trim();
        if text.len() <= chars && is_plain(text) {
            return Text::shared(text);
        }
        Text::shared(&one_line(text, chars))
    }

    /// An id from a log, or from an archive that has redacted it before.
    pub fn id(&self, id: &str) -> Id {
        let id = id.trim();
        if let Some((shown, key)) = Id::split(id) {
            return Id::with_key(&self.name(shown), key);
        }
        if is_plain(id) {
            return Id::new(id, self.name(id));
        }
        Id::new(&one_line(id, id.len()), self.name(id))
    }

    /// The same, for an id that is empty where the log has none.
    pub fn optional_id(&self, id: &str) -> Option<Id> {
        if id.trim().is_empty() {
            return None;
        }
        Some(self.id(id))
    }

    /// A file's relative path, which is never cut. Folders decide which files belong together, so
    /// a name in which something is hidden keeps its identity as an [`Id`] does.
    pub fn path(&self, path: &str) -> Text {
        let path = path.replace(|c| c != ' ' && is_unprintable(c), "\u{fffd}");
        let hidden = self.hide(&path).text;
        if hidden == path {
            return Text::shared(&path);
        }
        let hides_a_slash = hidden.split('/').count() != path.split('/').count();
        if hides_a_slash {
            return Text::shared(&self.file_name(&path, &hidden));
        }
        let names: Vec<String> = std::iter::zip(path.split('/'), hidden.split('/'))
            .map(|(name, hidden)| self.file_name(name, hidden))
            .collect();
        Text::shared(&names.join("/"))
    }

    /// The key goes before the file's ending, where a results file that names the stem finds it.
    fn file_name(&self, name: &str, hidden: &str) -> String {
        if name == hidden {
            return name.to_owned();
        }
        let mut ending = name.find('.').map_or("", |dot| &name[dot..]);
        if !hidden.ends_with(ending) {
            ending = "";
        }
        let stem = &name[..name.len() - ending.len()];
        let id = match Id::split(stem) {
            Some(_) => self.id(stem),
            None => Id::new(stem, Text::shared(&hidden[..hidden.len() - ending.len()])),
        };
        format!("{id}{ending}")
    }
}

fn add_matches(pattern: &Regex, text: &str, secrets: &mut Vec<Secret>) {
    for groups in pattern.captures_iter(text) {
        let found = groups.get(1).unwrap_or(groups.get_match());
        if !found.is_empty() {
            secrets.push(Secret {
                range: found.range(),
                kind: "custom",
            });
        }
    }
}

fn with_marks(text: &str, mut secrets: Vec<Secret>) -> Hidden<'static> {
    // Of two that start together, the more telling kind names the mark.
    secrets
        .sort_by_key(|Secret { range, kind }| (range.start, *kind == "secret", *kind == "api-key"));

    let mut hidden = String::with_capacity(text.len());
    let mut copied = 0;
    let mut marks = 0;
    for Secret { range, kind } in secrets {
        if range.start >= copied {
            hidden.extend([&text[copied..range.start], MARK_OPENING, kind, "]"]);
            marks += 1;
        }
        copied = copied.max(range.end);
    }
    hidden.push_str(&text[copied..]);
    Hidden {
        text: Cow::Owned(hidden),
        secrets: marks,
    }
}

/// A terminal's colour codes, also as JSON spells them, can stand in the middle of a secret or
/// between it and its name.
fn without_colours(text: &str) -> Cow<'_, str> {
    const ESCAPE: u8 = 0x1b;
    static SPELLED_ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new("u001"));
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\x1b|\\+u001[bB])\[[0-9;]*[mK]").expect("the pattern is valid")
    });

    let bytes = text.as_bytes();
    if memchr::memchr(ESCAPE, bytes).is_none() && SPELLED_ESCAPE.find(bytes).is_none() {
        return Cow::Borrowed(text);
    }
    COLOUR.replace_all(text, "")
}
