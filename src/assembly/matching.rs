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

/// The rows that have one name for several runs, or only a guess at their run.
struct Group<'r, 'n> {
    runs: &'n [usize],
    parameter: Option<&'r str>,
    rows: Vec<&'r ResultRow>,
}

impl<'r> Matching<'r> {
    /// The rows that name one run go first. The others get the runs that are left.
    pub fn of(rows: &'r [ResultRow], names: &RunNames, redactor: &Redactor) -> Self {
        let mut matching = Self::default();
        let mut groups = BTreeMap::new();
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
            let name = (called.runs[0], &row.class, row.subject().to_lowercase());
            let group = groups.entry(name).or_insert(Group {
                runs: called.runs,
                parameter,
                rows: Vec::new(),
            });
            group.rows.push(row);
        }

        let named: Set<usize> = matching.matches.iter().map(|found| found.run).collect();
        for group in groups.into_values() {
            matching.share_out(&group, &named);
        }
        matching.unmatched.sort_by_key(|row| row.line);
        matching
    }

    /// One row judges all of its runs, and one run has all rows as its checks. Otherwise the rows
    /// are repeats of a task, and take its runs in turn.
    fn share_out(&mut self, group: &Group<'r, '_>, named: &Set<usize>) {
        let Group {
            rows, parameter, ..
        } = group;
        let mut runs = group.runs.to_vec();
        runs.retain(|run| !named.contains(run));

        let pairs: Vec<(usize, &ResultRow)> = match (&runs[..], &rows[..]) {
            ([], _) => return self.unmatched.extend(rows),
            ([run], _) => rows.iter().map(|&row| (*run, row)).collect(),
            (_, [row]) => runs.iter().map(|&run| (run, *row)).collect(),
            _ => {
                self.surplus.extend(rows.iter().skip(runs.len()));
                runs.iter().copied().zip(rows.iter().copied()).collect()
            }
        };
        for (run, row) in pairs {
            let parameter = *parameter;
            self.matches.push(Match {
                run,
                row,
                parameter,
            });
        }
    }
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
