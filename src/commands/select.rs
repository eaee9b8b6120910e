//! `PATH#ID`: an input, and which of its runs is meant.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::assembly::Plan;
use crate::model::units::plural;

pub struct Selection {
    pub path: PathBuf,
    wanted: Option<String>,
}

impl Selection {
    pub fn parse(argument: &Path) -> Self {
        match argument
            .to_str()
            .and_then(|text| text.rsplit_once('#'))
            .filter(|_| !argument.exists())
        {
            Some((path, wanted)) => Self {
                path: path.into(),
                wanted: Some(wanted.to_lowercase()),
            },
            None => Self {
                path: argument.into(),
                wanted: None,
            },
        }
    }

    /// The runs that are meant, among these.
    pub fn runs(
        &self,
        plans: &[&Plan],
        among: impl Iterator<Item = usize> + Clone,
    ) -> Result<Vec<usize>> {
        let Some(wanted) = &self.wanted else {
            return Ok(among.collect());
        };
        let is_named = |&run: &usize| {
            [
                &*plans[run].id,
                &plans[run].about.title,
                plans[run].about.task_name(),
            ]
            .iter()
            .any(|name| name.to_lowercase() == *wanted)
        };
        let mut runs: Vec<_> = among.clone().filter(is_named).collect();
        if runs.is_empty() {
            runs.extend(
                among
                    .clone()
                    .filter(|&run| plans[run].id.to_lowercase().starts_with(wanted)),
            );
        }
        if runs.is_empty() {
            bail!(
                "{} has no run `{wanted}`. It has:{}",
                self.path.display(),
                self.list(plans, &among.collect::<Vec<_>>())
            );
        }
        Ok(runs)
    }

    pub fn one_run(
        &self,
        plans: &[&Plan],
        among: impl Iterator<Item = usize> + Clone,
    ) -> Result<usize> {
        match self.runs(plans, among)?.as_slice() {
            [only] => Ok(*only),
            runs => bail!(
                "{} has {}; choose one:{}",
                self.path.display(),
                plural(runs.len(), "run"),
                self.list(plans, runs)
            ),
        }
    }

    fn list(&self, plans: &[&Plan], runs: &[usize]) -> String {
        const MOST: usize = 20;
        let line = |plan: &Plan| {
            format!(
                "\n  '{}#{}'  {} {}",
                self.path.display(),
                plan.id,
                plan.about.task_name(),
                plan.about.title
            )
            .trim_end()
            .to_owned()
        };
        let more = (runs.len() > MOST).then(|| format!("\n  and {} more", runs.len() - MOST));
        runs.iter()
            .take(MOST)
            .map(|&run| line(plans[run]))
            .chain(more)
            .collect()
    }
}
