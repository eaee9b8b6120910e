//! A trajectory as a run: its answers, the commands in them, and how it ended.

use std::collections::VecDeque;

use super::commands::{self, Commands};
use super::records::{Extra, Trajectory};
use crate::formats::chat::{Conversation, Item, run_id};
use crate::formats::dialogue::{Outcome, Times};
use crate::formats::fields::{Obj, first_non_empty};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, SpanRef, Total, Trial};
use crate::formats::score::Score;
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::units::SECOND;
use crate::model::{Billing, Role};

pub const MINI: RecordsFormat = RecordsFormat {
    name: "mini-swe-agent",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    // The key that names the format is the last but one.
    let looks_so = shape.has("info") && shape.has("messages") && shape.mentions("mini_version");
    looks_so
        || shape
            .text("trajectory_format")
            .starts_with("mini-swe-agent")
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let trajectory: Trajectory = record.parse()?;
        let mut run = Run::new(&trajectory, recorder);
        for message in trajectory.messages_of_steps() {
            run.message(message, recorder);
        }
        run.finish(recorder);
        Ok(())
    });
}

struct Run<'t> {
    trajectory: &'t Trajectory<'t>,
    conversation: Conversation,
    /// For release 1, whose commands are only in the text.
    commands: Option<Commands>,
    /// The ids of the commands whose results are to come, in their order.
    waiting: VecDeque<String>,
    answers: u64,
    has_usage: bool,
}

impl<'t> Run<'t> {
    fn new(trajectory: &'t Trajectory<'t>, recorder: &mut Recorder) -> Self {
        let config = &trajectory.info.config;
        let name = first_non_empty([&trajectory.instance_id, recorder.file_stem()]);
        let root = recorder.session(&run_id(name, identity(trajectory, recorder.file_name())));
        recorder.set_folder(&config.environment.cwd);
        if !trajectory.instance_id.is_empty() {
            recorder.thread(root).describe_trial(&Trial {
                name,
                task: name,
                score: Score::Absent,
            });
        }
        Self {
            trajectory,
            conversation: Conversation::new(root, &config.model.model_name),
            commands: trajectory
                .is_release_1()
                .then(|| Commands::matching(&config.agent.action_regex)),
            waiting: VecDeque::new(),
            answers: 0,
            has_usage: false,
        }
    }

    fn message(&mut self, message: &Item, recorder: &mut Recorder) {
        let extra: Obj<Extra> = message.extra.parse();
        let time = extra.timestamp.time(SECOND).max(message.time());
        let dialogue = &mut self.conversation.dialogue;
        match message.speaker() {
            Role::Assistant => self.answer(message, &extra, time, recorder),
            Role::System => dialogue.note(Role::System, &message.text()),
            _ if extra.response.is_present => self.refused_answer(message, &extra, recorder),
            _ if !self.waiting.is_empty() => self.result(message, &extra, time, recorder),
            _ if self.answers == 0 => self.conversation.prompt(&message.text(), time, recorder),
            _ if extra.interrupt_type == "UserNewTask" => {
                self.conversation.prompt(&message.text(), time, recorder);
            }
            _ => dialogue.note(Role::Context, &message.text()),
        }
    }

    fn call(
        &mut self,
        response: &Item,
        extra: &Extra,
        time: u64,
        recorder: &mut Recorder,
    ) -> SpanRef {
        self.answers += 1;
        self.has_usage |= response.usage.is_present();
        let call = self
            .conversation
            .call(response, Times::until(time), recorder);
        let estimate = Billing::estimated(extra.cost.billed());
        recorder.call(call).add_billing(estimate);
        call
    }

    fn answer<'m>(
        &mut self,
        message: &Item<'m>,
        extra: &Extra<'m>,
        time: u64,
        recorder: &mut Recorder,
    ) {
        self.waiting.clear();
        let response = extra.response_of(message);
        let call = self.call(response, extra, time, recorder);
        if let Some(choice) = response.choices.first()
            && message.reasoning_content.is_empty()
        {
            let thought = &choice.message;
            let reasoning = first_non_empty([&thought.reasoning_content, &thought.reasoning]);
            recorder.span(call).add_text(Role::Reasoning, reasoning);
        }
        self.conversation.add_content(message, call, recorder);

        for action in extra.actions.iter() {
            if self
                .conversation
                .dialogue
                .open_tool(&action.tool_call_id)
                .is_some()
            {
                self.waiting.push_back(action.tool_call_id.to_string());
            } else {
                self.command_in_text(&action.command, call, recorder);
            }
        }
        let text = message.text();
        if let Some(command) = self
            .commands
            .as_ref()
            .and_then(|all| all.only_one_in(&text))
        {
            self.command_in_text(command, call, recorder);
        }
    }

    fn command_in_text(&mut self, command: &str, call: SpanRef, recorder: &mut Recorder) {
        let id = format!("{}-{}", recorder.span(call).id(), self.waiting.len() + 1);
        self.conversation.dialogue.command(&id, command, recorder);
        self.waiting.push_back(id);
    }

    /// A badly formed answer was billed, and lies in the message that refuses it.
    fn refused_answer(&mut self, message: &Item, extra: &Extra, recorder: &mut Recorder) {
        let time = extra.timestamp.time(SECOND);
        let call = self.call(&extra.response, extra, time, recorder);
        self.conversation
            .add_content(&extra.response, call, recorder);
        let dialogue = &mut self.conversation.dialogue;
        dialogue.fail_open_tools("refused", &message.text(), 0, recorder);
        dialogue.note(Role::Context, &message.text());
    }

    fn result(&mut self, message: &Item, extra: &Extra, time: u64, recorder: &mut Recorder) {
        let Some(id) = self.waiting.pop_front() else {
            return;
        };
        let dialogue = &mut self.conversation.dialogue;
        // Commands are run one after the other.
        if let Some(tool) = dialogue.open_tool(&id) {
            recorder.span(tool).place_at(dialogue.latest_time());
        }
        match extra.returncode.exit_code() {
            Some(code) => {
                let text = format!("{}{}", extra.raw_output, extra.exception_info);
                dialogue.result(&id, &text, Outcome::Exited(code), time, recorder);
            }
            None => {
                let text = message.text();
                dialogue.result(&id, &text, commands::outcome_of(&text), time, recorder);
            }
        }
    }

    fn finish(mut self, recorder: &mut Recorder) {
        let info = &self.trajectory.info;
        let exit = self.trajectory.last_words();
        if self.trajectory.was_submitted() {
            if let Some(id) = self.waiting.pop_front() {
                let dialogue = &mut self.conversation.dialogue;
                dialogue.result(&id, "", Outcome::Worked, 0, recorder);
            }
            if !self.trajectory.instance_id.is_empty() || !info.submission.is_empty() {
                let dialogue = &self.conversation.dialogue;
                recorder.patch(dialogue.root(), &info.submission, dialogue.latest_time());
            }
        } else if !info.exit_status.is_empty() {
            if info.model_stats.api_calls.whole() > Some(self.answers) {
                let call = self
                    .conversation
                    .call(&Item::default(), Times::UNKNOWN, recorder);
                recorder.span(call).fail_with_text(&info.exit_status, &exit);
            }
            self.conversation
                .dialogue
                .fail(&info.exit_status, &exit, recorder);
        }
        if !self.has_usage && info.model_stats.instance_cost.billed().is_some() {
            recorder
                .span(self.conversation.dialogue.root())
                .state_total(&Total {
                    billing: Billing::estimated(info.model_stats.instance_cost.billed()),
                    ..Total::default()
                });
        }
        self.conversation.finish(recorder);
    }
}

/// The file is written again after each step, and its first response tells it from all others.
fn identity(trajectory: &Trajectory, file: &str) -> String {
    let mut messages = trajectory.messages.iter();
    if let Some(first) = messages.find(|message| message.speaker() == Role::Assistant) {
        let extra: Obj<Extra> = first.extra.parse();
        let response = extra.response_of(first);
        if !response.id.is_empty() {
            return format!("{} {}", response.id, response.created());
        }
    }
    Item::fingerprint(&trajectory.messages, file).to_string()
}
