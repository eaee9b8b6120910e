//! A span's token counts, with those that some instrumentations leave out of the usual counters.

use super::dialects::Fact;
use super::facts::Facts;
use crate::model::Reported;

/// It passes on Bedrock's input count, which leaves out the cache, and adds up its total from that.
const OPENLLMETRY_BEDROCK: &str = "opentelemetry.instrumentation.bedrock";

pub fn usage_of(facts: &Facts, scope: &str) -> Reported {
    let count = |fact| facts.number(fact).count();
    let counted = Reported {
        input: count(Fact::Input),
        cache_read: count(Fact::CacheRead),
        cache_write: count(Fact::CacheWrite),
        cache_write_1h: count(Fact::CacheWrite1h),
        output: count(Fact::Output),
        reasoning: count(Fact::Reasoning),
    };
    let usage = if scope == OPENLLMETRY_BEDROCK {
        counted.with_cache_added()
    } else {
        counted.up_to_total(count(Fact::Total))
    };

    // The provider summarised the context before it answered.
    usage.plus(Reported {
        input: count(Fact::CompactionInput),
        output: count(Fact::CompactionOutput),
        ..Reported::default()
    })
}
