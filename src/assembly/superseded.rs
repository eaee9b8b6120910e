//! Leaves out the fragments that others stand for.

use super::plan::Member;
use crate::layout::split_folder;
use crate::model::{Head, Map, Notice, Place, Set};
use crate::redact::Id;

/// Drops each fragment of a site that is there already, from its log or from another site.
pub fn drop_archived_twins(members: &mut Vec<Member>) {
    let identity = |member: &Member| (member.head().thread.key(), member.fragment.body);
    let from_logs = members
        .iter()
        .filter(|member| !member.fragment.is_from_site);
    let mut seen: Set<_> = from_logs.map(identity).collect();
    members.retain(|member| !member.fragment.is_from_site || seen.insert(identity(member)));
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
