//! Hides secrets, and makes the [`Text`] and [`Id`] that later stages accept.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use memchr::memmem::Finder;
use regex::Regex;

use super::content::Content;
use super::home;
use super::id::Id;
use super::known::{Found, Known};
use super::line::{is_plain, is_unprintable, one_line, shorten};
use super::scan::{MARK_OPENING, Secret};
use super::search::built_in_secrets;
use super::text::Text;
use crate::lock;

const NAME_CHARS: usize = 240;
const QUOTE_CHARS: usize = 140;
const CUSTOM_MARK: &str = "[redacted:custom]";

#[derive(Default)]
pub struct Redactor {
    rules: Arc<Rules>,
    /// Secrets that were found elsewhere in the run.
    known: Option<Arc<Known>>,
    /// For the redactor of one file, the secrets that it has found.
    found: Option<Mutex<Found>>,
}

#[derive(Default)]
struct Rules {
    /// The user's own secrets. If a pattern has a group, only the first group is hidden.
    patterns: Vec<Regex>,
    /// What one of these matches in full is left readable.
    allowed: Vec<Regex>,
    /// Names of several words, as the folders of projects spell them.
    users: RwLock<Vec<String>>,
}

/// A text with a mark in place of each secret.
pub struct Hidden<'a> {
    pub text: Cow<'a, str>,
    /// A user's name is not counted.
    pub secrets: usize,
}

impl Redactor {
    pub fn new(patterns: Vec<Regex>, allowed: Vec<Regex>) -> Self {
        let rules = Rules {
            patterns,
            allowed,
            ..Rules::default()
        };
        Self {
            rules: Arc::new(rules),
            ..Self::default()
        }
    }

    /// One with the same rules, which also hides what is `known` and keeps what it finds.
    pub fn for_file(&self, known: Option<Arc<Known>>) -> Self {
        Self {
            rules: self.rules.clone(),
            known,
            found: Some(Mutex::default()),
        }
    }

    pub fn into_found(self) -> Found {
        let found = self.found.unwrap_or_default();
        std::mem::take(&mut lock(&found))
    }

    /// Takes a name as [`home::first_user`] gives it.
    pub fn add_user(&self, name: String) {
        let mut users = self
            .rules
            .users
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        if !users.contains(&name) {
            users.push(name);
        }
    }

    pub fn hide<'a>(&self, text: &'a str) -> Hidden<'a> {
        if text.is_empty() {
            return Hidden {
                text: text.into(),
                secrets: 0,
            };
        }
        let text = without_colours(text);
        let mut secrets = built_in_secrets(&text);
        for pattern in &self.rules.patterns {
            add_matches(pattern, &text, &mut secrets);
        }
        if let Some(known) = &self.known {
            known.find(&text, &mut secrets);
        }
        secrets.retain(|secret| !self.is_allowed(&text[secret.range.clone()]));
        if secrets.is_empty() {
            return Hidden { text, secrets: 0 };
        }

        self.complete_users(&text, &mut secrets);
        // Of two that start together, the more telling kind names the mark.
        secrets.sort_by_key(|Secret { range, kind, .. }| {
            (range.start, *kind == "secret", *kind == "api-key")
        });
        self.keep_found(&text, &secrets);
        with_marks(&text, secrets)
    }

    fn complete_users(&self, text: &str, secrets: &mut [Secret]) {
        let users = self
            .rules
            .users
            .read()
            .unwrap_or_else(PoisonError::into_inner);
        for secret in secrets
            .iter_mut()
            .filter(|secret| secret.kind == home::KIND)
        {
            home::complete(secret, text, &users);
        }
    }

    /// One that ends in a key of a known shape needs no looking for.
    fn keep_found(&self, text: &str, secrets: &[Secret]) {
        let Some(found) = &self.found else {
            return;
        };
        for group in secrets.chunk_by(|one, next| one.range.end == next.range.end) {
            if group.iter().any(|secret| secret.has_shape) {
                continue;
            }
            for secret in group {
                lock(found).add(&text[secret.range.clone()], secret.kind);
            }
        }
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
        self.rules
            .allowed
            .iter()
            .any(|allowed| allowed.is_match(secret))
    }

    /// A name or code: redacted, then cut to one line with no control characters.
    pub fn name(&self, text: &str) -> Text {
        self.line(&self.hide(text).text, NAME_CHARS)
    }

    /// The start of a prompt, argument or result, as one line. It has nothing that a preview
    /// would leave out.
    pub fn quote(&self, text: &str) -> Text {
        let hidden = self.hide(text).text;
        self.line(&shorten(&hidden, Content::PREVIEW_CHARS), QUOTE_CHARS)
    }

    fn line(&self, hidden: &str, chars: usize) -> Text {
        let text = hidden.trim();
        if text.len() <= chars && is_plain(text) {
            return Text::shared(text);
        }
        let line = one_line(text, chars);
        if !text.contains('\n') {
            return Text::shared(&line);
        }
        // Joined lines can look like a name and its value. A build from the site would hide that,
        // and then take it for a secret of the whole run.
        let forgetful = Self {
            rules: self.rules.clone(),
            ..Self::default()
        };
        Text::shared(&forgetful.hide(&line).text)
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
        // The rest of a project's folder tells it from others, and a key would give the user away.
        let hides_only_user =
            home::names_a_project(hidden) && hidden.matches(MARK_OPENING).count() == 1;
        if name == hidden || hides_only_user {
            return hidden.to_owned();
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
                has_shape: found.range() == groups.get_match().range(),
            });
        }
    }
}

/// The secrets are in the order of their starts.
fn with_marks(text: &str, secrets: Vec<Secret>) -> Hidden<'static> {
    let mut hidden = String::with_capacity(text.len());
    let mut copied = 0;
    let mut marks = 0;
    for Secret { range, kind, .. } in secrets {
        if range.start >= copied {
            hidden.extend([&text[copied..range.start], MARK_OPENING, kind, "]"]);
            marks += usize::from(kind != home::KIND);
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
