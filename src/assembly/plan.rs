//! Which fragments make a run.

use anyhow::Result;

use super::{Load, Member, Plan, copies};
use crate::model::{About, Map, Notice, Place, Set, hash};
use crate::redact::Text;

/// Returns the runs in the order of their first files, and notes each file that another one stands for.
pub fn plans(mut members: Vec<Member>, load: Load, skipped: &mut Vec<Notice>) -> Result<Vec<Plan>> {
    drop_older_editions(&mut members, skipped);
    link_named_children(&mut members);
    let trials = adopt_into_trials(&mut members, skipped);
    let (mut members, trials): (Vec<_>, Vec<_>) = copies::rule(members, load)?
        .into_iter()
        .zip(trials)
        .filter_map(|(member, trial)| Some((member?, trial)))
        .unzip();

    let linked = members
        .iter()
        .filter(|member| !member.head.parent.is_empty());
    let parents: Map<Text, Text> = linked
        .map(|member| (member.head.thread.clone(), member.head.parent.clone()))
        .collect();
    let (mut plans, mut by_id) = (Vec::<Plan>::new(), Map::default());
    for (mut member, trial) in members.drain(..).zip(trials) {
        const DEEPEST: usize = 256;
        let thread = &member.head.thread;
        // In a ring of parents, every thread finds the same least one.
        let lineage: Vec<_> = std::iter::successors(Some(thread), |thread| parents.get(*thread))
            .take(DEEPEST)
            .collect();
        let top = if lineage.len() < DEEPEST {
            lineage.last()
        } else {
            lineage[DEEPEST / 2..].iter().min()
        };
        let id = trial.unwrap_or_else(|| top.map_or(thread, |top| top).clone());
        member
            .head
            .parent
            .fill(&parents.get(thread).cloned().unwrap_or_default());
        let index = *by_id.entry(id.clone()).or_insert(plans.len());
        if index == plans.len() {
            plans.push(Plan {
                id,
                about: About::default(),
                members: Vec::with_capacity(1),
            });
        }
        plans[index].members.push(member);
    }
    plans.iter_mut().for_each(describe);
    Ok(plans)
}

fn describe(plan: &mut Plan) {
    plan.members.sort_by_key(|member| {
        (
            member.head.thread != plan.id,
            member.head.thread.clone(),
            u32::MAX - member.head.rank,
        )
    });
    for member in &plan.members {
        let about = &member.head.about;
        if member.head.thread == plan.id {
            plan.about.absorb(about);
        } else if plan.about.prompt.is_none() && member.head.parent == plan.id {
            plan.about.prompt.clone_from(&about.prompt);
        }
    }
}

fn folder(file: &str) -> &str {
    file.rfind('/').map_or("", |slash| &file[..=slash])
}

fn leave_out(
    members: &mut Vec<Member>,
    skipped: &mut Vec<Notice>,
    why: &'static str,
    is_left_out: impl Fn(&Member) -> bool,
) {
    let notice = |member: Member| Notice {
        file: member.head.file,
        message: why.into(),
    };
    skipped.extend(
        members
            .extract_if(.., |member| is_left_out(member))
            .map(notice),
    );
}

fn drop_older_editions(members: &mut Vec<Member>, skipped: &mut Vec<Notice>) {
    let rivalries = |member: &Member| {
        let by_folder = (member.head.place == Place::SessionFolder)
            .then(|| hash((member.input, folder(&member.head.file))));
        [Some(hash(&member.head.thread)), by_folder]
            .into_iter()
            .flatten()
    };
    let mut newest = Map::<u64, Option<u32>>::default();
    for member in members
        .iter()
        .filter(|member| member.head.edition.is_some())
    {
        for rivalry in rivalries(member) {
            let edition = newest.entry(rivalry).or_default();
            *edition = member.head.edition.max(*edition);
        }
    }
    leave_out(
        members,
        skipped,
        "the same session is in a newer or fuller log",
        |member| {
            member.head.edition.is_some()
                && rivalries(member).any(|rivalry| newest[&rivalry] > member.head.edition)
        },
    );
}

fn link_named_children(members: &mut [Member]) {
    let claims = members.iter().flat_map(|member| {
        member
            .head
            .children
            .iter()
            .map(|child| (child.clone(), member.head.thread.clone()))
    });
    let claims: Map<Text, Text> = claims.collect();
    for head in members.iter_mut().map(|member| &mut member.head) {
        if let Some(parent) = claims
            .get(&head.thread)
            .or(claims.get(&head.file))
            .filter(|&parent| *parent != head.thread)
        {
            head.parent.fill(parent);
        }
    }
}

/// Puts each log in a trial's `agent` or `steps` folder under that trial, and returns each member's trial.
fn adopt_into_trials(members: &mut Vec<Member>, skipped: &mut Vec<Notice>) -> Vec<Option<Text>> {
    let trials = members
        .iter()
        .filter(|member| matches!(member.head.place, Place::Trial(_)));
    let by_folder: Map<u64, Text> = trials
        .map(|trial| {
            (
                hash((trial.input, folder(&trial.head.file))),
                trial.head.thread.clone(),
            )
        })
        .collect();
    if by_folder.is_empty() {
        return vec![None; members.len()];
    }
    let trial_of = |member: &Member| {
        let file = &*member.head.file;
        let starts = std::iter::once(0).chain(file.match_indices('/').map(|(slash, _)| slash + 1));
        let mut inside = starts.filter(|&start| {
            ["agent/", "steps/"]
                .iter()
                .any(|name| file[start..].starts_with(name))
        });
        inside.find_map(|start| by_folder.get(&hash((member.input, &file[..start]))))
    };
    let is_trajectory = |member: &Member| matches!(member.head.place, Place::Trajectory(_));
    let with_trajectory: Set<&Text> = members
        .iter()
        .filter(|member| is_trajectory(member))
        .filter_map(trial_of)
        .collect();
    leave_out(
        members,
        skipped,
        "its trial's trajectory records the same calls",
        |member| {
            !is_trajectory(member)
                && trial_of(member).is_some_and(|trial| with_trajectory.contains(trial))
        },
    );

    // Files that were moved apart still agree on their token totals.
    let mut waiting = Map::<u64, Vec<Text>>::default();
    for head in members
        .iter()
        .map(|member| &member.head)
        .filter(|head| !with_trajectory.contains(&head.thread))
    {
        if let Place::Trial(totals @ 1..) = head.place {
            waiting.entry(totals).or_default().push(head.thread.clone());
        }
    }
    let adopt = |member: &mut Member| {
        let by_totals = match member.head.place {
            Place::Trajectory(totals) if trial_of(member).is_none() => {
                waiting.get_mut(&totals).and_then(Vec::pop)
            }
            _ => None,
        };
        trial_of(member)
            .cloned()
            .or(by_totals)
            .inspect(|trial| member.head.parent.fill(trial))
    };
    members.iter_mut().map(adopt).collect()
}
