//! A session of release 2, in which each answer is one message.

use super::records::{Info, Message, time};
use super::session::{Bill, Edition, Session};
use crate::formats::dialogue::Times;
use crate::formats::fields::Obj;
use crate::formats::recorder::{Model, Recorder, SpanRef};
use crate::model::{Billing, Reported, Role};

pub fn record(info: &Info, messages: &[Obj<Message>], recorder: &mut Recorder) {
    let mut session = Session::begin(info, Edition::Release2, recorder);
    for message in messages {
        let dialogue = &mut session.dialogue;
        let created = time(message.time.created);
        match &*message.kind {
            "user" => dialogue.prompt(&message.id, &message.text, created, recorder),
            "system" => dialogue.note(Role::System, &message.text),
            "assistant" => answer(message, &mut session, recorder),
            "compaction" => compaction(message, &mut session, recorder),
            "idle" if message.outcome == "interrupted" => dialogue.interrupt(recorder),
            _ => dialogue.note(Role::Context, &message.text),
        }
    }
    session.dialogue.finish(recorder);
    record_excess(info, messages, &mut session, recorder);
}

fn model_of<'m>(message: &'m Message) -> Model<'m> {
    Model {
        name: &message.model.id,
        provider: &message.model.provider,
    }
}

fn bill(message: &Message, call: SpanRef, session: &Session, recorder: &mut Recorder) {
    // Only the messages that an upgrade has copied lack this time.
    let is_old = session.is_old && time(message.time.streamed) == 0;
    let bill = Bill {
        start: time(message.time.created),
        end: time(message.time.completed),
        model: &message.model.id,
        usage: message.tokens.reported(is_old),
        cost: message.cost,
    };
    bill.record(call, recorder);
}

fn answer(message: &Message, session: &mut Session, recorder: &mut Recorder) {
    let end = match time(message.time.streamed) {
        0 => time(message.time.completed),
        streamed => streamed,
    };
    let times = Times::between(time(message.time.created), end);
    let call = session
        .dialogue
        .answer(&message.id, model_of(message), times, recorder);
    bill(message, call, session, recorder);
    recorder.call(call).set_finish_reason(&message.finish);
    session.add_parts(&message.content, call, recorder);
    if message.error.is_present {
        session.note_error(&message.error, &message.content, call, recorder);
    }
}

fn compaction(message: &Message, session: &mut Session, recorder: &mut Recorder) {
    let times = Times::between(time(message.time.created), time(message.time.completed));
    let dialogue = &mut session.dialogue;
    if !message.tokens.is_present {
        dialogue.note(Role::Context, &message.summary);
        return;
    }
    let call = dialogue.side_call(
        &message.id,
        "compaction",
        model_of(message),
        times,
        recorder,
    );
    bill(message, call, session, recorder);
    recorder
        .span(call)
        .add_text(Role::Assistant, &message.summary);
}

/// The session's totals also hold the request that gave it its title, which has no message. Those
/// of a fork leave out what it copied.
fn record_excess(
    info: &Info,
    messages: &[Obj<Message>],
    session: &mut Session,
    recorder: &mut Recorder,
) {
    let since = if info.fork.is_present {
        time(info.time.created)
    } else {
        0
    };
    let mut logged = Reported::default();
    let mut logged_usd = 0.0;
    for message in messages
        .iter()
        .filter(|message| time(message.time.created) >= since)
    {
        logged = logged.plus(message.tokens.logged());
        logged_usd += message.cost.billed().unwrap_or(0.0);
    }
    let excess = info.tokens.logged().since(logged).with_reasoning_added();
    if excess.unless_all_zero().usage().is_none() {
        return;
    }

    let model = Model::named("");
    let call = session
        .dialogue
        .side_call("excess", "side call", model, Times::UNKNOWN, recorder);
    let usd = info.cost.billed().map(|total| total - logged_usd);
    let mut handle = recorder.call(call);
    handle.set_usage(excess);
    handle.add_billing(Billing::estimated(usd.filter(|&usd| usd > 0.0)));
}
