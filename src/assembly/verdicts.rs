//! Makes one verdict of all the rows that judge a run, whatever their order.

use super::matching::Match;
use super::plan::Plan;
use crate::archive::Annotation;
use crate::config::Verdicts;
use crate::model::{About, Map, Set};
use crate::redact::{Id, Redactor};

/// The matches of all of a batch's results files.
#[derive(Default)]
pub struct Judgements<'r> {
    by_run: Map<usize, Checks<'r>>,
    /// The JUnit classes that have a test case of each name.
    classes: Map<&'r str, Set<&'r str>>,
}

/// The rows of the files that are nearest to a run.
#[derive(Default)]
struct Checks<'r> {
    depth: usize,
    matches: Vec<Match<'r>>,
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

        let checks = self.by_run.entry(found.run).or_default();
        if depth > checks.depth {
            checks.depth = depth;
            checks.matches.clear();
        }
        if depth == checks.depth {
            checks.matches.push(found);
        }
    }

    pub fn apply(&self, plans: &mut [Plan], verdicts: &Verdicts, redactor: &Redactor) {
        for (&run, checks) in &self.by_run {
            let plan = &mut plans[run];
            let mut judged = About::default();
            let mut tasks = Set::default();
            for found in &checks.matches {
                let row = found.row;
                let task = self.task(found, plan, redactor);
                tasks.extend(task.clone());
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
