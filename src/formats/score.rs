//! A score, which a log may give as a number, a word, or several of these under keys.

use std::collections::BTreeMap;

use super::fields::{Num, Raw, parse_or_default};
use crate::input::results::verdict;

#[derive(Clone)]
pub enum Score {
    Absent,
    Number(f64),
    /// It has these keys, and nothing says which of them is the verdict.
    OneOf(Vec<String>),
}

impl Score {
    /// A number or a verdict. NaN and lists give none. Of an object, one key is read.
    pub fn parse(text: &str, keys: &Keys) -> Self {
        if !text.starts_with('{') {
            return Self::plain(text);
        }
        let by_key: BTreeMap<String, Raw> = parse_or_default(text);
        match keys.choose(&by_key) {
            Some(value) => Self::plain(&value.text()),
            None => Self::one_of(&by_key),
        }
    }

    /// `P` and `N` are Inspect's words for a partial answer and for none.
    fn plain(text: &str) -> Self {
        let number = match text {
            "P" => Some(0.5),
            "N" => Some(0.0),
            _ => Num::parse(text).float().or(verdict(text).map(f64::from)),
        };
        number.map_or(Self::Absent, Self::Number)
    }

    pub fn one_of<T>(by_key: &BTreeMap<String, T>) -> Self {
        if by_key.is_empty() {
            return Self::Absent;
        }
        Self::OneOf(by_key.keys().cloned().collect())
    }
}

/// Which key of a score is the verdict.
#[derive(Default)]
pub struct Keys<'k> {
    /// By the config, and by the log. Either may be empty.
    pub named: [&'k str; 2],
    /// What the producer calls it by default.
    pub usual: &'k str,
}

impl Keys<'_> {
    /// A score's only key stands in, unless another was named.
    pub fn choose<'m, T>(&self, by_key: &'m BTreeMap<String, T>) -> Option<&'m T> {
        let mut keys = self.named.into_iter().chain([self.usual]);
        let value = keys.find_map(|key| by_key.get(key));
        if value.is_none() && by_key.len() == 1 && self.named == ["", ""] {
            return by_key.values().next();
        }
        value
    }
}
