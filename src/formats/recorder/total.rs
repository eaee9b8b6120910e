//! The totals that a log states for a thread, which assembly holds its calls against.

use super::span::SpanHandle;
use crate::hash::hash;
use crate::model::{Billing, Reported, StatedTotal};

/// What a thread and its subagents used.
#[derive(Clone, Default)]
pub struct Total {
    /// A later total with the same id and model replaces this one. Others add to it.
    pub id: String,
    /// Empty if it is of all models.
    pub model: String,
    pub usage: Reported,
    pub billing: Billing,
    /// It covers the calls that start from this time on.
    pub from: u64,
    /// And before this one, if there is one.
    pub until: Option<u64>,
}

impl SpanHandle<'_, '_> {
    /// What the total has above the thread's calls is shown under this span.
    pub fn state_total(&mut self, total: &Total) {
        let stated = StatedTotal {
            key: hash((&total.id, &total.model)),
            span: self.span().id.clone(),
            model: self.texts.redactor.name(&total.model),
            usage: total.usage,
            billing: total.billing,
            from: total.from,
            until: total.until,
        };
        self.draft.body.totals.push(stated);
    }

    /// The thread made requests of which its log has neither the number nor the usage.
    pub fn note_unlogged_calls(&mut self) {
        self.state_total(&Total {
            id: "unlogged".into(),
            until: Some(0),
            ..Total::default()
        });
    }
}
