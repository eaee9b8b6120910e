//! Gives runs their verdicts from a grader's reports, which name only a task. Where a batch has
//! several runs of that task, the paths of the files tell which one a report is on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::plan::{Member, Plan};
use crate::hash::hash;
use crate::layout::split_folder;
use crate::model::units::plural;
use crate::model::{Head, Map, Notice, Notices, Set};
use crate::redact::{Id, Text};

pub fn apply(reports: Vec<Member>, plans: &mut [Plan], notices: &mut Notices) {
    if reports.is_empty() {
        return;
    }
    let mut runs_by_task = Map::<&Id, Vec<(usize, &Head)>>::default();
    for (run, plan) in plans.iter().enumerate() {
        if let Some(task) = &plan.about.task {
            let head = plan.members[0].head();
            runs_by_task.entry(task).or_default().push((run, head));
        }
    }

    let folders = RunFolders::of(plans);

    let mut by_run = Map::<usize, Vec<(Closeness, Member)>>::default();
    let mut unplaced = BTreeMap::<(Text, &str), usize>::new();
    for report in reports {
        let head = report.head();
        let runs = head
            .about
            .task
            .as_ref()
            .and_then(|task| runs_by_task.get(task));
        let runs = runs.map_or(&[][..], Vec::as_slice);
        match nearest(head, runs, folders.depth_of(head)) {
            Ok((closeness, run)) => by_run.entry(run).or_default().push((closeness, report)),
            Err(_) if head.about.passed.is_none() => {}
            Err(why) => *unplaced.entry((head.file.clone(), why)).or_default() += 1,
        }
    }

    for (run, reports) in by_run {
        judge(&mut plans[run], reports);
    }
    for ((file, why), count) in unplaced {
        let cause = Text::composed(format_args!("{} {why}", plural(count, "verdict")));
        notices.cautions.push(Notice::new(file, cause));
    }
}

/// The nearest reports give the verdict. The nearest of each other sort join the run with their
/// checks and their output, unless they disagree with that.
fn judge(plan: &mut Plan, mut reports: Vec<(Closeness, Member)>) {
    reports.sort_by_key(|(closeness, _)| Reverse(*closeness));
    // A report that the grader broke off goes before a verdict from further away.
    let verdicts = reports
        .iter()
        .filter(|(_, report)| report.head().about.from_root.task);
    let closest = verdicts.clone().map(|&(closeness, _)| closeness).max();
    for (_, report) in verdicts.filter(|&&(closeness, _)| Some(closeness) == closest) {
        plan.about.absorb_verdict(&report.head().about);
    }

    let mut sorts = Set::default();
    for (_, mut report) in reports {
        let head = report.head();
        let agrees = head.about.passed.is_none() || head.about.passed == plan.about.passed;
        if agrees && sorts.insert(head.format.clone()) {
            report.head_mut().parent = Some(plan.id.clone());
            plan.members.push(report);
        }
    }
}

/// The one run nearest to a report that shares `depth` folders with it, or why there is none.
fn nearest(
    report: &Head,
    runs: &[(usize, &Head)],
    depth: usize,
) -> Result<(Closeness, usize), &'static str> {
    let mut by_closeness: Vec<(Closeness, usize)> = runs
        .iter()
        .map(|&(run, head)| (Closeness::of(report, head), run))
        .collect();
    by_closeness.retain(|(closeness, _)| closeness.folders >= depth);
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

/// Every folder that has a run in it or below it, by a hash of its input and its path.
struct RunFolders(Set<u64>);

impl RunFolders {
    fn of(plans: &[Plan]) -> Self {
        let heads = plans.iter().map(|plan| plan.members[0].head());
        Self(heads.flat_map(folders_above).collect())
    }

    /// That of the innermost one around a report, which is on no run outside it.
    fn depth_of(&self, report: &Head) -> usize {
        folders_above(report)
            .take_while(|folder| self.0.contains(folder))
            .count()
    }
}

fn folders_above(head: &Head) -> impl Iterator<Item = u64> {
    let slashes = head.file.match_indices('/');
    slashes.map(|(end, _)| hash((head.input, &head.file[..end])))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Closeness {
    is_same_input: bool,
    /// How many folders the paths start with together.
    folders: usize,
    /// Such as those of a model or a job, which graders put in their paths.
    shared_words: usize,
    /// The run's folders that the report names whole.
    /// `gpt-5.json` has `gpt-5`, not `gpt-5-mini`.
    named_folders: usize,
}

impl Closeness {
    fn of(report: &Head, run: &Head) -> Self {
        let is_same_input = report.input == run.input;
        let names = report.file.split('/').zip(run.file.split('/'));
        let folders = names.take_while(|(own, other)| is_same_input && own == other);
        let own_words = words(&report.file);
        let run_folders = split_folder(&run.file).0.split_terminator('/');
        let named = run_folders.filter(|folder| words(folder).is_subset(&own_words));
        Self {
            is_same_input,
            folders: folders.count(),
            shared_words: words(&run.file).intersection(&own_words).count(),
            named_folders: named.count(),
        }
    }
}

fn words(path: &str) -> Set<&str> {
    path.split(|c: char| !c.is_alphanumeric()).collect()
}
