//! What a log tells of when a step of a dialogue happened.

/// Unix nanoseconds. A time of 0 is not known, and leaves the step untimed.
#[derive(Clone, Copy, Default)]
pub struct Times {
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) start_is_inferred: bool,
}

impl Times {
    pub const UNKNOWN: Self = Self::between(0, 0);

    pub const fn between(start: u64, end: u64) -> Self {
        Self {
            start,
            end,
            start_is_inferred: false,
        }
    }

    /// Its place in time is known, but not its length.
    pub fn at(time: u64) -> Self {
        Self::between(time, 0)
    }

    /// It began as soon as what came before it was over.
    pub fn until(end: u64) -> Self {
        Self {
            start: 0,
            end,
            start_is_inferred: true,
        }
    }

    /// The same as [`until`](Self::until) if its length is not known.
    pub fn lasting(length: Option<u64>, end: u64) -> Self {
        match length {
            Some(length) if length < end => Self::between(end - length, end),
            _ => Self::until(end),
        }
    }

    /// Gives it a place, if it has no time at all.
    pub fn place_at(&mut self, time: u64) {
        if self.start == 0 && self.end == 0 {
            *self = Self::at(time);
        }
    }

    /// With an inferred start filled in. `ready` is the last time that was seen before.
    pub(super) fn after(self, ready: u64) -> Self {
        if !self.start_is_inferred {
            return self;
        }
        if ready == 0 || self.end == 0 {
            return Self::at(self.end);
        }
        Self {
            start: ready.min(self.end),
            ..self
        }
    }
}
