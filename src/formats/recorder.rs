//! The one builder that every format feeds. It redacts what it is given and makes the fragments.

use std::ops::{Index, IndexMut};

use super::bodies::Bodies;
use super::{Harvest, Source};
use crate::model::signature::mask;
use crate::model::{
    Body, Failure, Fragment, Head, Kind, Launch, Map, Span, Timing, WarningKind, hash,
};
use crate::redact::{Redactor, Text};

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
    pub harvest: Harvest,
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
            bodies: Bodies::new(&source.reading.keep),
            format,
            by_id: Map::default(),
            harvest: Harvest::default(),
        }
    }

    /// Another recorder for the same file.
    pub fn sibling(&self) -> Self {
        Self::new(self.source, self.format)
    }

    pub fn name(&self, text: &str) -> Text {
        self.redactor.name(text)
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
            let (thread, file) = (self.redactor.name(id), self.source.name.clone());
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
            self.name(id)
        } else {
            self.name(&format!("{id}~{uses}"))
        };
        let label = self.name(label);
        let span = Span {
            id,
            parent: self[parent].id.clone(),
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
        let target = self.redactor.hide(target).0;
        self[at].signature = hash((&self[at].label, mask(&target)));
        self[at].target = self.redactor.quote(&target);
    }

    /// Marks a span as failed. The first code and message given are kept.
    pub fn fail(&mut self, at: At, code: &str, message: &str) {
        let (code, line) = (self.redactor.word(code), self.redactor.quote(message));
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
            failure
                .code
                .fill(&Text::composed(format_args!("exit {code}")));
        }
    }

    /// Notes that a span started the subagent with this thread id, file or alias.
    pub fn launch(&mut self, at: At, child: &str) {
        let launch = Launch {
            span: self[at].id.clone(),
            child: hash(child),
        };
        self.threads[at.thread].body.launches.push(launch);
    }

    pub fn alias(&mut self, at: At, alias: &str) {
        self.threads[at.thread].body.aliases.push(hash(alias));
    }

    pub fn warn(&mut self, at: At, kind: WarningKind, example: &str) {
        let example = self.redactor.word(example);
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
    pub fn finish(mut self) -> Harvest {
        self.harvest.notices.secrets += self.bodies.secrets;
        self.bodies.finish(&mut self.threads);
        for Thread { mut head, body, .. } in self.threads {
            let spans = &body.spans;
            if spans.iter().all(|span| span.kind == Kind::Session) {
                continue;
            }
            head.requests = spans
                .iter()
                .map(|span| span.request)
                .filter(|&request| request != 0)
                .collect();
            head.spans = spans.len();
            head.last_moment = spans.iter().map(|span| span.end).max().unwrap_or(0);
            let lone_failure =
                |span: &Span| span.kind == Kind::Model && span.failed() && span.request == 0;
            head.has_failed_call = !head.is_session && spans.iter().any(lone_failure);
            head.is_stray = spans
                .iter()
                .any(|span| span.kind == Kind::Model && span.parent.is_empty());
            self.harvest.fragments.push(Fragment {
                head,
                body: (self.source.reading.stash)(&body),
            });
        }
        self.harvest
    }
}
