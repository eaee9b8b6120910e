//! Leaves out the fragments that others stand for.

use super::plan::Member;
use crate::hash::hash;
use crate::layout::split_folder;
use crate::model::{Head, Map, Notice, Place, Set};
use crate::redact::Id;

/// Drops each fragment of a site that is there already, from its log or from another site.
pub fn drop_archived_twins(members: &mut Vec<Member>) {
    let from_logs = members
        .iter()
        .filter(|member| !member.fragment.is_from_site);
    let mut seen: Set<_> = from_logs.map(identity).collect();
    let mut is_new =
        |member: &Member| !member.fragment.is_from_site || seen.insert(identity(member));
    members.retain(|member| member.head().place.is_appendix() || is_new(member));

    // Two graders may say the very same of different runs.
    let heads = members.iter().map(Member::head);
    let logs = heads.filter(|head| !head.place.is_appendix());
    let inputs_with_logs: Set<u64> = logs.map(|head| head.input).collect();
    members.retain(|member| {
        let head = member.head();
        !head.place.is_appendix() || is_new(member) || inputs_with_logs.contains(&head.input)
    });
}

/// Two files may have the same spans, and differ in what they say of them.
fn identity(member: &Member) -> u64 {
    let head = member.head();
    let about = &head.about;
    let task = about.task.as_ref().map(Id::key);
    let verdict = (task, about.passed, about.score.map(f64::to_bits));
    hash((
        head.thread.key(),
        member.fragment.body.0,
        head.edition,
        verdict,
    ))
}

/// What the editions of one session have in common.
#[derive(PartialEq, Eq, Hash)]
enum Session {
    Thread(Id),
    Folder { input: u64, path: String },
}

impl Session {
    fn each_of(head: &Head) -> Vec<Self> {
        let mut sessions = vec![Self::Thread(head.thread.clone())];
        if head.place == Place::SessionFolder {
            let (folder, _) = split_folder(&head.file);
            sessions.push(Self::Folder {
                input: head.input,
                path: folder.to_owned(),
            });
        }
        sessions
    }
}

pub(super) fn drop_older_editions(members: &mut Vec<Member>, skipped: &mut Vec<Notice>) {
    let mut newest = Map::<Session, u32>::default();
    for head in members.iter().map(Member::head) {
        let Some(edition) = head.edition else {
            continue;
        };
        for session in Session::each_of(head) {
            let known = newest.entry(session).or_default();
            *known = edition.max(*known);
        }
    }
    let why = "the same session is in a newer or fuller log";
    leave_out(members, skipped, why, |head| {
        let Some(edition) = head.edition else {
            return false;
        };
        let sessions = Session::each_of(head);
        sessions.iter().any(|session| newest[session] > edition)
    });
}

/// Moves the members that pass a test to the skipped files.
pub(super) fn leave_out(
    members: &mut Vec<Member>,
    skipped: &mut Vec<Notice>,
    why: &'static str,
    is_left_out: impl Fn(&Head) -> bool,
) {
    for member in members.extract_if(.., |member| is_left_out(member.head())) {
        skipped.push(Notice::new(member.fragment.head.file, why.into()));
    }
}
