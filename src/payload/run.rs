//! The data of a run page.

use super::common::{Notes, TextChunk, TokenRow, text_chunks};
use super::embedded::Embedded;
use super::links;
use super::schema::{object, row};
use super::spans::{self, SpanRow};
use super::strip::StripData;
use super::table::Table;
use crate::analysis::summary::Summary;
use crate::analysis::timing::Timeline;
use crate::archive::chunk::WriteChunk;
use crate::model::{Rates, Run};
use crate::redact::Content;

object! {
    #[serde(tag = "kind")]
    pub struct RunData<'a> {
        /// The name of the page.
        key: String,
        /// Unix nanoseconds, which the spans' starts count from.
        origin: String,
        spans: Table<SpanRow<'a>>,
        strip: Option<StripData>,
        chunks: Vec<TextChunk>,
        models: Vec<ModelRow<'a>>,
        notes: Option<Notes<'a>>,
        has_text: bool,
        has_tools: bool,
    }
}

row! {
    struct ModelRow<'a> {
        name: &'a str,
        calls: u64,
        tokens: Option<TokenRow>,
        usd: Option<f64>,
        rates: Option<RateRow>,
        /// The log has only part of the usage.
        is_undercounted: bool,
        has_unpriced_calls: bool,
    }
}

row! {
    /// Dollars per million tokens.
    struct RateRow {
        uncached: f64,
        cache_read: f64,
        cache_write_5m: f64,
        cache_write_1h: f64,
        output: f64,
    }
}

impl RateRow {
    fn of(rates: Rates) -> Self {
        let [uncached, cache_read, cache_write_5m, cache_write_1h, output] =
            rates.usd_per_million();
        Self {
            uncached,
            cache_read,
            cache_write_5m,
            cache_write_1h,
            output,
        }
    }
}

pub fn page(run: &Run, summary: &Summary, notes: &str, write: WriteChunk) -> Embedded {
    let timeline = Timeline::of(run);
    // Before the table, so that the two do not need their working memory at once.
    let strip = StripData::of(run, &summary.totals, &timeline);
    let origin = run.spans.iter().map(|span| span.start).min().unwrap_or(0);

    Embedded::of(&RunData {
        key: format!("{:016x}", links::run_hash(summary)),
        origin: origin.to_string(),
        spans: spans::table(run, &timeline, origin, write),
        strip,
        chunks: text_chunks(&run.chunks),
        models: models(summary),
        notes: Notes::of(notes),
        has_text: run.content != Content::None || !run.chunks.is_empty(),
        has_tools: summary.totals.tool_calls > 0,
    })
}

fn models(summary: &Summary) -> Vec<ModelRow<'_>> {
    let mut rows = Vec::new();
    for (name, used) in &summary.breakdown.models {
        let totals = &used.totals;
        rows.push(ModelRow {
            name,
            calls: totals.model_calls,
            tokens: totals.has_tokens().then(|| TokenRow::of(totals.usage)),
            usd: totals.known_usd(),
            rates: used.rates.map(RateRow::of),
            is_undercounted: totals.tokens_are_lower_bound(),
            has_unpriced_calls: totals.unpriced_calls > 0,
        });
    }
    rows
}
