//! What each span and its descendants used, without a total for every span in memory.

use std::ops::Range;

use crate::model::{Money, Run, Span};

#[derive(Clone, Copy, Default)]
pub struct Subtotal {
    cost: Money,
    tokens: u64,
    priced_calls: u64,
    unpriced_calls: u64,
    undercounted_calls: u64,
}

impl Subtotal {
    fn add(&mut self, spans: &[Span]) {
        for span in spans.iter().filter(|span| span.call.is_some()) {
            let totals = span.totals();
            self.cost += totals.cost;
            self.tokens += totals.usage.total();
            self.priced_calls += totals.priced_calls;
            self.unpriced_calls += totals.unpriced_calls;
            self.undercounted_calls += totals.undercounted_calls;
        }
    }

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

/// A running sum is kept at every row that is a multiple of this.
const STRIDE: usize = 16;

/// Any long stretch of rows is the difference of two running sums.
pub struct Subtotals<'a> {
    spans: &'a [Span],
    sums_before: Vec<Subtotal>,
}

impl<'a> Subtotals<'a> {
    pub fn of(run: &'a Run) -> Self {
        let mut sum = Subtotal::default();
        let mut sums_before = vec![sum];
        for spans in run.spans.chunks(STRIDE) {
            sum.add(spans);
            sums_before.push(sum);
        }
        Self {
            spans: &run.spans,
            sums_before,
        }
    }

    pub fn within(&self, rows: Range<usize>) -> Subtotal {
        if rows.len() <= STRIDE {
            let mut sum = Subtotal::default();
            sum.add(&self.spans[rows]);
            return sum;
        }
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

    fn sum_before(&self, row: usize) -> Subtotal {
        let strides = row / STRIDE;
        let mut sum = self.sums_before[strides];
        sum.add(&self.spans[strides * STRIDE..row]);
        sum
    }
}
