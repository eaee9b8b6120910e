//! Makes the threads and spans of one file, and in the end its fragments.

use super::call::{CallHandle, Model};
use super::draft::{Draft, SpanRef};
use super::span::SpanHandle;
use super::texts::Texts;
use super::thread::ThreadHandle;
use super::traced::TracedSpan;
use crate::archive::Contents;
use crate::config::Verdicts;
use crate::formats::lookup::ById;
use crate::formats::reading::LogFile;
use crate::hash::hash;
use crate::input::json::Damage;
use crate::layout::split_folder;
use crate::model::mask::Folder;
use crate::model::{Head, Kind, Map, Place, Span, Timing, WarningKind};

const ENDINGS: [&str; 6] = ["json", "jsonl", "ndjson", "traj", "gz", "zst"];

pub struct Recorder<'a> {
    file: &'a LogFile<'a>,
    format: &'static str,
    drafts: Vec<Draft>,
    /// The index of each thread's draft.
    slots: ById<usize>,
    texts: Texts<'a>,
    /// What the recorders of other parts of the file have made.
    other_parts: Contents,
}

impl<'a> Recorder<'a> {
    pub fn new(file: &'a LogFile<'a>, format: &'static str) -> Self {
        Self {
            file,
            format,
            drafts: Vec::new(),
            slots: ById::default(),
            texts: Texts::new(file.reading),
            other_parts: Contents::default(),
        }
    }

    /// Relative to its input, and redacted.
    pub fn file_name(&self) -> &'a str {
        &self.file.name
    }

    /// That of the folder that the file is in, if that is within its input.
    pub fn folder_name(&self) -> &'a str {
        self.file_name().rsplit('/').nth(1).unwrap_or_default()
    }

    /// The file's own name, without its endings.
    pub fn file_stem(&self) -> &'a str {
        let (_, name) = split_folder(&self.file.name);
        let mut stem = name;
        while let Some((before, ending)) = stem.rsplit_once('.')
            && ENDINGS
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        {
            stem = before;
        }
        stem
    }

    /// The attributes in which the user's traces have their task and verdict.
    pub fn verdicts(&self) -> &'a Verdicts {
        self.file.reading.verdicts
    }

    /// The agent's working folder from here on. Paths under it are shown relative to it.
    pub fn set_folder(&mut self, folder: &str) {
        if !folder.is_empty() && self.texts.folder_as_logged != folder {
            folder.clone_into(&mut self.texts.folder_as_logged);
            self.texts.folder = Folder::new(&self.texts.redactor.hide(folder).text);
        }
    }

    /// The root span of a session log's thread, which is made if it is new. The analysis gives it
    /// its times.
    pub fn session(&mut self, id: &str) -> SpanRef {
        let draft = self.draft(id);
        if draft.body.spans.is_empty() {
            draft.head.is_session = true;
            draft.push(Span {
                id: draft.head.thread.clone(),
                name: "session".into(),
                label: "session".into(),
                kind: Kind::Session,
                ..Span::default()
            });
        }
        draft.root()
    }

    /// A thread for what is no log, but tells of another's run. Its one span is no step of that.
    pub fn appendix(&mut self, label: &'static str, place: Place, distinction: &str) -> SpanRef {
        let own_hash = hash((self.file_name(), distinction)) >> 16;
        let root = self.session(&format!("{}-{own_hash:012x}", label.replace(' ', "-")));
        let draft = &mut self.drafts[root.slot()];
        draft.head.place = place;
        let span = &mut draft.body.spans[0];
        span.kind = Kind::Other;
        span.label = label.into();
        span.name = label.into();
        span.aside = true;
        root
    }

    /// What the agent handed in, which may be nothing.
    pub fn patch(&mut self, root: SpanRef, patch: &str, time: u64) {
        let span = self.open(root, Kind::Other, "patch", Span::PATCH, time);
        let mut span = self.span(span);
        span.close_untimed();
        span.mark_aside();
        span.add_result(patch);
    }

    /// Opens a span, which is unfinished until it is closed.
    pub fn open(
        &mut self,
        parent: SpanRef,
        kind: Kind,
        id: &str,
        label: &str,
        start: u64,
    ) -> SpanRef {
        let redactor = self.texts.redactor;
        let draft = &mut self.drafts[parent.slot()];
        if draft.body.folder.is_empty() {
            draft.body.folder = redactor.name(self.texts.folder.path());
        }

        let label = redactor.name(label);
        let mut span = Span {
            id: draft.unique_id(id, redactor),
            parent: Some(draft.body.spans[parent.index()].id.clone()),
            name: label.clone(),
            signature: hash(&label),
            label,
            kind,
            start,
            end: start,
            unfinished: true,
            ..Span::default()
        };
        if start == 0 {
            span.timing = Timing::Unknown;
        }
        draft.push(span)
    }

    pub fn model_call(&mut self, parent: SpanRef, id: &str, model: Model, start: u64) -> SpanRef {
        let call = self.open(parent, Kind::Model, id, "chat", start);
        self.call(call).ask(model);
        call
    }

    /// A request that the provider made while it answered `call`, and billed apart.
    pub fn call_beside(&mut self, call: SpanRef, id: &str, label: &str, model: Model) -> SpanRef {
        let redactor = self.texts.redactor;
        let draft = &mut self.drafts[call.slot()];
        let id = draft.unique_id(id, redactor);
        let main = &draft.body.spans[call.index()];
        let label = redactor.name(label);
        let span = Span {
            request: main.request.map(|request| request.tool_call(&id)),
            id,
            parent: main.parent.clone(),
            name: label.clone(),
            label,
            kind: Kind::Model,
            start: main.start,
            end: main.start,
            timing: Timing::Unknown,
            aside: true,
            from_fork: main.from_fork,
            ..Span::default()
        };
        let beside = draft.push(span);
        self.call(beside).ask(model);
        beside
    }

    pub fn tool_call(
        &mut self,
        parent: SpanRef,
        id: &str,
        name: &str,
        arguments: &str,
        start: u64,
    ) -> SpanRef {
        let label = if name.is_empty() { "tool" } else { name };
        let tool = self.open(parent, Kind::Tool, id, label, start);
        self.span(tool).add_arguments(arguments);
        tool
    }

    /// The start of a tool call's time, in which it waited for the user's permission.
    pub fn permission_wait(&mut self, tool: SpanRef, end: u64) {
        let start = self.span(tool).start();
        if start > 0 && end > start {
            let id = format!("{}-permission", self.span(tool).id());
            let wait = self.open(tool, Kind::Wait, &id, "permission", start);
            self.span(wait).close(end);
        }
    }

    /// Adds a tracer's span to its trace.
    pub fn traced(&mut self, traced: &TracedSpan) -> SpanRef {
        let span = traced.redacted(self.texts.redactor);
        self.draft(traced.trace).push(span)
    }

    pub fn span(&mut self, at: SpanRef) -> SpanHandle<'_, 'a> {
        SpanHandle {
            at,
            draft: &mut self.drafts[at.slot()],
            texts: &mut self.texts,
        }
    }

    /// The model call of this span.
    pub fn call(&mut self, at: SpanRef) -> CallHandle<'_, 'a> {
        CallHandle {
            span: &mut self.drafts[at.slot()].body.spans[at.index()],
            texts: &mut self.texts,
        }
    }

    /// The thread that this span is in.
    pub fn thread(&mut self, at: SpanRef) -> ThreadHandle<'_> {
        ThreadHandle {
            draft: &mut self.drafts[at.slot()],
            reading: self.file.reading,
        }
    }

    fn draft(&mut self, id: &str) -> &mut Draft {
        let next_slot = self.drafts.len();
        let slot = *self.slots.entry(id).or_insert(next_slot);
        if slot == next_slot {
            let head = Head {
                thread: self.texts.redactor.id(id),
                format: self.format.into(),
                file: self.file.name.clone(),
                ..Head::default()
            };
            self.drafts.push(Draft::new(slot, head));
        }
        &mut self.drafts[slot]
    }

    /// Warns the file's run of the records that it lost. In a file of many traces, there is no
    /// telling whose a bad record was, but a cut most likely ends the last one.
    pub fn note_damage(&mut self, damage: &Damage) {
        let has_only_sessions = self.drafts.iter().all(|draft| draft.head.is_session);
        let is_one_run = self.drafts.len() == 1 || has_only_sessions;
        let concerned = if is_one_run {
            self.drafts.first_mut()
        } else {
            self.drafts.last_mut()
        };
        let Some(draft) = concerned else {
            return;
        };
        let warnings = &mut draft.body.warnings;
        warnings.add(WarningKind::TornEnd, damage.torn_at.is_some().into());
        warnings.add(WarningKind::BadRecord, damage.refusal.is_some().into());
        if is_one_run {
            warnings.add(WarningKind::BadRecord, damage.bad_records);
        }
    }

    /// Stores every thread in which something happened.
    pub fn finish(mut self) -> Contents {
        let mut contents = self.other_parts;
        if let Some(writer) = &mut self.texts.writer {
            writer.seal();
            contents.notices.secrets += self.texts.secrets;
        }
        for (slot, mut draft) in self.drafts.into_iter().enumerate() {
            if !draft.has_activity() {
                continue;
            }
            if let Some(writer) = &self.texts.writer {
                draft.body.chunks = writer.chunks(slot);
            }
            let fragment = self.file.reading.writer.fragment(draft.head, draft.body);
            contents.fragments.push(fragment);
        }
        contents
    }
}

/// For a file that is read in parts, on several cores.
impl Recorder<'_> {
    /// A recorder for another part.
    pub fn sibling(&self) -> Self {
        Self::new(self.file, self.format)
    }

    /// Takes in what a sibling has finished.
    pub fn absorb(&mut self, part: Contents) {
        self.other_parts.absorb(part);
    }

    /// Gives traces the ids that came after their first spans, by the ids that stood in.
    pub fn rename_traces(&mut self, real_ids: &Map<String, String>) {
        let redactor = self.texts.redactor;
        let mut renamed = Map::default();
        for (stand_in, id) in real_ids {
            renamed.insert(redactor.id(stand_in), redactor.id(id));
        }

        let fragments = self.other_parts.fragments.iter_mut();
        let finished = fragments.map(|fragment| &mut fragment.head);
        let unfinished = self.drafts.iter_mut().map(|draft| &mut draft.head);
        for head in finished.chain(unfinished) {
            if let Some(id) = renamed.get(&head.thread) {
                head.thread = id.clone();
            }
        }
    }
}
