//! What a run page says about other runs: its diffs, its likely cause, its forks and its
//! conversation.
//!
//! These change with the rest of the batch. They are kept in sixteen shared files, so that a new
//! run rewrites no other's page.

use std::collections::BTreeMap;

use super::embedded::to_json;
use super::links;
use super::schema::{object, row, words};
use crate::analysis::blame::Culprit;
use crate::analysis::report::Report;
use crate::analysis::summary::Summary;
use crate::analysis::suspects::Suspect;
use crate::archive::chunk;
use crate::layout::split_folder;
use crate::model::{BatchLabel, Map};
use crate::redact::Id;

/// Of each kind, for one run.
const MOST_LINKS: usize = 8;

words!(Culprit: Model, Tool, Environment, Unknown);

object! {
    pub struct Related<'a> {
        links: Vec<LinkRow>,
        likely_cause: Option<Cause<'a>>,
    }
}

row! {
    struct LinkRow {
        /// What the other run is to this one, as the words that go before its name.
        relation: &'static str,
        name: String,
        page: String,
    }
}

object! {
    struct Cause<'a> {
        span_id: &'a str,
        side: Culprit,
        /// One sentence. What stands between backticks is from the trace.
        reason: &'a str,
        evidence: &'a str,
    }
}

impl<'a> Cause<'a> {
    fn of(suspect: &'a Suspect) -> Self {
        Self {
            span_id: &suspect.span_id,
            side: suspect.side,
            reason: &suspect.reason,
            evidence: &suspect.evidence,
        }
    }
}

/// By the name of each run's page.
type Shard<'a> = BTreeMap<String, Related<'a>>;

/// The first digit of the name of a run's page.
fn shard_of(page: &str) -> char {
    let (_, name) = split_folder(page);
    name.chars().next().unwrap_or('0')
}

fn file(digit: char, shard: &Shard) -> (String, String) {
    let script = chunk::script(&digit.to_string(), &to_json(shard));
    (format!("related/{digit}.js"), script)
}

/// The path and the script of the file for a run's page, as if the run had no relations.
pub fn empty_file(page: &str) -> (String, String) {
    file(shard_of(page), &Shard::new())
}

/// The path and the script of each file that some run needs.
pub fn files(report: &Report) -> Vec<(String, String)> {
    let mut shards = BTreeMap::<char, Shard>::new();
    for batch in [report.runs, report.baseline_runs] {
        let families = Families::of(batch);
        for run in batch {
            let mut links = diff_links(run, report);
            for (relation, other) in families.relatives_of(run) {
                links.push(LinkRow {
                    relation,
                    name: run.name_for(other),
                    page: links::run(other),
                });
            }
            let likely_cause = report.suspects_of(run).first().map(Cause::of);
            let shard = shards.entry(shard_of(&links::run(run))).or_default();
            if !links.is_empty() || likely_cause.is_some() {
                let name = format!("{:016x}", links::run_hash(run));
                shard.insert(
                    name,
                    Related {
                        links,
                        likely_cause,
                    },
                );
            }
        }
    }
    shards
        .iter()
        .map(|(&digit, shard)| file(digit, shard))
        .collect()
}

fn diff_links(run: &Summary, report: &Report) -> Vec<LinkRow> {
    let mut links = Vec::new();
    for pair in report.pairs.of(run).iter().take(MOST_LINKS) {
        let other = pair.partner_of(run);
        let relation = match other.batch {
            BatchLabel::Current => "Diff with",
            BatchLabel::Baseline => "Diff with baseline",
        };
        links.push(LinkRow {
            relation,
            name: run.name_for(other),
            page: links::diff(pair.a, pair.b),
        });
    }
    links
}

/// How the runs of one batch are related.
#[derive(Default)]
struct Families<'a> {
    by_id: Map<&'a Id, &'a Summary>,
    /// By the run that they are forks of.
    forks: Map<&'a Id, Vec<&'a Summary>>,
    /// The earliest run first.
    conversations: Map<&'a Id, Vec<&'a Summary>>,
}

impl<'a> Families<'a> {
    fn of(runs: &'a [Summary]) -> Self {
        let mut families = Self::default();
        for run in runs {
            families.by_id.insert(&run.id, run);
            if let Some(origin) = &run.about.forked_from {
                families.forks.entry(origin).or_default().push(run);
            }
            if let Some(conversation) = &run.about.conversation {
                families
                    .conversations
                    .entry(conversation)
                    .or_default()
                    .push(run);
            }
        }
        for runs in families.conversations.values_mut() {
            runs.sort_by_key(|run| run.order());
        }
        families
    }

    /// Each with what it is to the run.
    fn relatives_of(&self, run: &Summary) -> Vec<(&'static str, &'a Summary)> {
        let mut relatives = Vec::new();
        if let Some(id) = &run.about.forked_from
            && let Some(&origin) = self.by_id.get(id)
        {
            relatives.push(("Forked from", origin));
        }
        if let Some(forks) = self.forks.get(&run.id) {
            relatives.extend(forks.iter().take(MOST_LINKS).map(|&fork| ("Fork", fork)));
        }
        if let Some(id) = &run.about.conversation {
            let conversation = &self.conversations[id];
            let place = conversation.partition_point(|other| other.order() < run.order());
            let nearby = &conversation[place.saturating_sub(MOST_LINKS / 2)..];
            let others = nearby.iter().filter(|other| !other.is(run));
            relatives.extend(
                others
                    .take(MOST_LINKS)
                    .map(|&other| ("Same session", other)),
            );
        }
        relatives
    }
}
