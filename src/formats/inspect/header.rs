//! What a log says about all of its samples: their task, and which scorer judges them.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use super::records::{HeaderPart, Headline};
use super::sample::Scored;
use crate::formats::fields::{Num, parse_or_default};
use crate::formats::recorder::{Recorder, Trial};
use crate::formats::score::{Keys, Score};
use crate::input::json::{Json, ReadError};
use crate::model::WarningKind;

const NEWEST_VERSION: u32 = 2;

#[derive(Default)]
pub struct Header {
    version: u32,
    task: String,
    /// In the order of the task, whose first one leads unless there is a headline.
    scorers: Vec<String>,
    headline_scorer: String,
    headline_key: String,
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
                self.scorers = eval
                    .scorers
                    .iter()
                    .map(|scorer| scorer.name.to_string())
                    .collect();
                self.note_headline(&eval.headline);
            }
            "results" => {
                let results: HeaderPart = parse_or_default(text);
                self.note_headline(&results.headline);
            }
            _ => {}
        })
    }

    fn note_headline(&mut self, headline: &Headline) {
        if !headline.scorer.is_empty() {
            self.headline_scorer = headline.scorer.to_string();
        }
        if !headline.score.is_empty() {
            self.headline_key = headline.score.to_string();
        }
    }

    pub fn has_task(&self) -> bool {
        !self.task.is_empty()
    }

    /// Gives a sample its name, its task and its verdict.
    pub fn judge(&self, sample: &Scored, recorder: &mut Recorder) {
        let score = self.leading_score(&sample.scores, recorder.verdicts().score_key());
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
            score,
        });
    }

    /// `configured` may name a scorer, or a key of one's value. Where the leading scorer gave
    /// nothing, no other stands in for it.
    fn leading_score(&self, scores: &BTreeMap<String, String>, configured: &str) -> Score {
        // A plain score's headline has the scorer's name as its key.
        let is_scorer = |name: &str| scores.contains_key(name);
        let named =
            [configured, &self.headline_key].map(|name| if is_scorer(name) { "" } else { name });
        let keys = Keys {
            named,
            usual: "value",
        };
        let value = match self.leading_scorer(scores, configured) {
            Some(scorer) => scores.get(scorer),
            None => Keys::default().choose(scores),
        };
        match value {
            Some(value) => Score::parse(value, &keys),
            None => Score::one_of(scores),
        }
    }

    fn leading_scorer<'s>(
        &'s self,
        scores: &'s BTreeMap<String, String>,
        configured: &'s str,
    ) -> Option<&'s str> {
        if scores.contains_key(configured) || self.scorers.iter().any(|name| name == configured) {
            return Some(configured);
        }
        if let Some((scorer, _)) = scores.iter().find(|(_, value)| has_key(value, configured)) {
            return Some(scorer);
        }
        if !self.headline_scorer.is_empty() {
            return Some(&self.headline_scorer);
        }
        self.scorers.first().map(String::as_str)
    }
}

fn has_key(value: &str, key: &str) -> bool {
    value.starts_with('{')
        && parse_or_default::<BTreeMap<String, IgnoredAny>>(value).contains_key(key)
}
