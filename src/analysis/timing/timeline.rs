//! A run's time with the idle stretches cut out, so that a session that was left overnight can
//! still be drawn to scale.

use super::intervals::{self, Interval};
use crate::model::Run;

pub struct Timeline {
    busy: Vec<Interval>,
    /// Where each busy stretch begins on the timeline.
    offsets: Vec<u64>,
    pub length: u64,
}

/// A stretch of time in which a run was idle.
pub struct Gap {
    /// Its place on the timeline.
    pub offset: u64,
    pub length: u64,
}

impl Timeline {
    pub fn of(run: &Run) -> Self {
        let busy = intervals::busy(run, 0);
        let mut offsets = Vec::with_capacity(busy.len());
        let mut length = 0;
        for stretch in &busy {
            offsets.push(length);
            length += intervals::length(stretch);
        }
        Self {
            busy,
            offsets,
            length,
        }
    }

    /// The active time up to a moment.
    pub fn offset(&self, time: u64) -> u64 {
        let begun = self.busy.partition_point(|stretch| stretch.start <= time);
        let Some(latest) = begun.checked_sub(1) else {
            return 0;
        };
        let stretch = &self.busy[latest];
        self.offsets[latest] + (time.min(stretch.end) - stretch.start)
    }

    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        (1..self.busy.len()).map(|next| Gap {
            offset: self.offsets[next],
            length: self.busy[next].start - self.busy[next - 1].end,
        })
    }
}
