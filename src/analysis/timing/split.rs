//! Whether a run's time went to the model or to its tools.

use serde::{Deserialize, Serialize};

use super::intervals::{Interval, covered_time};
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
            model: wall_time(run, run.of_kind(Kind::Model)),
            tools: wall_time(run, Self::working_tools(run)),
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

/// A span's length, without the time in which a tool call waited for the user's permission.
pub fn working_time(run: &Run, row: usize) -> Option<u64> {
    let waited = work_of(run, row).start - run.spans[row].start;
    Some(run.duration(row)?.saturating_sub(waited))
}

/// A tool gets to work when the last wait in it ends.
fn work_of(run: &Run, row: usize) -> Interval {
    let span = &run.spans[row];
    let mut start = span.start;
    for child in run.children(row).map(|child| &run.spans[child]) {
        if span.kind == Kind::Tool && child.kind == Kind::Wait {
            start = child.end.clamp(start, span.end);
        }
    }
    start..span.end
}

fn wall_time<'a>(run: &Run, spans: impl Iterator<Item = (usize, &'a Span)>) -> u64 {
    let timed = spans.filter(|&(row, _)| run.duration(row).is_some());
    let mut intervals = timed.map(|(row, _)| work_of(run, row)).collect();
    covered_time(&mut intervals)
}
