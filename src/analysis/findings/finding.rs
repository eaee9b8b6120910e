//! What a rule reports.

use serde::{Deserialize, Serialize};

use crate::model::Span;
use crate::redact::Id;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    AuthenticationFailed,
    BrokenStream,
    LengthCut,
    Loop,
    CacheLost,
    StepExplosion,
    Retries,
    ToolBound,
}

impl Rule {
    pub fn title(self) -> &'static str {
        match self {
            Self::AuthenticationFailed => "Authentication failed",
            Self::BrokenStream => "Broken stream",
            Self::LengthCut => "Answer cut short",
            Self::Loop => "Loop",
            Self::CacheLost => "Cache lost",
            Self::StepExplosion => "Step explosion",
            Self::Retries => "Retries",
            Self::ToolBound => "Tool-bound",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
    pub span_id: Id,
    /// A sentence. What stands between backticks is from the trace.
    pub evidence: String,
}

impl Finding {
    pub(super) fn new(rule: Rule, span: &Span, evidence: String) -> Self {
        Self {
            rule,
            span_id: span.id.clone(),
            evidence,
        }
    }
}
