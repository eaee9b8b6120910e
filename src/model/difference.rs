//! What can be said of the change between two totals, either of which may be a lower bound.

use super::units::signed_dollars;
use super::{Money, Totals};

/// How the real change relates to the change in what was logged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
    /// Both sides lack only the last tokens of some answers.
    About,
}

impl Bound {
    /// `None` if nothing can be said.
    pub fn of_cost(before: &Totals, after: &Totals) -> Option<Self> {
        if before.priced_calls == 0 || after.priced_calls == 0 {
            return None;
        }
        Self::of(
            before,
            after,
            Totals::cost_is_lower_bound,
            Totals::lacks_costs,
        )
    }

    pub fn of_tokens(before: &Totals, after: &Totals) -> Option<Self> {
        if !before.has_tokens() || !after.has_tokens() {
            return None;
        }
        Self::of(
            before,
            after,
            Totals::tokens_are_lower_bound,
            Totals::lacks_tokens,
        )
    }

    fn of(
        before: &Totals,
        after: &Totals,
        is_lower_bound: fn(&Totals) -> bool,
        lacks_calls: fn(&Totals) -> bool,
    ) -> Option<Self> {
        match (is_lower_bound(before), is_lower_bound(after)) {
            (false, false) => Some(Self::Exact),
            (false, true) => Some(Self::AtLeast),
            (true, false) => Some(Self::AtMost),
            (true, true) if lacks_calls(before) || lacks_calls(after) => None,
            (true, true) => Some(Self::About),
        }
    }

    /// What stands before the figure.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Exact => "",
            Self::AtLeast => "≥ ",
            Self::AtMost => "≤ ",
            Self::About => "≈ ",
        }
    }
}

pub struct CostDifference {
    pub amount: Money,
    bound: Bound,
}

impl CostDifference {
    pub fn between(before: &Totals, after: &Totals) -> Option<Self> {
        Some(Self {
            amount: after.cost - before.cost,
            bound: Bound::of_cost(before, after)?,
        })
    }

    /// Such as `≥ +$1.20`.
    pub fn figure(&self) -> String {
        format!("{}{}", self.bound.sign(), signed_dollars(self.amount))
    }
}
