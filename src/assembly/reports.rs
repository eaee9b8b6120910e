//! Gives runs their verdicts from a grader's reports, which name only a task. Where a batch has
//! several runs of that task, the paths of the files tell which one a report is on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::plan::{Member, Plan};
use crate::model::units::plural;
use crate::model::{Head, Map, Notice, Notices, Set};
use crate::redact::{Id, Text};

pub fn apply(reports: &[Member], plans: &mut [Plan], notices: &mut Notices) {
    if reports.is_empty() {
        return;
    }
    let mut runs_by_task = Map::<&Id, Vec<(usize, Location)>>::default();
    for (run, plan) in plans.iter().enumerate() {
        if let Some(task) = &plan.about.task {
            let location = Location::of(plan.members[0].head());
            runs_by_task.entry(task).or_default().push((run, location));
        }
    }

    let mut by_run = Map::<usize, Vec<(Closeness, &Head)>>::default();
    let mut unplaced = BTreeMap::<(&Text, &str), usize>::new();
    for report in reports.iter().map(Member::head) {
        let runs = report
            .about
            .task
            .as_ref()
            .and_then(|task| runs_by_task.get(task));
        match nearest(&Location::of(report), runs.map_or(&[], Vec::as_slice)) {
            Ok((closeness, run)) => by_run.entry(run).or_default().push((closeness, report)),
            Err(why) => *unplaced.entry((&report.file, why)).or_default() += 1,
        }
    }

    for (run, reports) in by_run {
        let closest = reports.iter().map(|(closeness, _)| closeness).max();
        for (closeness, report) in &reports {
            if Some(closeness) == closest {
                plans[run].about.absorb_verdict(&report.about);
            }
        }
    }
    for ((file, why), count) in unplaced {
        let cause = Text::composed(format_args!("{} {why}", plural(count, "verdict")));
        notices.cautions.push(Notice::new(file.clone(), cause));
    }
}

/// The one run that is nearest to a report, or why there is none.
fn nearest(
    report: &Location,
    runs: &[(usize, Location)],
) -> Result<(Closeness, usize), &'static str> {
    let mut by_closeness: Vec<(Closeness, usize)> = runs
        .iter()
        .map(|(run, location)| (report.closeness(location), *run))
        .collect();
    by_closeness.sort_unstable();
    match by_closeness[..] {
        [] => Err("left unused, for want of a run of the task"),
        [.., (next, _), (best, _)] if next == best => Err(
            "left unused, since several runs of the task are as near; put each report in the \
             folder of its runs",
        ),
        [.., best] => Ok(best),
    }
}

/// Where a file is.
struct Location {
    input: u64,
    path: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Closeness {
    is_same_input: bool,
    /// How many folders the paths start with together.
    folders: usize,
    /// Such as those of a model or a job, which graders put in their paths.
    shared_words: usize,
    /// Of the run's path. `gpt-5` is nearer to `gpt-5.json` than `gpt-5-mini` is.
    other_words: Reverse<usize>,
}

impl Location {
    fn of(head: &Head) -> Self {
        Self {
            input: head.input,
            path: head.file.clone(),
        }
    }

    fn words(&self) -> Set<&str> {
        self.path.split(|c: char| !c.is_alphanumeric()).collect()
    }

    fn closeness(&self, run: &Self) -> Closeness {
        let is_same_input = self.input == run.input;
        let names = self.path.split('/').zip(run.path.split('/'));
        let folders = names.take_while(|(own, other)| is_same_input && own == other);
        let words = run.words();
        let shared_words = words.intersection(&self.words()).count();
        Closeness {
            is_same_input,
            folders: folders.count(),
            shared_words,
            other_words: Reverse(words.len() - shared_words),
        }
    }
}
