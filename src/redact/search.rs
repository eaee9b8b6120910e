//! Finds the secrets that tracesite knows of itself.
//!
//! One multi-pattern search finds the places where a secret could be; a small check at each
//! decides.

use std::ops::RangeBounds;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::scan::{Check, Secret};
use super::{credentials, named};

/// Shorter text does not fill a vector.
const SHORTEST_VECTORISED: usize = 48;

static PLAIN: LazyLock<Search> = LazyLock::new(|| Search::new(.., false));

/// The vectorised search takes at most 64 patterns, and looks at as many bytes of each as the
/// shortest has. Two such searches are four times as fast as one.
static LONG_TRIGGERS: LazyLock<Search> = LazyLock::new(|| Search::new(4.., true));
static SHORT_TRIGGERS: LazyLock<Search> = LazyLock::new(|| Search::new(..4, true));

pub(super) fn built_in_secrets(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    if text.len() < SHORTEST_VECTORISED {
        PLAIN.find(text, &mut secrets);
    } else {
        LONG_TRIGGERS.find(text, &mut secrets);
        SHORT_TRIGGERS.find(text, &mut secrets);
    }
    secrets
}

struct Search {
    triggers: AhoCorasick,
    /// One for each trigger.
    checks: Vec<Check>,
}

impl Search {
    /// A search for the triggers of these lengths.
    fn new(lengths: impl RangeBounds<usize>, is_vectorised: bool) -> Self {
        let mut patterns = Vec::new();
        let mut checks = Vec::new();
        for (trigger, check) in credentials::triggers().chain(named::triggers()) {
            if lengths.contains(&trigger.len()) {
                patterns.push(trigger);
                checks.push(check);
            }
        }
        let triggers = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(is_vectorised)
            .build(patterns)
            .expect("the triggers are short");
        Self { triggers, checks }
    }

    fn find(&self, text: &str, secrets: &mut Vec<Secret>) {
        let mut from = 0;
        while let Some(hit) = self.triggers.find(Input::new(text).span(from..text.len())) {
            let check = self.checks[hit.pattern()];
            match check(text, hit.range()) {
                Some(secret) => {
                    from = secret.range.end.max(hit.end());
                    secrets.push(secret);
                }
                None => from = hit.start() + 1,
            }
        }
    }
}
