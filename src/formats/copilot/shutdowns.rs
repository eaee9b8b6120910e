//! Up to 1.0.80, input tokens are only in the event with which a process ends. Some releases count
//! that process alone there, and some the whole session.

use std::collections::BTreeMap;

use super::records::Event;
use crate::formats::recorder::Total;
use crate::model::Reported;

#[derive(Default)]
pub struct Shutdowns {
    pub process: Process,
    previous: Counts,
}

/// What has been seen since the latest start or resume.
#[derive(Default)]
pub struct Process {
    pub start: u64,
    pub answers: u64,
    pub has_usage_records: bool,
    /// By model. No shutdown counts them.
    pub compactions: BTreeMap<String, Reported>,
}

#[derive(Default)]
struct Counts {
    requests: u64,
    by_model: BTreeMap<String, Reported>,
}

impl Shutdowns {
    /// What the process that ends here has used, unless its calls tell that themselves.
    pub fn totals(&mut self, shutdown: &Event) -> Vec<Total> {
        let end = shutdown.timestamp.time() + 1;
        let next = Process {
            start: end,
            ..Process::default()
        };
        let process = std::mem::replace(&mut self.process, next);
        let previous = std::mem::replace(&mut self.previous, Counts::of(shutdown));
        if process.has_usage_records {
            return Vec::new();
        }

        let stated = &self.previous;
        let if_cumulative = previous.requests + process.answers;
        let is_cumulative =
            stated.requests.abs_diff(if_cumulative) < stated.requests.abs_diff(process.answers);
        let mut by_model = process.compactions;
        for (model, &usage) in &stated.by_model {
            let own = match previous.by_model.get(model) {
                Some(&earlier) if is_cumulative => usage.since(earlier),
                _ => usage,
            };
            let sum = by_model.entry(model.clone()).or_default();
            *sum = sum.plus(own);
        }

        let mut totals = Vec::new();
        for (model, usage) in by_model {
            totals.push(Total {
                id: shutdown.id.to_string(),
                model,
                usage,
                from: process.start,
                until: Some(end),
                ..Total::default()
            });
        }
        totals
    }
}

impl Counts {
    fn of(shutdown: &Event) -> Self {
        let mut counts = Self::default();
        for (model, metrics) in shutdown.data.model_metrics.iter() {
            counts.requests += u64::from(metrics.requests.count.ordinal());
            let usage = metrics.usage.reported();
            counts.by_model.insert(model.clone(), usage);
        }
        counts
    }
}
