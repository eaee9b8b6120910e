//! A whole file: which agent each line is from, and what the session is called.

use std::borrow::Cow;

use super::agent::{Agent, subagent_id};
use super::records::Line;
use super::side_calls::{self, SideCalls};
use super::totals;
use crate::formats::format::RecordsFormat;
use crate::formats::lookup::ById;
use crate::formats::recorder::{Recorder, SpanRef, Total};
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::{Map, Place, WarningKind};

/// Types of line that say nothing about calls, time or tokens.
const BOOKKEEPING: &[&str] = &[
    "file-history-snapshot",
    "queue-operation",
    "permission-mode",
    "last-prompt",
    "agent-name",
    "tag",
    "pr-link",
    "mode",
    "atis-latch",
    "tools-used",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
];
/// Types of line that an agent takes in.
const ACTIVITY: &[&str] = &[
    "user",
    "assistant",
    "system",
    "progress",
    "attachment",
    "api-request",
    "call-started",
    "cost-state",
];

pub const SESSION: RecordsFormat = RecordsFormat {
    name: "Claude Code",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    match shape.text("type") {
        "summary" => shape.has("leafUuid"),
        "file-history-snapshot" => true,
        other => {
            (ACTIVITY.contains(&other) || BOOKKEEPING.contains(&other)) && shape.has("sessionId")
        }
    }
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut reader = Reader::default();
    json.records(|record| {
        reader.line(&record.parse()?, recorder);
        Ok(())
    });
    for &root in &reader.main_threads {
        recorder.thread(root).set_title(&reader.title.text);
        for total in reader.totals.get(&root).into_iter().flatten() {
            recorder.span(root).state_total(total);
        }
    }
}

#[derive(Default)]
struct Reader {
    /// By the root of each one's thread.
    agents: Map<SpanRef, Agent>,
    /// The roots of those that are no subagents.
    main_threads: Vec<SpanRef>,
    /// The thread that takes the warnings about lines which name none.
    first_thread: Option<SpanRef>,
    /// The name of the subagent that each line is from, for logs that give none.
    subagent_of_line: ById<String>,
    /// A summary describes the session that holds its leaf, which need not be this one.
    summary_of_leaf: ById<String>,
    title: Title,
    side_calls: SideCalls,
    /// The latest `cost-state` of each main thread.
    totals: Map<SpanRef, Vec<Total>>,
}

impl Reader {
    fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        if let Some(summary) = self.summary_of_leaf.remove(&line.uuid) {
            self.title.offer(Author::Summary, &summary);
        }
        self.title.offer(Author::Model, &line.ai_title);
        self.title.offer(Author::User, &line.custom_title);

        match &*line.kind {
            "summary" => {
                let summary = line.summary.to_string();
                self.summary_of_leaf.insert(&line.leaf_uuid, summary);
            }
            _ if line.agent_id == side_calls::AGENT => self.side_calls.line(line, recorder),
            kind if ACTIVITY.contains(&kind) && !line.session_id.is_empty() => {
                self.activity(line, recorder);
            }
            other => self.unread_line(other, recorder),
        }
    }

    fn activity(&mut self, line: &Line, recorder: &mut Recorder) {
        recorder.set_folder(&line.cwd);
        let time = line.timestamp.time();
        let agent = self.agent(line, recorder);
        agent.line(line, time, recorder);

        let root = agent.root();
        if line.kind == "cost-state" {
            let totals = totals::of_each_model("session", &line.model_usage);
            self.totals.insert(root, totals);
        } else if line.kind == "user" && time > 0 {
            // The session has been resumed, and may be killed before it writes another total.
            for total in self.totals.get_mut(&root).into_iter().flatten() {
                total.until.get_or_insert(time);
            }
        }
    }

    fn unread_line(&self, kind: &str, recorder: &mut Recorder) {
        let is_known =
            kind == "attachment" || BOOKKEEPING.contains(&kind) || kind.ends_with("-title");
        if !is_known && let Some(root) = self.first_thread {
            recorder.thread(root).warn(WarningKind::UnknownRecord, kind);
        }
    }

    fn agent(&mut self, line: &Line, recorder: &mut Recorder) -> &mut Agent {
        // The lines about requests have the name of a subagent, but no flag.
        if line.is_sidechain.is_true()
            || (line.is_sidechain.is_empty() && !line.agent_id.is_empty())
        {
            return self.subagent(line, recorder);
        }
        let root = recorder.session(&line.session_id);
        self.first_thread.get_or_insert(root);
        self.agents.entry(root).or_insert_with(|| {
            self.main_threads.push(root);
            describe(root, recorder);
            Agent::main(root)
        })
    }

    fn subagent(&mut self, line: &Line, recorder: &mut Recorder) -> &mut Agent {
        let name = self.subagent_name(line);
        let root = recorder.session(&subagent_id(&line.session_id, &name));
        self.first_thread.get_or_insert(root);
        self.agents.entry(root).or_insert_with(|| {
            describe(root, recorder);
            Agent::subagent(&line.session_id, &name, recorder)
        })
    }

    /// In 1.0.x, only the chain of parents tells which subagent a line is from. It is then named
    /// after its first line.
    fn subagent_name<'l>(&mut self, line: &'l Line) -> Cow<'l, str> {
        if !line.agent_id.is_empty() {
            return Cow::Borrowed(&line.agent_id);
        }
        let name = match self.subagent_of_line.get(&line.parent_uuid) {
            Some(name) => name.clone(),
            None => line.uuid.to_string(),
        };
        self.subagent_of_line.insert(&line.uuid, name.clone());
        Cow::Owned(name)
    }
}

/// A session file has all that its stream has, and more.
fn describe(root: SpanRef, recorder: &mut Recorder) {
    let mut thread = recorder.thread(root);
    thread.set_edition(1);
    thread.set_place(Place::Original);
}

#[derive(Default)]
struct Title {
    author: Option<Author>,
    text: String,
}

/// Where a title is from, with the most trusted last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Author {
    Summary,
    Model,
    User,
}

impl Title {
    fn offer(&mut self, author: Author, text: &str) {
        if !text.is_empty() && Some(author) >= self.author {
            self.author = Some(author);
            text.clone_into(&mut self.text);
        }
    }
}
