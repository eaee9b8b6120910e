//! Whether a run's time went to the model or to its tools.

use serde::{Deserialize, Serialize};

use super::intervals::covered_time;
use crate::model::{Kind, Run, Span};

/// The wall time during which some model call, and some tool, was at work.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TimeSplit {
    pub model: u64,
    pub tools: u64,
}

impl TimeSplit {
    pub fn of(run: &Run) -> Self {
        Self {
            model: wall_time(run.of_kind(Kind::Model)),
            tools: wall_time(Self::working_tools(run)),
        }
    }

    /// A tool that runs a subagent spends its time on that one's calls, and is left out.
    pub fn working_tools(run: &Run) -> impl Iterator<Item = (usize, &Span)> {
        let mut model_rows = run.of_kind(Kind::Model).map(|(row, _)| row).peekable();
        run.of_kind(Kind::Tool).filter(move |&(tool, _)| {
            while model_rows.peek().is_some_and(|&model| model < tool) {
                model_rows.next();
            }
            let inside = run.descendants(tool);
            !model_rows.peek().is_some_and(|next| inside.contains(next))
        })
    }
}

fn wall_time<'a>(spans: impl Iterator<Item = (usize, &'a Span)>) -> u64 {
    let mut intervals = spans.map(|(_, span)| span.start..span.end).collect();
    covered_time(&mut intervals)
}
