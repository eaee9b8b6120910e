//! What each span and its descendants used, without a total for every span in memory.

use std::ops::Range;

use crate::model::{Money, Run};

#[derive(Clone, Copy, Default)]
pub struct Subtotal {
    cost: Money,
    tokens: u64,
    priced_calls: u32,
    unpriced_calls: u32,
    undercounted_calls: u32,
}

impl Subtotal {
    pub fn known_tokens(&self) -> Option<u64> {
        (self.priced_calls + self.unpriced_calls > 0).then_some(self.tokens)
    }

    pub fn known_usd(&self) -> Option<f64> {
        (self.priced_calls > 0).then(|| self.cost.usd())
    }

    pub fn is_undercounted(&self) -> bool {
        self.undercounted_calls > 0
    }

    pub fn has_unpriced_calls(&self) -> bool {
        self.unpriced_calls > 0
    }
}

/// Running sums, of which any stretch of rows is the difference of two. Only spans with a call add
/// anything, so the sums are kept for those alone.
pub struct Subtotals {
    call_rows: Vec<u32>,
    /// The sum before each of those rows, and after the last.
    sums: Vec<Subtotal>,
}

impl Subtotals {
    pub fn of(run: &Run) -> Self {
        let calls = run.spans.iter().filter(|span| span.call.is_some()).count();
        let mut call_rows = Vec::with_capacity(calls);
        let mut sums = Vec::with_capacity(calls + 1);

        let mut sum = Subtotal::default();
        sums.push(sum);
        for (row, span) in run.spans.iter().enumerate() {
            if span.call.is_none() {
                continue;
            }
            let totals = span.totals();
            sum.cost += totals.cost;
            sum.tokens += totals.usage.total();
            sum.priced_calls += totals.priced_calls as u32;
            sum.unpriced_calls += totals.unpriced_calls as u32;
            sum.undercounted_calls += totals.undercounted_calls as u32;
            call_rows.push(row as u32);
            sums.push(sum);
        }
        Self { call_rows, sums }
    }

    pub fn within(&self, rows: Range<u32>) -> Subtotal {
        let before = self.sum_before(rows.start);
        let after = self.sum_before(rows.end);
        Subtotal {
            cost: after.cost - before.cost,
            tokens: after.tokens - before.tokens,
            priced_calls: after.priced_calls - before.priced_calls,
            unpriced_calls: after.unpriced_calls - before.unpriced_calls,
            undercounted_calls: after.undercounted_calls - before.undercounted_calls,
        }
    }

    fn sum_before(&self, row: u32) -> &Subtotal {
        let calls = self.call_rows.partition_point(|&call_row| call_row < row);
        &self.sums[calls]
    }
}
