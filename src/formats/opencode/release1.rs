//! A session of release 1, or a stream of either release. A message has parts, and a request is
//! the parts from one `step-start` to the next.

use super::records::{Message, Part, time};
use super::session::{Bill, Session};
use crate::formats::dialogue::Times;
use crate::formats::fields::Obj;
use crate::formats::recorder::{Model, Recorder, SpanRef};
use crate::model::Role;

pub fn message(
    message: &Message,
    parts: &[Obj<Part>],
    session: &mut Session,
    recorder: &mut Recorder,
) {
    if message.role == "user" {
        return prompt(message, parts, session, recorder);
    }
    let has_step = parts.iter().any(|part| part.kind.starts_with("step-"));
    if !has_step && !parts.is_empty() && !message.error.is_present {
        // A command that the user ran is written as an answer.
        let times = Times::at(time(message.time.created));
        let reply = session.dialogue.reply(&message.id, times, recorder);
        return session.add_parts(parts, reply, recorder);
    }
    let mut steps: Vec<_> = parts
        .chunk_by(|_, next| next.kind != "step-start")
        .collect();
    if steps.is_empty() {
        steps.push(&[]);
    }
    for (index, &parts) in steps.iter().enumerate() {
        let step = Step {
            message,
            parts,
            index,
            is_last: index + 1 == steps.len(),
        };
        step.record(session, recorder);
    }
}

fn prompt(message: &Message, parts: &[Obj<Part>], session: &mut Session, recorder: &mut Recorder) {
    let mut typed = Vec::new();
    for part in parts {
        match &*part.kind {
            "text" if part.synthetic.is_true() => session.dialogue.note(Role::Context, &part.text),
            "text" => typed.push(part.text.to_string()),
            "file" => typed.push(format!("[{}]", part.filename)),
            _ => {}
        }
    }
    if !typed.is_empty() {
        let time = time(message.time.created);
        session
            .dialogue
            .prompt(&message.id, &typed.join("\n"), time, recorder);
    }
}

struct Step<'s> {
    message: &'s Message<'s>,
    parts: &'s [Obj<Part<'s>>],
    index: usize,
    is_last: bool,
}

impl Step<'_> {
    fn part(&self, kind: &str) -> Option<&Part<'_>> {
        let part = self.parts.iter().find(|part| part.kind == kind);
        part.map(|part| &part.fields)
    }

    fn record(&self, session: &mut Session, recorder: &mut Recorder) {
        let message = self.message;
        let call = self.open(session, recorder);
        let finish = self.part("step-finish");
        let mut bill = Bill {
            start: time(message.time.created) + self.index as u64,
            end: time(message.time.completed),
            model: &message.model_id,
            ..Bill::default()
        };
        if let Some(finish) = finish {
            bill.usage = finish.tokens.reported(session.is_old);
            bill.cost = finish.cost;
            recorder.call(call).set_finish_reason(&finish.reason);
        }
        bill.record(call, recorder);
        session.add_parts(self.parts, call, recorder);

        if self.is_last && message.error.is_present {
            session.note_error(&message.error, self.parts, call, recorder);
        } else if !self.is_last && finish.is_none() {
            recorder.span(call).fail("", "The request was made again.");
        }
    }

    fn open(&self, session: &mut Session, recorder: &mut Recorder) -> SpanRef {
        let message = self.message;
        let model = Model {
            name: &message.model_id,
            provider: &message.provider_id,
        };
        let times = self.times(session.dialogue.latest_time());
        let dialogue = &mut session.dialogue;
        let call = if message.summary.is_true() {
            dialogue.side_call(&message.id, "compaction", model, times, recorder)
        } else {
            dialogue.answer(&message.id, model, times, recorder)
        };
        recorder.span(call).mark_times_inferred();
        call
    }

    /// A message's own times include its tools. The request ends with its last word or tool call.
    fn times(&self, ready: u64) -> Times {
        let mut end = 0;
        for part in self.parts {
            end = end
                .max(time(part.time.end))
                .max(time(part.state.time.start));
        }
        if end == 0 && self.is_last {
            end = time(self.message.time.completed);
        }
        // Only a stream has this. It is when the answer began to arrive, not the request.
        let first_seen = self.parts.first().map_or(0, |part| time(part.time.created));
        if first_seen > 0 && (end == 0 || ready == 0) {
            Times::between(first_seen, end)
        } else if first_seen > 0 || self.index > 0 {
            Times::until(end)
        } else {
            Times::between(time(self.message.time.created), end)
        }
    }
}
