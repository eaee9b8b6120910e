//! What a log says about all of its samples: their task, and which scorer judges them.

use super::records::HeaderPart;
use super::sample::Scored;
use crate::formats::fields::{Num, parse_or_default};
use crate::formats::recorder::{Recorder, Trial};
use crate::input::json::{Json, ReadError};
use crate::model::WarningKind;

const NEWEST_VERSION: u32 = 2;

#[derive(Default)]
pub struct Header {
    version: u32,
    task: String,
    first_scorer: String,
    headline_scorer: String,
}

impl Header {
    /// From a file of its own.
    pub fn read(json: &mut Json) -> Self {
        let mut header = Self::default();
        json.walk_records(|json| json.object(|json, key| header.read_key(json, key)));
        header
    }

    /// Consumes the value of one of a log's top-level keys.
    pub fn read_key(&mut self, json: &mut Json, key: &str) -> Result<(), ReadError> {
        json.raw(|text| match key {
            "version" => self.version = parse_or_default::<Num>(text).ordinal(),
            "eval" => {
                let eval: HeaderPart = parse_or_default(text);
                self.task = eval.task.to_string();
                if let Some(scorer) = eval.scorers.first() {
                    self.first_scorer = scorer.name.to_string();
                }
            }
            "results" => {
                let results: HeaderPart = parse_or_default(text);
                self.headline_scorer = results.headline.name.to_string();
            }
            _ => {}
        })
    }

    pub fn has_task(&self) -> bool {
        !self.task.is_empty()
    }

    /// Gives a sample its name, its task and its verdict.
    pub fn judge(&self, sample: &Scored, recorder: &mut Recorder) {
        let mut thread = recorder.thread(sample.root);
        if self.version > NEWEST_VERSION {
            thread.warn(WarningKind::NewerVersion, &format!("v{}", self.version));
        }
        let task = if self.has_task() {
            format!("{}/{}", self.task, sample.id)
        } else {
            sample.id.clone()
        };
        thread.describe_trial(&Trial {
            name: &format!("{task}, epoch {}", sample.epoch),
            task: &task,
            score: self.leading_score(sample),
        });
    }

    fn leading_score(&self, sample: &Scored) -> Option<f64> {
        for scorer in [&self.headline_scorer, &self.first_scorer] {
            if let Some(&score) = sample.scores.get(scorer) {
                return score;
            }
        }
        *sample.scores.values().next()?
    }
}
