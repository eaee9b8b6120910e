//! Aligns two lists of steps: 2 points for a pair with equal signature and outcome, 1 for equal signature alone.
//!
//! That is a longest common subsequence with two tokens a step, which is computed 64 cells at a time.

use crate::model::{Map, Set};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub signature: u64,
    pub outcome: u64,
}

/// Lists up to this long are aligned exactly. Longer ones go a window at a time, which keeps the work linear.
pub const WINDOW: usize = 20_480;

/// The pairs of indexes, ascending. On a tie, each step of `a` takes the earliest identical step, else the earliest alike.
pub fn align(a: &[Key], b: &[Key]) -> Vec<(usize, usize)> {
    // A step whose signature the other list lacks can never pair.
    let pairable = |own: &[Key], other: &[Key]| -> (Vec<usize>, Vec<Key>) {
        let known: Set<u64> = other.iter().map(|key| key.signature).collect();
        own.iter()
            .copied()
            .enumerate()
            .filter(|(_, key)| known.contains(&key.signature))
            .unzip()
    };
    let ((a_indexes, a), (b_indexes, b)) = (pairable(a, b), pairable(b, a));
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    loop {
        let same = a[i..]
            .iter()
            .zip(&b[j..])
            .take_while(|(a, b)| a == b)
            .count();
        pairs.extend((0..same).map(|step| (i + step, j + step)));
        (i, j) = (i + same, j + same);
        if i == a.len() || j == b.len() {
            break;
        }
        let (a_end, b_end) = (a.len().min(i + WINDOW), b.len().min(j + WINDOW));
        let mut found = align_exactly(&a[i..a_end], &b[j..b_end]);
        let is_last = a_end == a.len() && b_end == b.len();
        // Pairs near a window's edge were chosen without seeing what follows.
        const TRUSTED: usize = WINDOW * 7 / 8;
        found.retain(|&(a, b)| is_last || a < TRUSTED && b < TRUSTED);
        pairs.extend(found.iter().map(|(a, b)| (i + a, j + b)));
        if is_last {
            break;
        }
        let (mut a_step, mut b_step) = found.last().map_or((0, 0), |(a, b)| (a + 1, b + 1));
        if a_step.max(b_step) < WINDOW / 4 {
            *(if a.len() - i > b.len() - j {
                &mut a_step
            } else {
                &mut b_step
            }) = WINDOW / 2;
        }
        (i, j) = (i + a_step, j + b_step);
    }
    pairs
        .into_iter()
        .map(|(a, b)| (a_indexes[a], b_indexes[b]))
        .collect()
}

/// A token: a signature with its outcome, or alone.
type Token = (u64, Option<u64>);

fn tokens(key: &Key) -> [Token; 2] {
    [(key.signature, Some(key.outcome)), (key.signature, None)]
}

/// The table of best scores for the ends of both lists. A row has two bits for each step of `b`, last step first, and
/// a clear bit is a point.
struct Table {
    steps: usize,
    /// The steps of `b` that have each token, ascending.
    places: Map<Token, Vec<usize>>,
    /// The bits of each frequent token. A rare one's are set when needed.
    masks: Map<Token, Vec<u64>>,
    scratch: Vec<u64>,
}

impl Table {
    fn new(b: &[Key]) -> Self {
        let (mut places, words) = (
            Map::<Token, Vec<usize>>::default(),
            (2 * b.len()).div_ceil(64),
        );
        b.iter().enumerate().for_each(|(step, key)| {
            tokens(key)
                .into_iter()
                .for_each(|token| places.entry(token).or_default().push(step))
        });
        let mask = |(token, steps): (&Token, &Vec<usize>)| {
            let mut mask = vec![0; words];
            flip(&mut mask, token, steps, b.len());
            (*token, mask)
        };
        let masks = places
            .iter()
            .filter(|(_, steps)| steps.len() > words / 16)
            .map(mask)
            .collect();
        Self {
            steps: b.len(),
            places,
            masks,
            scratch: vec![0; words],
        }
    }

    /// Turns the row for the steps after this one into the row that includes it.
    fn advance(&mut self, row: &mut [u64], key: &Key) {
        for token in tokens(key) {
            match (self.masks.get(&token), self.places.get(&token)) {
                (Some(mask), _) => add_matches(row, mask),
                (None, Some(steps)) => {
                    flip(&mut self.scratch, &token, steps, self.steps);
                    add_matches(row, &self.scratch);
                    flip(&mut self.scratch, &token, steps, self.steps);
                }
                (None, None) => {}
            }
        }
    }

    /// The row's best score against `b[from..]`.
    fn score(&self, row: &[u64], from: usize) -> u32 {
        let bits = 2 * (self.steps - from);
        let partial = row
            .get(bits / 64)
            .map_or(0, |word| (!word & ((1 << (bits % 64)) - 1)).count_ones());
        row[..bits / 64]
            .iter()
            .map(|word| word.count_zeros())
            .sum::<u32>()
            + partial
    }

    fn next_place(&self, token: &Token, from: usize) -> Option<usize> {
        let steps = self.places.get(token)?;
        steps
            .get(steps.partition_point(|&step| step < from))
            .copied()
    }
}

fn flip(mask: &mut [u64], token: &Token, steps: &[usize], length: usize) {
    for bit in steps
        .iter()
        .map(|step| 2 * (length - 1 - step) + usize::from(token.1.is_none()))
    {
        mask[bit / 64] ^= 1 << (bit % 64);
    }
}

/// One row of the bit-parallel longest common subsequence of Crochemore and others.
fn add_matches(row: &mut [u64], mask: &[u64]) {
    let mut carry = false;
    for (word, &mask) in row.iter_mut().zip(mask) {
        let sum;
        (sum, carry) = word.carrying_add(*word & mask, carry);
        *word = sum | (*word & !mask);
    }
}

fn align_exactly(a: &[Key], b: &[Key]) -> Vec<(usize, usize)> {
    // Rows are made last to first and used first to last. One in each block is kept, and the rest are made again.
    const BLOCK: usize = 128;
    let mut table = Table::new(b);
    let (mut row, mut after_blocks) = (vec![u64::MAX; table.scratch.len()], Vec::new());
    for block in a.chunks(BLOCK).rev() {
        after_blocks.push(row.clone());
        block
            .iter()
            .rev()
            .for_each(|key| table.advance(&mut row, key));
    }
    let (mut pairs, mut from, mut points_left) = (Vec::new(), 0, table.score(&row, 0));
    for (number, (block, mut row)) in a
        .chunks(BLOCK)
        .zip(after_blocks.into_iter().rev())
        .enumerate()
    {
        // The steps of `b` that are behind us are the high bits, which the low ones do not depend on.
        row.truncate((2 * (b.len() - from)).div_ceil(64));
        let mut rows_after = Vec::with_capacity(block.len());
        for key in block.iter().rev() {
            rows_after.push(row.clone());
            table.advance(&mut row, key);
        }
        for (offset, (key, after)) in block.iter().zip(rows_after.iter().rev()).enumerate() {
            let mut choices = tokens(key)
                .into_iter()
                .zip([2, 1])
                .filter_map(|(token, points)| Some((table.next_place(&token, from)?, points)));
            if let Some((step, points)) =
                choices.find(|(step, points)| points + table.score(after, step + 1) == points_left)
            {
                pairs.push((number * BLOCK + offset, step));
                (from, points_left) = (step + 1, points_left - points);
            }
        }
    }
    pairs
}
