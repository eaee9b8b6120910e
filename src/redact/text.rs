//! The string type that pages, exports and the cache accept.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;

use arcstr::ArcStr;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use xxhash_rust::xxh3::xxh3_64;

use crate::hash::{Hasher, Stable};

/// Ids pass through too, so a string stays only if it recurs within about this many spans.
const RECENT_SLOTS: usize = 4096;

thread_local! {
    static RECENT: RefCell<Vec<ArcStr>> = RefCell::new(vec![ArcStr::new(); RECENT_SLOTS]);
}

/// One redacted line. Only the [`Redactor`](super::Redactor) makes it from trace content.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(ArcStr);

impl Text {
    /// What is left of a name that has no [`identifier`](Self::identifier).
    pub const HIDDEN: &str = "(hidden)";

    /// Labels, models and parent ids repeat from span to span, so recent strings are shared
    /// rather than copied.
    pub(super) fn shared(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        RECENT.with_borrow_mut(|recent| {
            let slot = &mut recent[xxh3_64(text.as_bytes()) as usize % RECENT_SLOTS];
            if slot.as_str() != text {
                *slot = text.into();
            }
            Self(slot.clone())
        })
    }

    /// A line composed of our own words, numbers and other `Text`s.
    pub fn composed(line: fmt::Arguments) -> Self {
        Self::shared(&line.to_string())
    }

    /// What `--content none` keeps of a name that could also be free text: an identifier alone,
    /// or one that opens the line as an operation does.
    pub fn identifier(&self) -> Self {
        const LONGEST: usize = 64;
        const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

        let first = self.split(' ').next().unwrap_or_default();
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:".contains(&byte);
        let is_identifier = first.len() <= LONGEST && first.bytes().all(is_allowed);
        let is_alone = first.len() == self.len();
        let is_operation = first.contains('_') || METHODS.contains(&first);
        if is_identifier && (is_alone || is_operation) {
            Self::shared(first)
        } else {
            Self::HIDDEN.into()
        }
    }

    /// Takes `other` if this is empty.
    pub fn fill(&mut self, other: &Self) {
        if self.is_empty() {
            self.clone_from(other);
        }
    }
}

impl From<&'static str> for Text {
    fn from(literal: &'static str) -> Self {
        Self::shared(literal)
    }
}

impl Deref for Text {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&**self, formatter)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&**self, formatter)
    }
}

impl Stable for Text {
    fn write(&self, hasher: &mut Hasher) {
        self.0.as_str().write(hasher);
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

/// For reading back the cache, which holds only what was redacted before.
impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&str as de::Deserialize>::deserialize(deserializer).map(Self::shared)
    }
}
