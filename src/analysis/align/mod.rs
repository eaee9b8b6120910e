//! Aligns two lists of steps, so that a diff can show them side by side.
//!
//! A pair of steps scores 2 points if their signatures and outcomes are equal, and 1 if only their
//! signatures are. The alignment with the most points wins.

mod exact;
mod table;

use crate::model::Set;
pub use table::Key;

/// Lists up to this long are aligned exactly. Longer ones go a window at a time, which keeps the
/// work linear.
pub const WINDOW: usize = 20_480;
/// Pairs beyond this part of a window were chosen without seeing what follows.
const TRUSTED: usize = WINDOW * 7 / 8;

/// The pairs of indexes, ascending. On a tie, each step of `a` takes the earliest identical step,
/// else the earliest alike.
pub fn align(a: &[Key], b: &[Key]) -> Vec<(usize, usize)> {
    let pairable_a = Pairable::of(a, b);
    let pairable_b = Pairable::of(b, a);
    align_in_windows(&pairable_a.keys, &pairable_b.keys)
        .into_iter()
        .map(|(i, j)| (pairable_a.indexes[i], pairable_b.indexes[j]))
        .collect()
}

/// The steps of one list whose signature the other list has too. The rest can never pair.
#[derive(Default)]
struct Pairable {
    keys: Vec<Key>,
    /// Where each is in the whole list.
    indexes: Vec<usize>,
}

impl Pairable {
    fn of(list: &[Key], other: &[Key]) -> Self {
        let signatures: Set<u64> = other.iter().map(|key| key.signature).collect();
        let mut pairable = Self::default();
        for (index, key) in list.iter().enumerate() {
            if signatures.contains(&key.signature) {
                pairable.keys.push(*key);
                pairable.indexes.push(index);
            }
        }
        pairable
    }
}

fn align_in_windows(a: &[Key], b: &[Key]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let mut a_start = 0;
    let mut b_start = 0;
    loop {
        while a_start < a.len() && b_start < b.len() && a[a_start] == b[b_start] {
            pairs.push((a_start, b_start));
            a_start += 1;
            b_start += 1;
        }
        let a_rest = &a[a_start..];
        let b_rest = &b[b_start..];
        if a_rest.is_empty() || b_rest.is_empty() {
            return pairs;
        }

        let is_last = a_rest.len() <= WINDOW && b_rest.len() <= WINDOW;
        let mut a_done = 0;
        let mut b_done = 0;
        for (i, j) in exact::align(window(a_rest), window(b_rest)) {
            if is_last || (i < TRUSTED && j < TRUSTED) {
                pairs.push((a_start + i, b_start + j));
                a_done = i + 1;
                b_done = j + 1;
            }
        }
        if is_last {
            return pairs;
        }

        // If the windows have little in common, the longer list is taken to have the extra steps.
        if a_done.max(b_done) < WINDOW / 4 {
            if a_rest.len() > b_rest.len() {
                a_done = WINDOW / 2;
            } else {
                b_done = WINDOW / 2;
            }
        }
        a_start += a_done;
        b_start += b_done;
    }
}

fn window(steps: &[Key]) -> &[Key] {
    &steps[..steps.len().min(WINDOW)]
}
