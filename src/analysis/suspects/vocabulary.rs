//! The words of several texts, for the rules that ask whether a word is new.

use super::excerpt::Excerpt;
use crate::model::Set;

#[derive(Default)]
pub struct Vocabulary {
    words: Set<String>,
    /// Some of the texts were not kept whole.
    has_gaps: bool,
}

impl Vocabulary {
    pub fn of(excerpt: &Excerpt) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.add(excerpt);
        vocabulary
    }

    pub fn add(&mut self, excerpt: &Excerpt) {
        self.words.extend(excerpt.words());
        self.has_gaps |= !excerpt.is_whole;
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Whether it is certain that none of the texts has this word.
    pub fn lacks(&self, word: &str) -> bool {
        !self.has_gaps && !self.has(word)
    }
}
