//! Tool calls as the model made them, and their outputs as it read them. How a call ended is told
//! only in the words of its output.

use super::records::{Payload, ToolData};
use crate::formats::codex::thread::Thread;
use crate::formats::fields::{Obj, first_non_empty, parse_or_default};
use crate::formats::lookup::ById;
use crate::formats::recorder::{Recorder, SpanRef, Subagent};
use crate::model::Role;

/// What an output says near its start, and the code of the failure that this means.
const FAILURES: [(&str, &str); 5] = [
    ("rejected by user", "declined"),
    ("aborted by user", "interrupted"),
    ("apply_patch verification failed", "invalid patch"),
    ("unsupported call", "unknown tool"),
    ("failed to parse function arguments", "invalid arguments"),
];
const FAILURE_BYTES: usize = 200;
const STATUS_LINES: usize = 6;

#[derive(Default)]
pub struct Tools {
    /// Commands that are still running, by the id that `write_stdin` polls them with.
    running_commands: ById<SpanRef>,
    /// The file has an item for each web search, which comes before the model's call of it.
    pub has_search_items: bool,
}

impl Tools {
    pub fn call(&self, call: &Payload, time: u64, thread: &mut Thread, recorder: &mut Recorder) {
        let arguments = call.arguments.text();
        thread.container = None;
        thread.respond(time, recorder);
        if let Some(command) = self.polled_command(call, &arguments) {
            thread.tools.insert(&call.call_id, command);
            recorder.span(command).add_text(Role::Arguments, &arguments);
            return;
        }

        let name = first_non_empty([&call.name, "shell"]);
        let tool = thread.open_tool(&call.call_id, name, &arguments, time, recorder);
        // In code mode, `exec` runs a script that calls the real tools, and `wait` waits for it.
        if matches!(name, "exec" | "wait" | "write_stdin") {
            recorder.span(tool).turn_into_group();
            thread.container = Some(tool);
        }
    }

    /// The provider makes it while it answers, so it has no output and no time of its own.
    pub fn search(&self, call: &Payload, time: u64, thread: &mut Thread, recorder: &mut Recorder) {
        if !self.has_search_items {
            thread.respond(time, recorder);
            let tool = thread.open_tool(
                &call.id,
                "web_search",
                &call.arguments.text(),
                time,
                recorder,
            );
            recorder.span(tool).close_untimed();
        }
    }

    fn polled_command(&self, call: &Payload, arguments: &str) -> Option<SpanRef> {
        if call.name != "write_stdin" {
            return None;
        }
        let arguments: Obj<ToolData> = parse_or_default(arguments);
        self.running_commands.get(&arguments.session_id).copied()
    }

    pub fn output(
        &mut self,
        item: &Payload,
        time: u64,
        thread: &mut Thread,
        recorder: &mut Recorder,
    ) {
        thread.ready = time;
        thread.container = None;
        let Some(&tool) = thread.tools.get(&item.call_id) else {
            return;
        };
        let text = item.output.text();
        let output = Output::of(&text);
        let mut span = recorder.span(tool);
        if !thread.tools_with_result.remove(&tool) {
            span.add_result(output.printed);
        }
        if let Some(id) = output.status_after("Process running with session ID ") {
            self.running_commands.insert(id, tool);
            span.extend(time);
            return;
        }

        span.close(time);
        let data: Obj<ToolData> = parse_or_default(&text);
        let metadata: Obj<ToolData> = data.metadata.parse();
        if let Some(code) = output.exit_code().or(metadata.exit_code.exit_code()) {
            span.exit(code);
        }
        if !data.is_present
            && let Some(code) = output.failure()
        {
            span.fail(code, output.printed);
        } else if span.has_failed() {
            span.fail("", output.printed);
        }
        if !data.agent_id.is_empty() && span.label() == "spawn_agent" {
            span.launch(Subagent::Thread(&data.agent_id));
        }
    }
}

/// The lines before `Output:` are Codex's own, and hold ids and timings that differ on every run.
/// An output with no such line is both parts at once.
struct Output<'t> {
    status: &'t str,
    printed: &'t str,
}

impl<'t> Output<'t> {
    fn of(text: &'t str) -> Self {
        let (status, printed) = text.split_once("\nOutput:\n").unwrap_or((text, text));
        Self { status, printed }
    }

    fn status_after(&self, prefix: &str) -> Option<&'t str> {
        let mut lines = self.status.lines().take(STATUS_LINES);
        let rest = lines.find_map(|line| line.strip_prefix(prefix))?;
        Some(rest.trim())
    }

    fn exit_code(&self) -> Option<i32> {
        let code = self.status_after("Process exited with code ");
        code.or(self.status_after("Exit code: "))?.parse().ok()
    }

    fn failure(&self) -> Option<&'static str> {
        let opening = &self.status[..self.status.floor_char_boundary(FAILURE_BYTES)];
        let (_, code) = FAILURES.iter().find(|(sign, _)| opening.contains(sign))?;
        Some(code)
    }
}
