//! Compaction writes old lines again, with their old times.

use super::records::Line;
use crate::formats::lookup::Seen;
use crate::hash::Stable;

#[derive(Default)]
pub struct Replays(Seen);

impl Replays {
    /// Notes the content, and tells whether it was seen before with this line's time.
    pub fn is_replay(&mut self, line: &Line, content: impl Stable) -> bool {
        !line.timestamp.is_empty() && !self.0.is_new((&line.timestamp, content))
    }
}
