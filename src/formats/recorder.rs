//! The one builder that every format feeds. It redacts what it is given and makes the fragments.

use std::ops::{Index, IndexMut};

use super::Source;
use super::bodies::Bodies;
use crate::archive::Contents;
use crate::model::signature::mask;
use crate::model::{
    Alias, Body, Failure, Head, Kind, Launch, Map, Span, Timing, WarningKind, hash,
};
use crate::redact::{Id, Redactor, Text};

/// Names a span of the recorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct At {
    pub thread: usize,
    pub(super) span: usize,
}

#[derive(Default)]
pub struct Thread {
    pub head: Head,
    pub body: Body,
    /// How often each span id was asked for.
    ids: Map<u64, u32>,
}

pub struct Recorder<'a> {
    pub source: &'a Source<'a>,
    pub redactor: &'a Redactor,
    pub threads: Vec<Thread>,
    /// The agent's working folder, which targets are shown relative to.
    pub folder: String,
    pub(super) bodies: Bodies<'a>,
    format: &'static str,
    by_id: Map<u64, usize>,
    /// What recorders that worked on other parts of the file have made.
    pub contents: Contents,
}

impl Index<At> for Recorder<'_> {
    type Output = Span;
    fn index(&self, at: At) -> &Span {
        &self.threads[at.thread].body.spans[at.span]
    }
}

impl IndexMut<At> for Recorder<'_> {
    fn index_mut(&mut self, at: At) -> &mut Span {
        &mut self.threads[at.thread].body.spans[at.span]
    }
}

impl<'a> Recorder<'a> {
    pub fn new(source: &'a Source<'a>, format: &'static str) -> Self {
        Self {
            source,
            redactor: source.reading.redactor,
            threads: Vec::new(),
            folder: String::new(),
            bodies: Bodies::new(source.reading.writer.text()),
            format,
            by_id: Map::default(),
            contents: Contents::default(),
        }
    }

    /// Another recorder for the same file.
    pub fn sibling(&self) -> Self {
        Self::new(self.source, self.format)
    }

    pub fn name(&self, text: &str) -> Text {
        self.redactor.name(text)
    }

    pub fn id(&self, id: &str) -> Option<Id> {
        self.redactor.optional_id(id)
    }

    pub fn head(&mut self, at: At) -> &mut Head {
        &mut self.threads[at.thread].head
    }

    pub fn set_folder(&mut self, folder: &str) {
        if !folder.is_empty() && self.folder != folder {
            folder.clone_into(&mut self.folder);
        }
    }

    /// The index of the thread with this id, which is made if it is new.
    pub fn thread(&mut self, id: &str) -> usize {
        *self.by_id.entry(hash(id)).or_insert_with(|| {
            let (thread, file) = (self.redactor.id(id), self.source.name.clone());
            let head = Head {
                thread,
                format: self.format.into(),
                file,
                ..Head::default()
            };
            self.threads.push(Thread {
                head,
                ..Thread::default()
            });
            self.threads.len() - 1
        })
    }

    pub fn add(&mut self, thread: usize, span: Span) -> At {
        let spans = &mut self.threads[thread].body.spans;
        spans.push(span);
        At {
            thread,
            span: spans.len() - 1,
        }
    }

    /// The root span of a session log's thread. The analysis gives it its times.
    pub fn session(&mut self, id: &str) -> At {
        let thread = self.thread(id);
        if self.threads[thread].body.spans.is_empty() {
            self.threads[thread].head.is_session = true;
            let (id, label) = (
                self.threads[thread].head.thread.clone(),
                Text::from("session"),
            );
            self.add(
                thread,
                Span {
                    id,
                    name: label.clone(),
                    label,
                    kind: Kind::Session,
                    ..Span::default()
                },
            );
        }
        At { thread, span: 0 }
    }

    /// Opens a span, which is unfinished until it is closed. An id that the thread has used before gets a number.
    pub fn open(&mut self, parent: At, kind: Kind, id: &str, label: &str, start: u64) -> At {
        let uses = *self.threads[parent.thread]
            .ids
            .entry(hash(id))
            .and_modify(|uses| *uses += 1)
            .or_insert(1);
        let id = if uses == 1 && !id.is_empty() {
            self.redactor.id(id)
        } else {
            self.redactor.id(&format!("{id}~{uses}"))
        };
        let label = self.name(label);
        let body = &mut self.threads[parent.thread].body;
        if body.folder.is_empty() {
            body.folder = self.redactor.name(&self.folder);
        }
        let span = Span {
            id,
            parent: Some(self[parent].id.clone()),
            name: label.clone(),
            signature: hash(&label),
            label,
            kind,
            start,
            end: start,
            timing: if start == 0 {
                Timing::Unknown
            } else {
                Timing::Recorded
            },
            unfinished: true,
            call: (kind == Kind::Model).then(Box::default),
            ..Span::default()
        };
        self.add(parent.thread, span)
    }

    pub fn model_call(&mut self, parent: At, id: &str, model: &Text, start: u64) -> At {
        let call = self.open(parent, Kind::Model, id, "chat", start);
        self[call].call_mut().requested = model.clone();
        call
    }

    pub fn tool_call(
        &mut self,
        parent: At,
        id: &str,
        name: &str,
        arguments: &str,
        start: u64,
    ) -> At {
        let tool = self.open(
            parent,
            Kind::Tool,
            id,
            if name.is_empty() { "tool" } else { name },
            start,
        );
        self.arguments(tool, arguments);
        tool
    }

    /// Notes that a span was still at work at this time. Wall clocks step backwards, so it never shrinks.
    pub fn extend(&mut self, at: At, time: u64) {
        let span = &mut self[at];
        if span.start > 0 {
            span.end = span.end.max(time);
        }
    }

    pub fn close(&mut self, at: At, end: u64) {
        self.extend(at, end);
        self[at].unfinished = false;
    }

    /// Says that a span's times are no better than this.
    pub fn doubt(&mut self, at: At, timing: Timing) {
        if self[at].timing != Timing::Unknown {
            self[at].timing = timing;
        }
    }

    /// Sets what a span works on, when that is not in a tool's arguments.
    pub fn aim(&mut self, at: At, target: &str) {
        let target = self.redactor.hide(target).text;
        self[at].signature = hash((&self[at].label, mask(&target)));
        self[at].target = self.redactor.quote(&target);
    }

    /// Marks a span as failed. The first code and message given are kept.
    pub fn fail(&mut self, at: At, code: &str, message: &str) {
        let (code, line) = (self.redactor.name(code), self.redactor.quote(message));
        let is_model = self[at].kind == Kind::Model;
        let failure = self[at].failure.get_or_insert_default();
        failure.code.fill(&code);
        failure.message.fill(&line);
        if is_model {
            failure.diagnose(message);
        }
    }

    /// Marks a request as failed, and keeps the whole message.
    pub fn fail_with_text(&mut self, at: At, code: &str, message: &str) {
        self.fail(at, code, message);
        self.say(at, crate::model::Role::Error, message);
    }

    /// Sets a command's exit code. Any but 0 is a failure.
    pub fn exit(&mut self, at: At, code: i32) {
        self[at].exit_code = Some(code);
        if code != 0 {
            let failure = self[at]
                .failure
                .get_or_insert_with(|| Box::new(Failure::default()));
            failure.code.fill(&Failure::exit_code(code));
        }
    }

    /// Notes that a span started the subagent that has this label or prompt as an alias.
    pub fn launch(&mut self, at: At, label: &str) {
        self.launch_as(at, Alias::of_label(label));
    }

    pub fn launch_as(&mut self, at: At, child: Alias) {
        let span = self[at].id.clone();
        self.threads[at.thread]
            .body
            .launches
            .push(Launch { span, child });
    }

    pub fn alias(&mut self, at: At, label: &str) {
        self.threads[at.thread]
            .body
            .aliases
            .push(Alias::of_label(label));
    }

    pub fn warn(&mut self, at: At, kind: WarningKind, example: &str) {
        let example = self.redactor.name(example);
        self.threads[at.thread]
            .body
            .warnings
            .add_example(kind, 1, &example);
    }

    /// Forgets all of a session but its root.
    pub fn restart(&mut self, session: At) {
        let thread = &mut self.threads[session.thread];
        thread.body.spans.truncate(1);
        thread.body.launches.clear();
        thread.ids.clear();
        thread.head.about.prompt = None;
    }

    /// Stores every thread in which something happened.
    pub fn finish(mut self) -> Contents {
        if let Some(text) = &mut self.bodies.writer {
            text.seal();
            self.contents.notices.secrets += self.bodies.secrets;
        }
        for (slot, Thread { head, mut body, .. }) in self.threads.into_iter().enumerate() {
            if body.spans.iter().all(|span| span.kind == Kind::Session) {
                continue;
            }
            if let Some(text) = &self.bodies.writer {
                body.chunks = text.chunks(slot);
            }
            let fragment = self.source.reading.writer.fragment(head, body);
            self.contents.fragments.push(fragment);
        }
        self.contents
    }
}
