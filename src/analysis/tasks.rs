//! Groups the runs of a batch, and of its baseline, by the task that they worked on.

use super::summary::Summary;
use crate::model::{Map, Prompt, Set};
use crate::redact::{Id, Text};

/// Suspects are found against at most this many passing runs.
const MOST_REFERENCES: usize = 8;

/// Both lists have the earliest run first.
pub struct Task<'a> {
    pub name: Text,
    pub runs: Vec<&'a Summary>,
    pub baseline: Vec<&'a Summary>,
}

impl<'a> Task<'a> {
    /// The baseline's runs first.
    pub fn all_runs(&self) -> impl Iterator<Item = &'a Summary> {
        self.baseline.iter().chain(&self.runs).copied()
    }

    /// The passing runs that failing ones are held against.
    pub fn passing(&self) -> Vec<&'a Summary> {
        let passing = self.all_runs().filter(|run| run.passed());
        passing.take(MOST_REFERENCES).collect()
    }

    /// Of the batch alone.
    pub fn failing(&self) -> impl Iterator<Item = &'a Summary> {
        self.runs.iter().copied().filter(|run| run.failed())
    }
}

/// The tasks, sorted by name.
pub fn group<'a>(runs: &'a [Summary], baseline: &'a [Summary]) -> Vec<Task<'a>> {
    let mut grouping = Grouping {
        tasks: Vec::new(),
        index_by_identity: Map::default(),
        ids_by_prompt: ids_by_prompt(runs.iter().chain(baseline)),
        prompts_in_both: &exact_prompts(runs) & &exact_prompts(baseline),
    };
    for run in runs {
        grouping.task_of(run).runs.push(run);
    }
    for run in baseline {
        grouping.task_of(run).baseline.push(run);
    }

    let mut tasks = grouping.tasks;
    for task in &mut tasks {
        task.runs.sort_by_key(|run| run.order());
        task.baseline.sort_by_key(|run| run.order());
    }
    tasks.sort_by(|one, other| one.name.cmp(&other.name));
    tasks
}

/// What makes two runs attempts at one task, from the surest sign to the least.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Id(&'a Id),
    ExactPrompt(u64),
    MaskedPrompt(u64),
    RootName(&'a Text),
    /// With nothing to go by, a run is only like its namesake in the other batch.
    Run(&'a Id),
}

struct Grouping<'a> {
    tasks: Vec<Task<'a>>,
    index_by_identity: Map<Identity<'a>, usize>,
    /// The task that has each masked prompt, or `None` if several do.
    ids_by_prompt: Map<u64, Option<&'a Id>>,
    prompts_in_both: Set<u64>,
}

impl<'a> Grouping<'a> {
    fn task_of(&mut self, run: &'a Summary) -> &mut Task<'a> {
        let identity = self.identity(run);
        if let Some(&index) = self.index_by_identity.get(&identity) {
            return &mut self.tasks[index];
        }
        let index = self.tasks.len();
        self.tasks.push(Task {
            name: name(&identity, run),
            runs: Vec::new(),
            baseline: Vec::new(),
        });
        self.index_by_identity.insert(identity, index);
        &mut self.tasks[index]
    }

    fn identity(&self, run: &'a Summary) -> Identity<'a> {
        if let Some(id) = &run.about.task {
            return Identity::Id(id);
        }
        if let Some(prompt) = &run.about.prompt {
            return self.identity_by_prompt(prompt);
        }
        match &run.root_name {
            Some(name) => Identity::RootName(name),
            None => Identity::Run(&run.id),
        }
    }

    /// A UUID or a time in a prompt may be new in every run, or may be what the task is about. It
    /// is the latter if both batches have the same one.
    fn identity_by_prompt(&self, prompt: &Prompt) -> Identity<'a> {
        if let Some(Some(id)) = self.ids_by_prompt.get(&prompt.masked_hash) {
            Identity::Id(id)
        } else if self.prompts_in_both.contains(&prompt.exact_hash) {
            Identity::ExactPrompt(prompt.exact_hash)
        } else {
            Identity::MaskedPrompt(prompt.masked_hash)
        }
    }
}

fn name(identity: &Identity, run: &Summary) -> Text {
    match *identity {
        Identity::Id(id) => id.text().clone(),
        Identity::ExactPrompt(hash) | Identity::MaskedPrompt(hash) => match &run.about.prompt {
            Some(prompt) if !prompt.text.is_empty() => prompt.text.clone(),
            _ => Text::composed(format_args!("prompt {:08x}", hash as u32)),
        },
        Identity::RootName(name) => name.clone(),
        Identity::Run(_) => run.name.clone(),
    }
}

fn ids_by_prompt<'a>(runs: impl Iterator<Item = &'a Summary>) -> Map<u64, Option<&'a Id>> {
    let mut ids = Map::default();
    for run in runs {
        if let (Some(id), Some(prompt)) = (&run.about.task, &run.about.prompt) {
            let known = ids.entry(prompt.masked_hash).or_insert(Some(id));
            if *known != Some(id) {
                *known = None;
            }
        }
    }
    ids
}

fn exact_prompts(runs: &[Summary]) -> Set<u64> {
    let prompts = runs.iter().filter_map(|run| run.about.prompt.as_ref());
    prompts.map(|prompt| prompt.exact_hash).collect()
}
