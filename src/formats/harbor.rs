//! A Harbor trial's `result.json`: its task, reward and phases. The trajectories in its folder join it as one run.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Format;
use super::fields::{Num, Obj, Str, first};
use super::recorder::Recorder;
use crate::input::json::Json;
use crate::model::{Alias, Kind, Place, Reported, hash};

pub const FORMAT: Format = Format {
    name: "Harbor",
    recognise: |shape| shape.has("trial_name") && shape.has("task_name"),
    read,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Trial<'a> {
    task_name: Str<'a>,
    trial_name: Str<'a>,
    agent_result: Obj<AgentResult>,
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
    rewards: Obj<BTreeMap<Str<'a>, Num>>,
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

/// Matches a trial with its trajectory when the two files have left their folder.
pub fn fingerprint(input: Num, output: Num) -> Option<u64> {
    let input = input.whole().filter(|&tokens| tokens > 0)?;
    Some(hash((input, output.whole())))
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let _: () = record.parse::<Trial>()?.record(recorder);
        Ok(())
    });
}

impl Trial<'_> {
    fn record(&self, recorder: &mut Recorder) {
        let (root, totals) = (recorder.session(&self.trial_name), &self.agent_result);
        recorder[root].label = "trial".into();
        let whole = Phase {
            started_at: self.started_at.clone(),
            finished_at: self.finished_at.clone(),
        };
        let agent = if self.agent_execution.is_present {
            &*self.agent_execution
        } else {
            &whole
        };
        let phases = [
            ("environment setup", &*self.environment_setup),
            ("agent setup", &self.agent_setup),
            ("agent", agent),
            ("verifier", &self.verifier),
        ];
        for (label, phase) in phases
            .into_iter()
            .filter(|(label, phase)| *label == "agent" || !phase.started_at.is_empty())
        {
            let at = recorder.open(
                root,
                Kind::Group,
                &label.replace(' ', "-"),
                label,
                phase.started_at.time(),
            );
            if !first([&phase.finished_at, &self.finished_at]).is_empty() {
                recorder.close(at, phase.finished_at.time());
            }
            if label == "agent" {
                // These totals count only if the trial has no log of its calls.
                let call = recorder[at].call_mut();
                let [input, cache_read, output] = [
                    totals.n_input_tokens,
                    totals.n_cache_tokens,
                    totals.n_output_tokens,
                ]
                .map(Num::count);
                (call.reported, call.billed) = (
                    Reported {
                        input,
                        cache_read,
                        output,
                        ..Reported::default()
                    },
                    totals.cost_usd.billed(),
                );
                recorder.launch_as(at, Alias::agent_of_trial());
            }
        }
        if self.exception_info.is_present {
            recorder.fail_with_text(
                root,
                &self.exception_info.exception_type,
                &self.exception_info.exception_message,
            );
        }
        let rewards = &self.verifier_result.rewards;
        let reward = rewards
            .get(&Str("reward".into()))
            .or(rewards.values().next())
            .and_then(|reward| reward.float());
        let score = reward.filter(|_| self.reward_valid.0 != "false");
        let passed = score.map(|score| recorder.source.reading.verdicts.passes(score));
        let (title, task) = (
            recorder.name(&self.trial_name),
            recorder.id(&self.task_name),
        );
        let head = recorder.head(root);
        head.place = Place::Trial {
            totals: fingerprint(totals.n_input_tokens, totals.n_output_tokens),
        };
        head.about.title_is_name = true;
        (
            head.about.title,
            head.about.task,
            head.about.score,
            head.about.passed,
        ) = (title, task, score, passed);
    }
}
