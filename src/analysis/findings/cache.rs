//! The rule for a prompt cache that was lost: a prompt that had not shrunk was read from the cache
//! far less than the one before it.

use super::finding::{Finding, Rule};
use crate::model::units::{compact, dollars, plural};
use crate::model::{Kind, Map, Money, Rates, Run, Usage};

/// The loss of a smaller cache is not worth a finding.
const LEAST_TOKENS: u64 = 2000;

pub fn cache_lost(run: &Run) -> Option<Finding> {
    let mut caches = Map::<Conversation, Cache>::default();
    let mut first_miss = None;
    let mut calls = 0;
    let mut tokens = 0;
    let mut extra_cost = Money(0);
    for (row, span) in run.of_kind(Kind::Model).filter(|(_, span)| !span.aside) {
        let Some(call) = &span.call else { continue };
        let Some(usage) = call.usage() else { continue };
        let conversation = Conversation {
            agent: run.nodes[row].agent,
            model_signature: span.signature,
        };
        let cache = caches.entry(conversation).or_default();

        if let Some(missed) = cache.missed_by(usage) {
            first_miss.get_or_insert(span);
            calls += 1;
            tokens += missed;
            if let Some(rates) = call.effective_rates() {
                extra_cost += cost_of_miss(&rates, usage, missed);
            }
        }
        cache.update(usage);
    }

    let first_miss = first_miss?;
    let cost = if extra_cost.0 > 0 {
        format!(", for about {} more", dollars(extra_cost))
    } else {
        String::new()
    };
    let evidence = format!(
        "{} paid again for {} tokens that had been cached{cost}.",
        plural(calls, "call"),
        compact(tokens)
    );
    Some(Finding::new(Rule::CacheLost, first_miss, evidence))
}

/// The calls that share a cache.
#[derive(PartialEq, Eq, Hash)]
struct Conversation {
    agent: u32,
    model_signature: u64,
}

/// What a conversation's latest call left behind, in tokens.
#[derive(Default)]
struct Cache {
    prompt: u64,
    /// How much of the prompt was cached, or should have been.
    cached: u64,
}

impl Cache {
    /// The cached tokens that the next call did not read, if that is most of them.
    fn missed_by(&self, usage: Usage) -> Option<u64> {
        let is_miss = self.cached >= LEAST_TOKENS && usage.cache_read < self.cached / 2;
        if is_miss && self.is_continued_by(usage) {
            Some(self.cached - usage.cache_read)
        } else {
            None
        }
    }

    fn update(&mut self, usage: Usage) {
        if !self.is_continued_by(usage) {
            self.cached = 0;
        }
        self.cached = self.cached.max(usage.cache_read + usage.cache_write());
        self.prompt = usage.input();
    }

    /// A shorter prompt was compacted or begun anew, and has no claim on the cache.
    fn is_continued_by(&self, usage: Usage) -> bool {
        usage.input() >= self.prompt
    }
}

/// What the missed tokens cost at the mean price of the input that was not read from the cache,
/// beyond what reading them would have.
fn cost_of_miss(rates: &Rates, usage: Usage, missed: u64) -> Money {
    let not_read = Usage {
        cache_read: 0,
        output: 0,
        ..usage
    };
    let if_read = Usage {
        cache_read: missed,
        ..Usage::default()
    };
    let paid = rates.cost(&not_read);
    paid.share(missed as f64, not_read.input() as f64) - rates.cost(&if_read)
}
