//! The requests that a conversation's metrics list, for its events to claim.

use std::collections::{BTreeMap, VecDeque};

use super::records::Metrics;
use crate::formats::lookup::ById;
use crate::formats::recorder::Total;
use crate::model::Reported;
use crate::model::units::SECOND;

#[derive(Clone, Default)]
pub struct Request<'m> {
    pub id: &'m str,
    pub model: &'m str,
    pub usage: Reported,
    pub estimated_usd: Option<f64>,
    pub latency: Option<u64>,
    /// Unix time, or 0.
    pub end: u64,
}

#[derive(Default)]
pub struct Requests<'m> {
    /// `None` once it is claimed.
    unclaimed: Vec<Option<Request<'m>>>,
    positions: ById<VecDeque<usize>>,
    /// Of all requests, those of subagents too.
    by_model: BTreeMap<&'m str, Reported>,
    has_subagents: bool,
}

impl<'m> Requests<'m> {
    /// `purpose` is the key that the metrics are under. A subagent has its own list of what its
    /// parent repeats under `task:…`.
    pub fn add(&mut self, purpose: &str, metrics: &'m Metrics) {
        let is_of_subagent = purpose.starts_with("task:");
        self.has_subagents |= is_of_subagent;
        for request in Request::each_of(metrics) {
            let sum = self.by_model.entry(request.model).or_default();
            *sum = sum.plus(request.usage);
            if !is_of_subagent {
                let positions = self.positions.entry(request.id).or_default();
                positions.push_back(self.unclaimed.len());
                self.unclaimed.push(Some(request));
            }
        }
    }

    pub fn get(&self, id: &str) -> Option<&Request<'m>> {
        self.unclaimed[*self.positions.get(id)?.front()?].as_ref()
    }

    pub fn claim(&mut self, id: &str) -> Option<Request<'m>> {
        self.unclaimed[self.positions.get_mut(id)?.pop_front()?].take()
    }

    pub fn claim_rest(&mut self) -> Vec<Request<'m>> {
        self.unclaimed.iter_mut().filter_map(Option::take).collect()
    }

    /// With these, subagents count even if their own folders are missing.
    pub fn totals(&self) -> Vec<Total> {
        if !self.has_subagents {
            return Vec::new();
        }
        let by_model = self.by_model.iter();
        by_model
            .map(|(&model, &usage)| Total {
                model: model.to_owned(),
                usage,
                ..Total::default()
            })
            .collect()
    }
}

impl<'m> Request<'m> {
    fn each_of(metrics: &'m Metrics) -> Vec<Self> {
        let mut latencies = ById::default();
        for entry in metrics.response_latencies.iter() {
            latencies.insert(&entry.response_id, entry.latency.duration(SECOND));
        }
        let has_all_costs = metrics.costs.len() == metrics.token_usages.len();
        let mut requests = Vec::new();
        for (index, usage) in metrics.token_usages.iter().enumerate() {
            let mut request = Self {
                id: &usage.response_id,
                model: &usage.model,
                usage: usage.reported(),
                latency: latencies.get(&usage.response_id).copied().flatten(),
                ..Self::default()
            };
            if has_all_costs {
                request.estimated_usd = metrics.costs[index].cost.billed();
                request.end = metrics.costs[index].timestamp.time(SECOND);
            }
            requests.push(request);
        }
        requests
    }
}
