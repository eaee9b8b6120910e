//! What a Harbor trial's result and its ATIF trajectory have in common.

use super::fields::Num;
use crate::hash::hash;

/// Matches a trial with its trajectory when the two files have left their folder.
pub fn totals_fingerprint(input: Num, output: Num) -> Option<u64> {
    let input = input.whole().filter(|&tokens| tokens > 0)?;
    Some(hash((input, output.whole())))
}
