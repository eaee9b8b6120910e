//! Groups fragments into runs: each thread goes with its parent, or with its trial.

use anyhow::Result;

use super::plan::{LoadBody, Member, Plan};
use super::{copies, reports, superseded, trials};
use crate::model::{About, Alias, Map, Notices, Place, Set};
use crate::redact::Id;

/// A longer line of parents is a ring.
const DEEPEST: usize = 256;

/// Returns the runs in the order of their first files, and notes each file that another one
/// stands for, or that judges no run.
pub fn plans(mut members: Vec<Member>, load: LoadBody, notices: &mut Notices) -> Result<Vec<Plan>> {
    let is_report = |member: &mut Member| member.head().place == Place::Report;
    let reports: Vec<Member> = members.extract_if(.., is_report).collect();
    let skipped = &mut notices.skipped;
    superseded::drop_older_editions(&mut members, skipped);
    link_named_children(&mut members);
    trials::adopt(&mut members, skipped);
    copies::attribute(&mut members, load)?;

    let mut plans = group(members);
    for plan in &mut plans {
        sort_members(plan);
        describe(plan);
    }
    reports::apply(reports, &mut plans, notices);
    Ok(plans)
}

fn link_named_children(members: &mut [Member]) {
    let mut parents = Map::<Alias, Id>::default();
    for head in members.iter().map(Member::head) {
        for &child in &head.children {
            parents.insert(child, head.thread.clone());
        }
    }
    if parents.is_empty() {
        return;
    }
    for head in members.iter_mut().map(Member::head_mut) {
        let by_thread = parents.get(&Alias::of_thread(&head.thread));
        let by_file = parents.get(&Alias::of_file(&head.file));
        if let Some(parent) = by_thread.or(by_file)
            && *parent != head.thread
        {
            head.parent.get_or_insert_with(|| parent.clone());
        }
    }
}

fn group(members: Vec<Member>) -> Vec<Plan> {
    let mut parents = Map::<Id, Id>::default();
    for head in members.iter().map(Member::head) {
        if let Some(parent) = &head.parent {
            parents.insert(head.thread.clone(), parent.clone());
        }
    }

    let mut plans = Vec::new();
    let mut index_by_id = Map::default();
    for mut member in members {
        let head = member.head_mut();
        if head.parent.is_none() {
            head.parent = parents.get(&head.thread).cloned();
        }
        let id = match &member.trial {
            Some(trial) => trial,
            None => topmost(&member.head().thread, &parents),
        };
        let index = *index_by_id.entry(id.clone()).or_insert(plans.len());
        if index == plans.len() {
            plans.push(Plan {
                id: id.clone(),
                about: About::default(),
                members: Vec::with_capacity(1),
                annotation: None,
            });
        }
        plans[index].members.push(member);
    }
    plans
}

/// The thread at the top of this one's parents. In a ring, every thread finds the same least one.
fn topmost<'a>(thread: &'a Id, parents: &'a Map<Id, Id>) -> &'a Id {
    let lineage = std::iter::successors(Some(thread), |&thread| parents.get(thread));
    let lineage: Vec<&Id> = lineage.take(DEEPEST).collect();
    let top = if lineage.len() < DEEPEST {
        lineage.last()
    } else {
        lineage[DEEPEST / 2..].iter().min_by_key(|id| id.text())
    };
    top.map_or(thread, |top| top)
}

/// Puts the fragments of each thread together. Of two records of a span the first is kept, so the
/// more trusted and the more complete come first.
fn sort_members(plan: &mut Plan) {
    if plan.members.len() == 1 {
        return;
    }
    // Sites that were built with other patterns spell one id in several ways.
    let mut spellings = Set::<Id>::default();
    for head in plan.members.iter_mut().map(Member::head_mut) {
        spellings.insert(head.thread.clone());
        if let Some(first) = spellings.get(&head.thread) {
            head.thread = first.clone();
        }
    }
    plan.members.sort_by_cached_key(|member| {
        let head = member.head();
        let is_subagent = head.thread != plan.id;
        let rank = std::cmp::Reverse(head.rank);
        (is_subagent, head.thread.text().clone(), rank, head.content)
    });
}

fn describe(plan: &mut Plan) {
    for head in plan.members.iter().map(Member::head) {
        if head.thread == plan.id {
            plan.about.absorb(&head.about);
        } else if plan.about.prompt.is_none() && head.parent.as_ref() == Some(&plan.id) {
            plan.about.prompt.clone_from(&head.about.prompt);
        }
    }
}
