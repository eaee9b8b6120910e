//! Finds the secrets that tracesite knows of itself.
//!
//! One multi-pattern search finds the places where a secret could be; a small rule at each decides.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::scan::{Check, Secret};
use super::strings::{Strings, Unescaped};
use super::{home, named, places, shapes};

/// Shorter text does not fill a vector.
const SHORTEST_VECTORISED: usize = 48;
/// Strings in strings are opened this many times.
const DEEPEST: usize = 6;

/// With more patterns than this, a vectorised search stops at too many places that match none.
const MOST_VECTORISED: usize = 16;

static PLAIN: LazyLock<Triggers> = LazyLock::new(|| Triggers::new(&all_triggers(), false));

/// Each looks at as many bytes of its patterns as the shortest has, up to four, so the short ones
/// are kept apart. A few such searches are several times as fast as one for all.
static VECTORISED: LazyLock<Vec<Triggers>> = LazyLock::new(|| {
    let mut long = all_triggers();
    long.sort_by_key(|(pattern, _)| *pattern);
    let short: Vec<_> = long
        .extract_if(.., |(pattern, _)| pattern.len() < 4)
        .collect();
    let groups = long.chunks(MOST_VECTORISED).chain([&*short]);
    groups.map(|group| Triggers::new(group, true)).collect()
});

fn all_triggers() -> Vec<(&'static str, Rule)> {
    let by_shape_or_place = shapes::triggers().chain(places::triggers());
    by_shape_or_place
        .chain(named::triggers())
        .chain(home::triggers())
        .collect()
}

/// Gives the word around a trigger, unless that is plainly of no interest.
pub type Word = fn(&str, Range<usize>) -> Option<Range<usize>>;
/// Adds the secrets that such a word points to.
pub type CheckWord = fn(&str, Range<usize>, &mut Vec<Secret>);

#[derive(Clone, Copy)]
pub enum Rule {
    /// Reads the text as it is, whatever quotes it is in.
    Anywhere(Check),
    /// Reads only the innermost string that its word is in.
    InString { word: Word, check: CheckWord },
}

pub fn built_in_secrets(text: &str) -> Vec<Secret> {
    let mut secrets = shapes::keys(text);
    let hits = hits(text);
    let mut hidden_to = 0;
    for hit in &hits {
        if let Rule::Anywhere(check) = hit.rule
            && hit.range.start >= hidden_to
            && let Some(secret) = check(text, hit.range.clone())
        {
            hidden_to = secret.range.end;
            secrets.push(secret);
        }
    }
    find_in_strings(text, &hits, 0, &mut secrets);
    secrets
}

fn find_in_strings(text: &str, hits: &[Hit], depth: usize, secrets: &mut Vec<Secret>) {
    let mut strings = Strings::new(text);
    let mut opened_to = 0;
    let mut hidden = 0..0;
    let mut last_word = 0..0;
    for hit in hits {
        let Rule::InString { word, check } = hit.rule else {
            continue;
        };
        if hidden.contains(&hit.range.start) {
            continue;
        }
        let Some(word) = word(text, hit.range.clone()) else {
            continue;
        };
        // A name may have several triggers.
        if word == last_word {
            continue;
        }
        last_word = word.clone();

        if depth < DEEPEST
            && let Some(string) = strings.around(&word)
            && !is_about_what_follows(text, &word, &string)
        {
            if string.end > opened_to {
                opened_to = string.end;
                open(text, string, depth, secrets);
            }
            continue;
        }
        let known = secrets.len();
        check(text, word, secrets);
        if let Some(first) = secrets.get(known) {
            hidden = first.range.clone();
        }
    }
}

/// A word that ends its string is a key, or an item of a list. And a quote between an operator and
/// a letter opens a value, so what seemed a string began at a stray quote.
fn is_about_what_follows(text: &str, word: &Range<usize>, string: &Range<usize>) -> bool {
    let Some(rest) = text.get(word.end..string.end) else {
        return true;
    };
    let is_operator = rest.len() <= 3 && rest.chars().all(|c| "=: ".contains(c));
    let after_quote = text.as_bytes().get(string.end + 1);
    rest.is_empty() || (is_operator && after_quote.is_some_and(u8::is_ascii_alphanumeric))
}

fn open(text: &str, string: Range<usize>, depth: usize, secrets: &mut Vec<Secret>) {
    let inner = Unescaped::of(&text[string.clone()]);
    let known = secrets.len();
    find_in_strings(&inner.text, &hits(&inner.text), depth + 1, secrets);
    for Secret { range, .. } in &mut secrets[known..] {
        *range =
            string.start + inner.original(range.start)..string.start + inner.original(range.end);
    }
}

struct Hit {
    range: Range<usize>,
    rule: Rule,
}

/// In the order of the text.
fn hits(text: &str) -> Vec<Hit> {
    if text.len() < SHORTEST_VECTORISED {
        return PLAIN.hits(text).collect();
    }
    let mut hits: Vec<Hit> = VECTORISED
        .iter()
        .flat_map(|triggers| triggers.hits(text))
        .collect();
    hits.sort_by_key(|hit| hit.range.start);
    hits
}

struct Triggers {
    patterns: AhoCorasick,
    /// One for each pattern.
    rules: Vec<Rule>,
}

impl Triggers {
    fn new(triggers: &[(&str, Rule)], is_vectorised: bool) -> Self {
        let (patterns, rules): (Vec<&str>, Vec<Rule>) = triggers.iter().copied().unzip();
        // The table is faster to search and slower to build. A vectorised search seldom uses it.
        let kind = if is_vectorised {
            AhoCorasickKind::ContiguousNFA
        } else {
            AhoCorasickKind::DFA
        };
        let patterns = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(kind))
            .prefilter(is_vectorised)
            .build(patterns)
            .expect("the triggers are short");
        Self { patterns, rules }
    }

    /// One trigger may start inside another.
    fn hits(&self, text: &str) -> impl Iterator<Item = Hit> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let found = self
                .patterns
                .find(Input::new(text).span(from..text.len()))?;
            from = found.start() + 1;
            Some(Hit {
                range: found.range(),
                rule: self.rules[found.pattern()],
            })
        })
    }
}
