//! Matches the rows of one results file with the runs that it applies to.

use std::collections::BTreeMap;

use super::run_names::{Called, RunNames};
use crate::input::results::ResultRow;
use crate::model::Set;
use crate::redact::Redactor;

/// A row that judges a run.
#[derive(Clone, Copy)]
pub struct Match<'r> {
    pub run: usize,
    pub row: &'r ResultRow,
    /// The parameter of a test case, if that is what names the run.
    pub parameter: Option<&'r str>,
}

#[derive(Default)]
pub struct Matching<'r> {
    pub matches: Vec<Match<'r>>,
    pub unmatched: Vec<&'r ResultRow>,
    /// Rows of a name that has several runs, but fewer than it has rows.
    pub surplus: Vec<&'r ResultRow>,
}

/// The rows whose names mean the same several runs, or are only a guess at their run.
#[derive(Default)]
struct Group<'r> {
    parameter: Option<&'r str>,
    /// By their class and name.
    rows: BTreeMap<(&'r str, String), Vec<&'r ResultRow>>,
}

impl<'r> Matching<'r> {
    /// The rows that name one run go first. The others get the runs that are left.
    pub fn of(rows: &'r [ResultRow], names: &RunNames, redactor: &Redactor) -> Self {
        let mut matching = Self::default();
        let mut groups = BTreeMap::<&str, (&[usize], Group)>::new();
        for row in rows {
            let Some((called, parameter)) = look_up(row, names, redactor) else {
                matching.unmatched.push(row);
                continue;
            };
            if let [run] = *called.runs
                && !called.is_guess
            {
                matching.matches.push(Match {
                    run,
                    row,
                    parameter,
                });
                continue;
            }
            let (_, group) = groups
                .entry(called.name)
                .or_insert((called.runs, Group::default()));
            group.parameter = group.parameter.or(parameter);
            let name = (row.class.as_str(), row.subject().to_lowercase());
            group.rows.entry(name).or_default().push(row);
        }

        let named: Set<usize> = matching.matches.iter().map(|found| found.run).collect();
        for (runs, group) in groups.into_values() {
            let mut runs = runs.to_vec();
            runs.retain(|run| !named.contains(run));
            matching.share_out(&group, &runs);
        }
        matching.unmatched.sort_by_key(|row| row.line);
        matching
    }

    /// Rows of one name are repeats of a task, and take its runs in turn. But a single row judges
    /// all of the runs, and a single run has all rows as its checks.
    fn share_out(&mut self, group: &Group<'r>, runs: &[usize]) {
        let mut for_all = Vec::new();
        let mut pairs = Vec::new();
        for rows in group.rows.values() {
            if runs.is_empty() {
                self.unmatched.extend(rows);
            } else if runs.len() == 1 || rows.len() == 1 {
                for_all.extend(rows);
            } else {
                self.surplus.extend(rows.iter().skip(runs.len()));
                pairs.extend(runs.iter().zip(rows.iter().copied()));
            }
        }
        for row in deciding(&for_all) {
            pairs.extend(runs.iter().map(|run| (run, row)));
        }

        let parameter = group.parameter;
        for (&run, row) in pairs {
            self.matches.push(Match {
                run,
                row,
                parameter,
            });
        }
    }
}

/// Of rows that all judge the same runs, the few that decide: for each verdict, and for
/// none, the one with the lowest score.
fn deciding<'r>(rows: &[&'r ResultRow]) -> Vec<&'r ResultRow> {
    let mut deciding = Vec::new();
    for passed in [Some(false), Some(true), None] {
        let score = |row: &ResultRow| row.score.unwrap_or(f64::INFINITY);
        let alike = rows.iter().copied().filter(|row| row.passed == passed);
        deciding.extend(alike.min_by(|one, other| score(one).total_cmp(&score(other))));
    }
    deciding
}

/// Also gives the row's parameter, if only that is a name.
fn look_up<'r, 'n>(
    row: &'r ResultRow,
    names: &'n RunNames,
    redactor: &Redactor,
) -> Option<(Called<'n>, Option<&'r str>)> {
    if !row.class.is_empty()
        && row.run.is_empty()
        && let Some(called) = names.called(&row.task_in_class(), redactor)
    {
        return Some((called, None));
    }
    if let Some(called) = names.called(row.subject(), redactor) {
        return Some((called, None));
    }
    let parameter = row.parameter()?;
    Some((names.called(parameter, redactor)?, Some(parameter)))
}
