//! `PATH#ID`: an input, and which of its runs is meant.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::assembly::Plan;
use crate::model::units::plural;

/// A message lists this many runs to choose from.
const MOST_LISTED: usize = 20;

pub struct Selection {
    pub path: PathBuf,
    /// In lower case.
    wanted: Option<String>,
}

impl Selection {
    pub fn parse(argument: &Path) -> Self {
        let text = argument.to_str().unwrap_or_default();
        match text.rsplit_once('#') {
            Some((path, wanted)) if !argument.exists() => Self {
                path: path.into(),
                wanted: Some(wanted.to_lowercase()),
            },
            _ => Self {
                path: argument.into(),
                wanted: None,
            },
        }
    }

    /// The runs that are meant: those with this name, else those whose id starts so.
    pub fn runs<'a>(&self, plans: &'a [Plan]) -> Result<Vec<&'a Plan>> {
        let all: Vec<&Plan> = plans.iter().collect();
        let Some(wanted) = &self.wanted else {
            return Ok(all);
        };
        for is_meant in [has_name, has_id_starting] {
            let meant: Vec<&Plan> = plans.iter().filter(|plan| is_meant(plan, wanted)).collect();
            if !meant.is_empty() {
                return Ok(meant);
            }
        }
        let path = self.path.display();
        bail!("{path} has no run `{wanted}`. It has:{}", self.list(&all))
    }

    pub fn one_run<'a>(&self, plans: &'a [Plan]) -> Result<&'a Plan> {
        let runs = self.runs(plans)?;
        if let [only] = runs[..] {
            return Ok(only);
        }
        let path = self.path.display();
        let count = plural(runs.len(), "run");
        bail!("{path} has {count}; choose one:{}", self.list(&runs))
    }

    /// A line for each run, with the argument that chooses it.
    fn list(&self, plans: &[&Plan]) -> String {
        let path = self.path.display();
        let mut list = String::new();
        for Plan { id, about, .. } in plans.iter().take(MOST_LISTED) {
            let line = format!("\n  '{path}#{id}'  {} {}", about.task_name(), about.title);
            list += line.trim_end();
        }
        if plans.len() > MOST_LISTED {
            list += &format!("\n  and {} more", plans.len() - MOST_LISTED);
        }
        list
    }
}

fn has_name(plan: &Plan, wanted: &str) -> bool {
    let names = [&*plan.id, &plan.about.title, plan.about.task_name()];
    names.iter().any(|name| name.to_lowercase() == wanted)
}

fn has_id_starting(plan: &Plan, wanted: &str) -> bool {
    plan.id.to_lowercase().starts_with(wanted)
}
