//! What the start and the completion of an item mean to its thread.

use super::item::Item;
use super::thread::Thread;
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Recorder, SpanRef, Subagent};
use crate::model::{Kind, Role, WarningKind};

impl Thread {
    pub fn item_started(&mut self, item: &Item, start: u64, recorder: &mut Recorder) {
        if let Some(name) = item.tool_name() {
            self.tool_of(item, &name, start, recorder);
            return;
        }
        match &*item.plain_type() {
            "agentmessage" | "reasoning" => {
                self.respond(start, recorder);
            }
            "contextcompaction" => {
                let compaction = self.open(Kind::Group, &item.id, "compaction", start, recorder);
                self.container = Some(compaction);
                self.ready = start;
            }
            _ => {}
        }
    }

    /// `start` counts only for a tool call whose start was not logged by itself.
    pub fn item_completed(&mut self, item: &Item, start: u64, end: u64, recorder: &mut Recorder) {
        if let Some(name) = item.tool_name() {
            let tool = self.tool_of(item, &name, start, recorder);
            self.complete_tool(tool, item, end, recorder);
            return;
        }
        match &*item.plain_type() {
            "usermessage" => self.add_prompt(&item.content.text(), end, recorder),
            "agentmessage" | "plan" => {
                let content = item.content.text();
                let text = first_non_empty([&item.text, &content]);
                self.add_to_answer(Role::Assistant, text, end, recorder);
            }
            "reasoning" => {
                let summary = item.summary.text();
                let text = first_non_empty([&item.text, &summary]);
                self.add_to_answer(Role::Reasoning, text, end, recorder);
            }
            "contextcompaction" => {
                if let Some(compaction) = self.container.take() {
                    recorder.span(compaction).close(end);
                }
            }
            "subagentactivity" | "todolist" | "error" => {}
            _ => {
                let mut thread = recorder.thread(self.root);
                thread.warn(WarningKind::UnknownRecord, &item.spelled_type);
            }
        }
    }

    /// The item's tool call, which is opened if it is new.
    fn tool_of(&mut self, item: &Item, name: &str, start: u64, recorder: &mut Recorder) -> SpanRef {
        if let Some(&known) = self.tools.get(&item.id) {
            return known;
        }
        if let Some(response) = self.response {
            recorder.span(response).extend(start);
        }
        self.open_tool(&item.id, name, &item.arguments(), start, recorder)
    }

    fn complete_tool(&mut self, tool: SpanRef, item: &Item, end: u64, recorder: &mut Recorder) {
        let mut span = recorder.span(tool);
        for child in item.spawned() {
            span.launch(Subagent::Thread(child));
        }

        let result = item.result.text();
        let error = item.error.text();
        let output = first_non_empty([&item.aggregated_output, &result, &error]);
        if span.is_open() {
            if !output.is_empty() {
                span.add_result(output);
                self.tools_with_result.insert(tool);
            }
            span.close(end);
        }

        if let Some(code) = item.exit_code.exit_code() {
            span.exit(code);
        }
        let is_flagged = matches!(&*item.status, "failed" | "declined") || item.success == "false";
        if is_flagged || span.has_failed() {
            span.fail(&item.status, output);
        }
    }
}
