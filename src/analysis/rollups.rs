//! A batch's figures, added up from its runs' summaries.

use std::collections::BTreeMap;

use super::findings::{Finding, Rule};
use super::statistics::Percentiles;
use super::summary::{COSTLIEST_TURNS, ModelUse, Summary, Tally, TurnUse, expense};
use super::timing::TimeSplit;
use crate::model::Totals;
use crate::redact::Text;

#[derive(Default)]
pub struct Rollups<'a> {
    pub runs: usize,
    pub passed: usize,
    pub scored: usize,
    pub totals: Totals,
    pub time: TimeSplit,
    /// P50 and P95, and how many calls recorded it.
    pub first_token: Option<Percentiles>,
    pub first_tokens_recorded: u64,
    pub latency: Option<Percentiles>,
    /// Of a run's active time.
    pub run_time: Option<Percentiles>,
    /// These lists have the costliest or slowest first.
    pub models: Vec<(&'a Text, ModelUse)>,
    /// Each with its number of runs.
    pub folders: Vec<(&'a str, (usize, Totals))>,
    pub days: BTreeMap<u64, Totals>,
    pub turns: Vec<(&'a Summary, &'a TurnUse)>,
    pub tools: Vec<(&'a Text, Tallied<'a>)>,
    pub retries: Vec<(&'a Text, Tallied<'a>)>,
    pub findings: BTreeMap<Rule, Vec<(&'a Summary, &'a Finding)>>,
}

/// A tally, and the run that its example is in.
pub type Tallied<'a> = (Tally, &'a Summary);

impl<'a> Rollups<'a> {
    pub fn of(runs: &'a [Summary]) -> Self {
        let (mut rollups, shared) = (
            Self {
                runs: runs.len(),
                ..Self::default()
            },
            shared_folder(runs),
        );
        let (mut models, mut folders) = (
            BTreeMap::<_, ModelUse>::new(),
            BTreeMap::<_, (usize, Totals)>::new(),
        );
        for run in runs {
            rollups.passed += usize::from(run.about.passed == Some(true));
            rollups.scored += usize::from(run.about.passed.is_some());
            rollups.totals += run.totals;
            rollups.time.model = rollups.time.model.saturating_add(run.time.model);
            rollups.time.tools = rollups.time.tools.saturating_add(run.time.tools);
            rollups.first_tokens_recorded += run.first_tokens.len() as u64;
            run.models
                .iter()
                .for_each(|(model, used)| models.entry(model).or_default().add(used));
            run.days
                .iter()
                .for_each(|(day, totals)| *rollups.days.entry(*day).or_default() += *totals);
            run.findings.iter().for_each(|finding| {
                rollups
                    .findings
                    .entry(finding.rule)
                    .or_default()
                    .push((run, finding))
            });
            rollups
                .turns
                .extend(run.costliest_turns.iter().map(|turn| (run, turn)));
            let file = &*run.files[0];
            let folder = folders
                .entry(
                    &file[..file[shared..]
                        .find('/')
                        .map_or(shared, |slash| shared + slash + 1)],
                )
                .or_default();
            folder.0 += 1;
            folder.1 += run.totals;
        }
        rollups.turns.sort_by_key(|(_, turn)| expense(&turn.totals));
        rollups.turns.truncate(COSTLIEST_TURNS);
        rollups.findings.values_mut().for_each(|found| {
            found.sort_by_key(|(run, _)| (run.blame.is_none(), expense(&run.totals)))
        });
        (rollups.models, rollups.folders) =
            (models.into_iter().collect(), folders.into_iter().collect());
        rollups
            .models
            .sort_by_key(|(_, used)| expense(&used.totals));
        rollups
            .folders
            .sort_by_key(|(_, (_, totals))| expense(totals));
        let percentiles = |values: fn(&Summary) -> &[u64]| {
            Percentiles::of(runs.iter().flat_map(values).copied().collect())
        };
        Self {
            first_token: percentiles(|run| &run.first_tokens),
            latency: percentiles(|run| &run.latencies),
            run_time: percentiles(|run| run.active.as_slice()),
            tools: tallies(runs, |run| &run.tools),
            retries: tallies(runs, |run| &run.retries),
            ..rollups
        }
    }
}

/// The length of the path that all runs' files start with. Folders are told apart by the level below it.
fn shared_folder(runs: &[Summary]) -> usize {
    let Some(first) = runs.first().map(|run| run.files[0].as_bytes()) else {
        return 0;
    };
    let common = runs
        .iter()
        .map(|run| {
            run.files[0]
                .bytes()
                .zip(first)
                .take_while(|(a, b)| a == *b)
                .count()
        })
        .min()
        .unwrap_or(0);
    first[..common]
        .iter()
        .rposition(|&byte| byte == b'/')
        .map_or(0, |slash| slash + 1)
}

fn tallies<'a>(
    runs: &'a [Summary],
    of_run: fn(&Summary) -> &[(Text, Tally)],
) -> Vec<(&'a Text, Tallied<'a>)> {
    let mut by_name = BTreeMap::new();
    for (run, (name, tally)) in runs
        .iter()
        .flat_map(|run| of_run(run).iter().map(move |entry| (run, entry)))
    {
        let (sum, example_run) = by_name.entry(name).or_insert((Tally::default(), run));
        if sum.add(tally) {
            *example_run = run;
        }
    }
    let mut tallies: Vec<_> = by_name.into_iter().collect();
    tallies.sort_by_key(|(_, (tally, _))| std::cmp::Reverse((tally.time, tally.count)));
    tallies
}
