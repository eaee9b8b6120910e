//! An eval's trial is one run: its result, and the logs in its `agent` and `steps` folders.

use super::plan::Member;
use super::superseded::leave_out;
use crate::hash::hash;
use crate::layout::split_folder;
use crate::model::{Head, Map, Notice, Notices, Place, Set};
use crate::redact::Id;

const LOG_FOLDERS: [&str; 2] = ["agent/", "steps/"];

/// Those in which an [`Output`](Place::Output) is the trial's own.
const OWN_FOLDERS: [&str; 3] = ["agent/", "steps/", "verifier/"];

const OUTPUT_FOLDERS: [&str; 2] = ["artifacts/", "verifier/"];

/// Gives each member its trial, and drops the logs that another there stands for.
pub fn adopt(members: &mut Vec<Member>, skipped: &mut Vec<Notice>) {
    let folders = TrialFolders::of(members.iter().map(Member::head));
    drop_stray_outputs(members, &folders, skipped);
    if folders.0.is_empty() {
        return;
    }
    let with_trajectory = folders.trials_with(members, is_trajectory);
    let with_original = folders.trials_with(members, |head| head.place == Place::Original);
    let with_prompt = folders.trials_with(members, |head| {
        head.place == Place::Original && head.parent.is_none() && head.about.prompt.is_some()
    });
    let is_in = |head: &Head, trials: &Set<&Id>| {
        let trial = folders.trial_of(head);
        trial.is_some_and(|trial| trials.contains(trial))
    };

    leave_out(members, skipped, "an output of its trial", |head| {
        head.place == Place::MayBeData && folders.find(head, &OUTPUT_FOLDERS).is_some()
    });
    let why = "another log of its trial records the same calls";
    leave_out(members, skipped, why, |head| match head.place {
        Place::Original | Place::Output => false,
        Place::Trajectory { .. } => is_in(head, &with_prompt),
        _ => is_in(head, &with_trajectory),
    });

    let mut waiting = waiting_by_totals(members, &(&with_trajectory | &with_original));
    for member in members {
        let head = &mut member.fragment.head;
        member.trial = folders.trial_of(head).cloned();
        member.only_lends_prompt = is_trajectory(head) && is_in(head, &with_original);
        if member.trial.is_none()
            && let Place::Trajectory {
                totals: Some(totals),
            } = head.place
        {
            member.trial = waiting.get_mut(&totals).and_then(Vec::pop);
        }
        if head.parent.is_none() {
            head.parent.clone_from(&member.trial);
        }
    }
}

/// An output belongs to a trial, once. An agent's is of no use beside its log.
fn drop_stray_outputs(
    members: &mut Vec<Member>,
    folders: &TrialFolders,
    skipped: &mut Vec<Notice>,
) {
    let with_log = folders.trials_with(members, |head| head.place != Place::Output);
    leave_out(members, skipped, "not a trace", |head| {
        if head.place != Place::Output {
            return false;
        }
        let is_of_agent = split_folder(&head.file).0.ends_with("agent/");
        let trial = folders.trial_of(head);
        trial.is_none_or(|trial| is_of_agent && with_log.contains(trial))
    });

    let mut seen = Set::default();
    members.retain(|member| {
        let head = member.head();
        if head.place != Place::Output {
            return true;
        }
        let found = folders.find(head, &OWN_FOLDERS);
        seen.insert(found.map(|(trial, path)| (trial, path.to_owned())))
    });
}

/// What an agent or a verifier left in a trial's folder is no log, so nothing is lost with one
/// that cannot be read.
pub fn excuse_artifacts(members: &[Member], notices: &mut Notices) {
    let heads = members.iter().map(Member::head);
    let trials = heads.filter(|head| matches!(head.place, Place::Trial { .. }));
    let folders: Set<&str> = trials.map(|head| split_folder(&head.file).0).collect();
    let is_artifact = |notice: &mut Notice| {
        let mut places = OUTPUT_FOLDERS
            .iter()
            .flat_map(|name| notice.file.match_indices(name));
        places.any(|(start, _)| folders.contains(&notice.file[..start]))
    };
    let artifacts = notices.problems.extract_if(.., is_artifact);
    notices
        .skipped
        .extend(artifacts.map(|notice| notice.losing(0)));
}

fn is_trajectory(head: &Head) -> bool {
    matches!(head.place, Place::Trajectory { .. })
}

/// The trials with no trajectory in their folder. Files that were moved apart still agree on
/// their token totals.
fn waiting_by_totals(members: &[Member], with_trajectory: &Set<&Id>) -> Map<u64, Vec<Id>> {
    let mut waiting = Map::<u64, Vec<Id>>::default();
    for head in members.iter().map(Member::head) {
        if let Place::Trial {
            totals: Some(totals),
        } = head.place
            && !with_trajectory.contains(&head.thread)
        {
            waiting.entry(totals).or_default().push(head.thread.clone());
        }
    }
    waiting
}

/// Each trial, by a hash of its input and its folder.
pub(super) struct TrialFolders(Map<u64, Id>);

impl TrialFolders {
    pub(super) fn of<'h>(heads: impl Iterator<Item = &'h Head>) -> Self {
        let mut trials = Map::default();
        for head in heads {
            if matches!(head.place, Place::Trial { .. }) {
                let (folder, _) = split_folder(&head.file);
                trials.insert(hash((head.input, folder)), head.thread.clone());
            }
        }
        Self(trials)
    }

    fn trials_with(&self, members: &[Member], has: impl Fn(&Head) -> bool) -> Set<&Id> {
        let heads = members.iter().map(Member::head).filter(|head| has(head));
        heads.filter_map(|head| self.trial_of(head)).collect()
    }

    /// The outermost trial that has this file in one of its log folders.
    pub(super) fn trial_of(&self, head: &Head) -> Option<&Id> {
        let folders: &[&str] = match head.place {
            Place::Output => &OWN_FOLDERS,
            _ => &LOG_FOLDERS,
        };
        self.find(head, folders).map(|(trial, _)| trial)
    }

    /// The same for any folders, with the file's path in the trial.
    fn find<'h>(&self, head: &'h Head, folders: &[&str]) -> Option<(&Id, &'h str)> {
        let mut start = 0;
        for name in head.file.split_inclusive('/') {
            if folders.contains(&name)
                && let Some(trial) = self.0.get(&hash((head.input, &head.file[..start])))
            {
                return Some((trial, &head.file[start..]));
            }
            start += name.len();
        }
        None
    }
}
