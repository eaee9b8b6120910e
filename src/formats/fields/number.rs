//! A field that should be a number, and the things that it may measure.

use crate::model::Count;

const LARGEST_ORDINAL: u64 = 1 << 30;
const LARGEST_BILL: f64 = 1e9;

/// A number, or one in a string. Whole numbers keep every digit.
#[derive(Clone, Copy, Debug, Default)]
pub enum Num {
    #[default]
    Absent,
    Whole(u64),
    Other(f64),
}

impl Num {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        if let Ok(whole) = text.parse() {
            return Self::Whole(whole);
        }
        text.parse().map_or(Self::Absent, Self::Other)
    }

    pub fn float(self) -> Option<f64> {
        match self {
            Self::Whole(number) => Some(number as f64),
            Self::Other(number) if number.is_finite() => Some(number),
            Self::Other(_) | Self::Absent => None,
        }
    }

    /// The nearest whole number, unless it is negative.
    pub fn whole(self) -> Option<u64> {
        match self {
            Self::Whole(number) => Some(number),
            Self::Other(number) if number.is_finite() && number >= 0.0 => {
                Some(number.round() as u64)
            }
            Self::Other(_) | Self::Absent => None,
        }
    }

    pub fn count(self) -> Count {
        self.whole().into()
    }

    /// A small ordinal; 0 if absent.
    pub fn ordinal(self) -> u32 {
        self.whole().unwrap_or(0).min(LARGEST_ORDINAL) as u32
    }

    pub fn exit_code(self) -> Option<i32> {
        Some(self.float()? as i32)
    }

    /// Nanoseconds, given the length of this number's unit. 0 if absent or past the year 2262.
    pub fn time(self, unit: u64) -> u64 {
        let nanoseconds = match self {
            Self::Whole(number) => number.saturating_mul(unit),
            Self::Other(number) => (number * unit as f64).round() as u64,
            Self::Absent => 0,
        };
        if nanoseconds < i64::MAX as u64 {
            nanoseconds
        } else {
            0
        }
    }

    /// The same for a length of time, where 0 is not the same as none.
    pub fn duration(self, unit: u64) -> Option<u64> {
        self.whole().is_some().then(|| self.time(unit))
    }

    /// A cost in dollars. Producers write 0 for a model whose price they do not know.
    pub fn billed(self) -> Option<f64> {
        self.float().filter(|&usd| usd > 0.0 && usd < LARGEST_BILL)
    }
}
