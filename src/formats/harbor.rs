//! A Harbor trial's `result.json`: its task, reward and phases. The trajectories in its folder
//! join it as one run.

use serde::Deserialize;

use super::fields::{List, Num, Obj, Raw, Str};
use super::format::RecordsFormat;
use super::recorder::{Recorder, SpanRef, Subagent, Total, Trial};
use super::score::{Keys, Score};
use super::shape::Shape;
use super::trial::totals_fingerprint;
use crate::input::json::Json;
use crate::model::{Billing, Cause, Kind, Place, Reported};

pub const RESULT: RecordsFormat = RecordsFormat {
    name: "Harbor",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    shape.has("trial_name") && shape.has("task_name")
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let result: TrialResult = record.parse()?;
        result.record(recorder);
        Ok(())
    });
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct TrialResult<'a> {
    task_name: Str<'a>,
    trial_name: Str<'a>,
    agent_info: Obj<AgentInfo<'a>>,
    agent_result: Obj<AgentResult>,
    /// A trial of several steps has its results and phases in these.
    step_results: List<Obj<TrialResult<'a>>>,
    step_name: Str<'a>,
    verifier_result: Obj<Rewards<'a>>,
    reward_valid: Str<'a>,
    exception_info: Obj<Exception<'a>>,
    environment_setup: Obj<Phase<'a>>,
    agent_setup: Obj<Phase<'a>>,
    agent_execution: Obj<Phase<'a>>,
    verifier: Obj<Phase<'a>>,
    started_at: Str<'a>,
    finished_at: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct AgentInfo<'a> {
    model_info: Obj<ModelInfo<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ModelInfo<'a> {
    name: Str<'a>,
    provider: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AgentResult {
    n_input_tokens: Num,
    n_cache_tokens: Num,
    n_output_tokens: Num,
    cost_usd: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Rewards<'a> {
    rewards: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Exception<'a> {
    exception_type: Str<'a>,
    exception_message: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Phase<'a> {
    started_at: Str<'a>,
    finished_at: Str<'a>,
}

impl ModelInfo<'_> {
    /// Harbor cuts a name at its first slash. A router's part of it decides the price.
    fn full_name(&self) -> String {
        if self.name.contains('/') && !self.provider.is_empty() {
            return format!("{}/{}", self.provider, self.name);
        }
        self.name.to_string()
    }
}

impl TrialResult<'_> {
    fn record(&self, recorder: &mut Recorder) {
        let root = recorder.session(&self.trial_name);
        recorder.span(root).relabel("trial");

        self.record_if_begun("environment setup", &self.environment_setup, root, recorder);
        self.record_if_begun("agent setup", &self.agent_setup, root, recorder);
        let model = self.agent_info.model_info.full_name();
        if self.step_results.is_empty() {
            self.record_attempt(&model, root, recorder);
        }
        for step in self.step_results.iter() {
            step.record_attempt(&model, root, recorder);
        }

        let exception = &self.exception_info;
        if exception.is_present {
            let mut trial = recorder.span(root);
            trial.fail_with_text(&exception.exception_type, &exception.exception_message);
            if let Some(cause) = self.cause_of_exception() {
                trial.set_cause(cause);
            }
        }

        let tokens = &self.agent_result;
        let totals = totals_fingerprint(tokens.n_input_tokens, tokens.n_output_tokens);
        let score = self.reward(recorder.verdicts().score_key());
        let mut thread = recorder.thread(root);
        thread.set_place(Place::Trial { totals });
        thread.describe_trial(&Trial {
            name: &self.trial_name,
            task: &self.task_name,
            score,
        });
    }

    /// By its type or else by the phase that it broke off.
    fn cause_of_exception(&self) -> Option<Cause> {
        let kind = &self.exception_info.exception_type;
        let is_about = |words: &[&str]| words.iter().any(|word| kind.contains(word));
        let attempt = self.step_results.last().map_or(self, |step| step);
        let has_begun = attempt.agent_execution.is_present || attempt.agent_result.is_present;
        if is_about(&["Verifier", "RewardFile", "TestsDir"]) {
            Some(Cause::Verifier)
        } else if is_about(&["AgentTimeout"]) {
            Some(Cause::OutOfTime)
        } else if is_about(&["LengthExceeded"]) {
            Some(Cause::Limit)
        } else if is_about(&["Environment", "Setup"]) || !has_begun {
            Some(Cause::Setup)
        } else if attempt.verifier.is_present && !self.verifier_result.is_present {
            Some(Cause::Verifier)
        } else {
            None
        }
    }

    /// The agent's work on the trial or on one of its steps, and the verifier's.
    fn record_attempt(&self, model: &str, root: SpanRef, recorder: &mut Recorder) {
        let whole_trial = Phase {
            started_at: self.started_at.clone(),
            finished_at: self.finished_at.clone(),
        };
        let phase = if self.agent_execution.is_present {
            &self.agent_execution.fields
        } else {
            &whole_trial
        };
        let agent = self.record_phase("agent", phase, root, recorder);
        recorder.span(agent).launch(Subagent::OfTrial);

        if !self.step_name.is_empty() {
            recorder.span(agent).set_target(&self.step_name);
        }

        let totals = &self.agent_result;
        let usage = Reported {
            input: totals.n_input_tokens.count(),
            cache_read: totals.n_cache_tokens.count(),
            output: totals.n_output_tokens.count(),
            ..Reported::default()
        };
        if usage.usage().is_some() {
            let id = recorder.span(agent).id().to_owned();
            recorder.span(agent).state_total(&Total {
                id,
                model: model.to_owned(),
                usage,
                billing: Billing::billed(totals.cost_usd.billed()),
                ..Total::default()
            });
        }
        if !self.verifier.started_at.is_empty() {
            let verifier = self.record_phase("verifier", &self.verifier, root, recorder);
            recorder.span(verifier).launch(Subagent::Alias("verifier"));
        }
    }

    fn record_if_begun(&self, label: &str, phase: &Phase, root: SpanRef, recorder: &mut Recorder) {
        if !phase.started_at.is_empty() {
            self.record_phase(label, phase, root, recorder);
        }
    }

    fn record_phase(
        &self,
        label: &str,
        phase: &Phase,
        root: SpanRef,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let id = label.replace(' ', "-");
        let span = recorder.open(root, Kind::Group, &id, label, phase.started_at.time());
        if !phase.finished_at.is_empty() || !self.finished_at.is_empty() {
            recorder.span(span).close(phase.finished_at.time());
        }
        span
    }

    /// The one that the config names, else the one called `reward`.
    fn reward(&self, configured: &str) -> Score {
        if self.reward_valid == "false" {
            return Score::Absent;
        }
        let keys = Keys {
            named: [configured, ""],
            usual: "reward",
        };
        Score::parse(self.verifier_result.rewards.json(), &keys)
    }
}
