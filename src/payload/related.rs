//! What a run page says about other runs: its diffs, its suspects, its forks and its conversation.
//!
//! These change with the rest of the batch. They are kept in sixteen shared files, so that a new run rewrites no other's page.

use std::collections::BTreeMap;

use serde::Serialize;

use super::index::partners;
use super::{links, to_json};
use crate::analysis::report::Report;
use crate::analysis::summary::Summary;
use crate::analysis::suspects::Suspect;
use crate::archive::chunk;
use crate::model::Map;

/// Of each kind, for one run.
const MOST_LINKS: usize = 8;

#[derive(Serialize)]
struct Related<'a> {
    /// The relation, the other run's name, and the page.
    links: Vec<(&'static str, String, String)>,
    suspects: &'a [Suspect],
}

/// The first digit of a run's key.
fn shard(run: &Summary) -> u64 {
    links::run_key(run) >> 60
}

fn file(shard: u64, runs: &BTreeMap<String, Related>) -> (String, String) {
    (
        format!("related/{shard:x}.js"),
        chunk::script(&format!("{shard:x}"), &to_json(runs)),
    )
}

/// The path and the script of a run's file, as if the run had no relations.
pub fn empty_file(run: &Summary) -> (String, String) {
    file(shard(run), &BTreeMap::new())
}

/// The path and the script of each file that some run needs.
pub fn files(report: &Report) -> Vec<(String, String)> {
    let (runs, partners) = (report.runs, partners(report.pairs));
    let by_id: Map<_, _> = runs
        .iter()
        .map(|run| ((&run.id, run.is_baseline), run))
        .collect();
    let (mut conversations, mut forks) = (
        Map::<_, Vec<&Summary>>::default(),
        Map::<_, Vec<&Summary>>::default(),
    );
    for run in runs {
        for (id, groups) in [
            (&run.about.conversation, &mut conversations),
            (&run.about.forked_from, &mut forks),
        ] {
            if let Some(id) = id {
                groups.entry((id, run.is_baseline)).or_default().push(run);
            }
        }
    }
    conversations
        .values_mut()
        .for_each(|runs| runs.sort_by_key(|run| (run.start, run.id.text())));

    let mut shards = BTreeMap::<u64, BTreeMap<String, Related>>::new();
    for (index, run) in runs.iter().enumerate() {
        let link = |relation| {
            move |other: &&'_ Summary| (relation, run.name_for(other), links::run(other))
        };
        let diffs = partners
            .get(&index)
            .into_iter()
            .flatten()
            .take(MOST_LINKS)
            .map(|&(other, pair)| {
                let relation = if runs[other].is_baseline {
                    "Diff with baseline"
                } else {
                    "Diff with"
                };
                (
                    relation,
                    run.name_for(&runs[other]),
                    links::diff(&runs[pair.a], &runs[pair.b]),
                )
            });
        let conversation = run
            .about
            .conversation
            .as_ref()
            .and_then(|id| conversations.get(&(id, run.is_baseline)))
            .map_or(&[][..], Vec::as_slice);
        let place = conversation
            .partition_point(|other| (other.start, other.id.text()) < (run.start, run.id.text()));
        let nearby = conversation
            .iter()
            .skip(place.saturating_sub(MOST_LINKS / 2))
            .filter(|other| other.id != run.id);
        let links: Vec<_> = diffs
            .chain(
                run.about
                    .forked_from
                    .as_ref()
                    .and_then(|id| by_id.get(&(id, run.is_baseline)))
                    .map(link("Forked from")),
            )
            .chain(
                forks
                    .get(&(&run.id, run.is_baseline))
                    .into_iter()
                    .flatten()
                    .take(MOST_LINKS)
                    .map(link("Fork")),
            )
            .chain(nearby.take(MOST_LINKS).map(link("Same session")))
            .collect();
        let (shard, suspects) = (
            shards.entry(shard(run)).or_default(),
            report.suspects_of(index),
        );
        if !links.is_empty() || !suspects.is_empty() {
            shard.insert(
                format!("{:016x}", links::run_key(run)),
                Related { links, suspects },
            );
        }
    }
    shards
        .iter()
        .map(|(&shard, runs)| file(shard, runs))
        .collect()
}
