//! What the first line of a rollout says about its thread.

use super::records::{Line, Payload};
use crate::formats::codex::records::time_in_id;
use crate::formats::codex::thread::Thread;
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Recorder, SpanRef};
use crate::model::Role;

/// From the header or, in a file that has lost it, from whatever line comes first.
pub fn open_thread(header: &Line, recorder: &mut Recorder) -> Thread {
    let made_up = format!("rollout-{}", header.timestamp);
    let id = first_non_empty([thread_id(header), &made_up]);
    let mut thread = Thread::new(id, recorder);
    thread.provider = header.payload.model_provider.to_string();
    describe(&header.payload, thread.root, recorder);
    thread
}

/// When the thread was made, if it is a fork of another.
pub fn forked_at(header: &Line) -> Option<u64> {
    if header.payload.forked_from_id.is_empty() {
        return None;
    }
    time_in_id(thread_id(header))
}

fn thread_id<'l>(header: &'l Line) -> &'l str {
    if header.kind == "session_meta" {
        &header.payload.id
    } else {
        &header.payload.thread_id
    }
}

fn describe(meta: &Payload, root: SpanRef, recorder: &mut Recorder) {
    recorder.set_folder(&meta.cwd);
    let instructions = meta.base_instructions.text();
    recorder.span(root).add_text(Role::System, &instructions);

    let mut thread = recorder.thread(root);
    let spawner = meta.source.parent_thread();
    thread.set_parent(first_non_empty([&spawner, &meta.parent_thread_id]));
    thread.set_forked_from(&meta.forked_from_id);
    thread.mark_preferred();
    thread.set_edition(1);
}
