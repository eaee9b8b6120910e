//! A batch's figures, added up from its runs' summaries.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::breakdown::{Breakdown, COSTLIEST_TURNS, ModelUse, Tally, TurnUse, by_expense};
use super::findings::{Finding, Rule};
use super::statistics::{Passes, Percentiles};
use super::summary::Summary;
use super::timing::TimeSplit;
use crate::model::Totals;
use crate::model::units::duration;
use crate::redact::Text;

/// The lists have the costliest or the slowest first.
pub struct Rollups<'a> {
    pub runs: usize,
    pub passed: usize,
    pub scored: usize,
    /// The runs that ended in an error where a verdict was to be expected.
    pub crashed: usize,
    pub totals: Totals,
    pub time: TimeSplit,
    pub first_token: Option<Percentiles>,
    pub first_tokens_recorded: u64,
    pub latency: Option<Percentiles>,
    /// Of a run's active time.
    pub run_time: Option<Percentiles>,
    pub models: Vec<(&'a Text, ModelUse)>,
    pub folders: Vec<FolderUse<'a>>,
    /// By the start of each UTC day.
    pub days: BTreeMap<u64, Totals>,
    pub turns: Vec<(&'a Summary, &'a TurnUse)>,
    pub tools: Vec<BatchTally<'a>>,
    /// By error code.
    pub retries: Vec<BatchTally<'a>>,
    pub findings: BTreeMap<Rule, Vec<RunFinding<'a>>>,
}

#[derive(Default)]
pub struct FolderUse<'a> {
    pub path: &'a str,
    pub runs: usize,
    pub totals: Totals,
}

pub struct RunFinding<'a> {
    pub run: &'a Summary,
    pub finding: &'a Finding,
}

pub struct BatchTally<'a> {
    pub name: &'a Text,
    pub tally: Tally,
    /// The run that the tally's example is in.
    pub example_run: &'a Summary,
}

impl<'a> Rollups<'a> {
    /// `lost_records` is how many the batch's files lost, whether or not a run can be blamed.
    pub fn of(runs: &'a [Summary], lost_records: u64) -> Self {
        let mut rollups = Self::of_runs(runs);
        rollups.crashed = runs
            .iter()
            .filter(|run| rollups.is_crashed_attempt(run))
            .count();
        rollups.mark_lower_bounds(lost_records.max(rollups.totals.lost_records));
        rollups
    }

    /// What was lost may have been of any model, folder or day.
    fn mark_lower_bounds(&mut self, lost_records: u64) {
        self.totals.lost_records = lost_records;
        let models = self.models.iter_mut().map(|(_, used)| &mut used.totals);
        let folders = self.folders.iter_mut().map(|folder| &mut folder.totals);
        for totals in models.chain(folders).chain(self.days.values_mut()) {
            totals.lost_records = lost_records;
        }
    }

    /// A coding session that ended in an error was no attempt at a task.
    pub fn is_crashed_attempt(&self, run: &Summary) -> bool {
        run.crashed() && (self.scored > 0 || run.about.task.is_some())
    }

    /// The runs that the pass rate is of.
    pub fn attempts(&self) -> usize {
        self.scored + self.crashed
    }

    /// How many of those came as far as a verdict.
    pub fn judged(&self) -> Passes {
        Passes {
            passed: self.scored,
            runs: self.attempts(),
        }
    }

    fn of_runs(runs: &'a [Summary]) -> Self {
        let first_tokens = gather(runs, |run| &run.breakdown.first_tokens);

        Self {
            runs: runs.len(),
            passed: runs.iter().filter(|run| run.passed()).count(),
            scored: runs.iter().filter(|run| run.about.passed.is_some()).count(),
            crashed: 0,
            totals: runs.iter().map(|run| run.totals).sum(),
            time: time(runs),
            first_tokens_recorded: first_tokens.len() as u64,
            first_token: Percentiles::of(first_tokens),
            latency: Percentiles::of(gather(runs, |run| &run.breakdown.latencies)),
            run_time: Percentiles::of(gather(runs, |run| run.active.as_slice())),
            models: models(runs),
            folders: folders(runs),
            days: days(runs),
            turns: costliest_turns(runs),
            tools: tallies(runs, |breakdown| &breakdown.tools),
            retries: tallies(runs, |breakdown| &breakdown.retries),
            findings: findings(runs),
        }
    }
}

/// Percentiles of a time, as a reader wants them.
pub fn percentiles(times: Option<Percentiles>) -> String {
    match times {
        Some(Percentiles { p50, p95 }) => format!("{} / {}", duration(p50), duration(p95)),
        None => "not recorded".into(),
    }
}

fn gather(runs: &[Summary], values: impl Fn(&Summary) -> &[u64]) -> Vec<u64> {
    runs.iter().flat_map(values).copied().collect()
}

fn time(runs: &[Summary]) -> TimeSplit {
    let mut time = TimeSplit::default();
    for run in runs {
        time.model = time.model.saturating_add(run.time.model);
        time.tools = time.tools.saturating_add(run.time.tools);
    }
    time
}

fn models(runs: &[Summary]) -> Vec<(&Text, ModelUse)> {
    let mut by_name = BTreeMap::<&Text, ModelUse>::new();
    for (model, used) in runs.iter().flat_map(|run| &run.breakdown.models) {
        by_name.entry(model).or_default().add(used);
    }
    let mut models: Vec<_> = by_name.into_iter().collect();
    models.sort_by_key(|(_, used)| by_expense(&used.totals));
    models
}

fn days(runs: &[Summary]) -> BTreeMap<u64, Totals> {
    let mut days = BTreeMap::<u64, Totals>::new();
    for &(day, totals) in runs.iter().flat_map(|run| &run.breakdown.days) {
        *days.entry(day).or_default() += totals;
    }
    days
}

/// Folders are told apart by the level below the one that all runs share.
fn folders(runs: &[Summary]) -> Vec<FolderUse<'_>> {
    let shared = shared_folder_length(runs);
    let mut by_path = BTreeMap::<&str, FolderUse>::new();
    for run in runs {
        let file = &run.files[0];
        let below = file[shared..].find('/').map_or(0, |slash| slash + 1);
        let path = &file[..shared + below];
        let folder = by_path.entry(path).or_default();
        folder.path = path;
        folder.runs += 1;
        folder.totals += run.totals;
    }
    let mut folders: Vec<_> = by_path.into_values().collect();
    folders.sort_by_key(|folder| by_expense(&folder.totals));
    folders
}

fn shared_folder_length(runs: &[Summary]) -> usize {
    let mut shared = runs.first().map_or(&[][..], |run| run.files[0].as_bytes());
    for run in runs {
        let pairs = run.files[0].bytes().zip(shared);
        let alike = pairs.take_while(|(own, other)| own == *other).count();
        shared = &shared[..alike];
    }
    let last_slash = shared.iter().rposition(|&byte| byte == b'/');
    last_slash.map_or(0, |slash| slash + 1)
}

fn costliest_turns(runs: &[Summary]) -> Vec<(&Summary, &TurnUse)> {
    let mut turns = Vec::new();
    for run in runs {
        turns.extend(run.breakdown.costliest_turns.iter().map(|turn| (run, turn)));
    }
    turns.sort_by_key(|(_, turn)| by_expense(&turn.totals));
    turns.truncate(COSTLIEST_TURNS);
    turns
}

fn tallies(
    runs: &[Summary],
    of_run: impl Fn(&Breakdown) -> &[(Text, Tally)],
) -> Vec<BatchTally<'_>> {
    let mut by_name = BTreeMap::new();
    for run in runs {
        for (name, tally) in of_run(&run.breakdown) {
            let sum = by_name.entry(name).or_insert(BatchTally {
                name,
                tally: Tally::default(),
                example_run: run,
            });
            if sum.tally.prefers_example_of(tally) {
                sum.example_run = run;
            }
            sum.tally.add(tally);
        }
    }
    let mut tallies: Vec<_> = by_name.into_values().collect();
    tallies.sort_by_key(|sum| Reverse((sum.tally.time, sum.tally.count)));
    tallies
}

/// Each rule's runs: those that failed first, and then the costliest.
fn findings(runs: &[Summary]) -> BTreeMap<Rule, Vec<RunFinding<'_>>> {
    let mut by_rule = BTreeMap::<Rule, Vec<_>>::new();
    for run in runs {
        for finding in &run.findings {
            by_rule
                .entry(finding.rule)
                .or_default()
                .push(RunFinding { run, finding });
        }
    }
    for found in by_rule.values_mut() {
        found.sort_by_key(|RunFinding { run, .. }| (run.blame.is_none(), by_expense(&run.totals)));
    }
    by_rule
}
