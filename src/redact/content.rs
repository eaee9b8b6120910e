//! How much of the traces' text is published.

use serde::{Deserialize, Serialize};

/// A later level is stricter.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// Every message, argument and result
    #[default]
    Full,
    /// The start of each
    Preview,
    /// Structure, timing, tokens and cost only
    None,
}

impl Content {
    /// How much of each text a preview has.
    pub const PREVIEW_CHARS: usize = 200;

    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Preview => "preview",
            Self::None => "none",
        }
    }

    /// Whether a text of this length is sure to be published whole.
    pub fn keeps_whole(self, bytes: usize) -> bool {
        match self {
            Self::Full => true,
            Self::Preview => bytes <= Self::PREVIEW_CHARS,
            Self::None => bytes == 0,
        }
    }
}
