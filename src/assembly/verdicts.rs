//! Makes one verdict of all the rows that judge a run, whatever their order.

use super::matching::Match;
use super::plan::Plan;
use crate::archive::Annotation;
use crate::config::Verdicts;
use crate::model::{About, Check, Map, Set};
use crate::redact::{Id, Redactor};

/// A match, with the depth of its file's folder.
type MatchAtDepth<'r> = (Match<'r>, usize);

/// The matches of all of a batch's results files.
#[derive(Default)]
pub struct Judgements<'r> {
    by_run: Map<usize, Vec<MatchAtDepth<'r>>>,
    /// The JUnit classes that have a test case of each name.
    classes: Map<&'r str, Set<&'r str>>,
}

impl<'r> Judgements<'r> {
    /// `depth` is that of the results file's folder.
    pub fn add(&mut self, found: Match<'r>, depth: usize) {
        let row = found.row;
        if !row.class.is_empty() {
            self.classes
                .entry(&row.task)
                .or_default()
                .insert(&row.class);
        }

        self.by_run
            .entry(found.run)
            .or_default()
            .push((found, depth));
    }

    pub fn apply(&self, plans: &mut [Plan], verdicts: &Verdicts, redactor: &Redactor) {
        for (&run, matches) in &self.by_run {
            let plan = &mut plans[run];
            let mut judged = About::default();
            let mut tasks = Set::default();
            let mut checks = Vec::new();
            for found in nearest(matches) {
                let row = found.row;
                let task = self.task(found, plan, redactor);
                tasks.extend(task.clone());
                if let (Some(message), Some(passed)) = (&row.message, row.passed) {
                    checks.push(Check::new(&row.case, passed, message, redactor));
                }
                judged.absorb_verdict(&About {
                    task,
                    passed: row.passed.or(row.score.map(|score| verdicts.passes(score))),
                    score: row.score,
                    ..About::default()
                });
            }

            // Rows with several names are checks of the run's task, not tasks of their own.
            if tasks.len() > 1 && plan.about.task.is_some() {
                judged.task = None;
            }
            plan.annotate(Annotation {
                task: judged.task,
                passed: judged.passed,
                score: judged.score,
                checks,
                notes: String::new(),
            });
        }
    }

    /// The task that a row gives its run, if it does more than name the run.
    fn task(&self, found: &Match, plan: &Plan, redactor: &Redactor) -> Option<Id> {
        let row = found.row;
        let was_found_by_task = row.run.is_empty();
        if was_found_by_task && plan.about.task.is_some() {
            return None;
        }

        let classes = self.classes.get(row.task.as_str()).map_or(0, Set::len);
        let task = match found.parameter {
            Some(parameter) if was_found_by_task => redactor.optional_id(parameter)?,
            _ if classes > 1 && !row.class.is_empty() => redactor.id(&row.task_in_class()),
            _ => redactor.optional_id(&row.task)?,
        };
        if task.eq_ignore_ascii_case(&plan.id) {
            return None;
        }
        Some(task)
    }
}

/// Leaves out the rows of files that are further from the run than one that has a verdict for it.
fn nearest<'m, 'r>(matches: &'m [MatchAtDepth<'r>]) -> impl Iterator<Item = &'m Match<'r>> {
    let judging = matches
        .iter()
        .filter(|(found, _)| found.row.passed.is_some() || found.row.score.is_some());
    let least_depth = judging.map(|&(_, depth)| depth).max().unwrap_or(0);
    matches
        .iter()
        .filter(move |(_, depth)| *depth >= least_depth)
        .map(|(found, _)| found)
}
