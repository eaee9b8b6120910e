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
    /// A number or a verdict. NaN and lists give none. Of an object, the first of the `named` keys
    /// that it has is read, else its only one.
    pub fn parse(text: &str, named: &[&str]) -> Self {
        if !text.starts_with('{') {
            return Self::plain(text);
        }
        let by_key: BTreeMap<String, Raw> = parse_or_default(text);
        match choose(&by_key, named) {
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

/// The value under the first of the `named` keys that there is, else the only value.
pub fn choose<'m, T>(by_key: &'m BTreeMap<String, T>, named: &[&str]) -> Option<&'m T> {
    let value = named.iter().find_map(|&key| by_key.get(key));
    if value.is_none() && by_key.len() == 1 {
        return by_key.values().next();
    }
    value
}
