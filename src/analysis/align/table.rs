//! The best scores for each end of list `a` against each end of list `b`, 64 cells at a time.
//!
//! Each step is written as two tokens, of which identical steps share both and alike steps one. The
//! best score is then the length of a longest common subsequence, which the bit-parallel method of
//! Crochemore and others computes a row at a time.

use crate::model::Map;

const TOKENS_PER_STEP: usize = 2;
const WORD_BITS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub signature: u64,
    pub outcome: u64,
}

impl Key {
    pub(super) fn tokens(&self) -> [Token; TOKENS_PER_STEP] {
        [Token::Identical(*self), Token::Alike(self.signature)]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Token {
    Identical(Key),
    /// The signature alone.
    Alike(u64),
}

impl Token {
    /// The score of two steps that share this token.
    pub fn points(&self) -> u32 {
        match self {
            Self::Identical(_) => 2,
            Self::Alike(_) => 1,
        }
    }

    /// Which of its step's two bits stands for this token.
    fn bit(&self) -> usize {
        match self {
            Self::Identical(_) => 0,
            Self::Alike(_) => 1,
        }
    }
}

/// The scores of one end of `a`. It has two bits for each step of `b`, last step first, and a clear
/// bit is a point.
#[derive(Clone)]
pub struct Row(Vec<u64>);

pub struct Table {
    /// The length of `b`.
    length: usize,
    /// The steps of `b` that have each token, ascending.
    steps_with: Map<Token, Vec<usize>>,
    /// The bits of each frequent token. A rare one's are set in `scratch` while they are needed.
    masks: Map<Token, Vec<u64>>,
    scratch: Vec<u64>,
}

impl Table {
    pub fn new(b: &[Key]) -> Self {
        let mut steps_with: Map<Token, Vec<usize>> = Map::default();
        for (step, key) in b.iter().enumerate() {
            for token in key.tokens() {
                steps_with.entry(token).or_default().push(step);
            }
        }

        let words = words_for(b.len());
        let mut masks = Map::default();
        for (token, steps) in &steps_with {
            if steps.len() > words / 16 {
                let mut mask = vec![0; words];
                flip_bits(&mut mask, token, steps, b.len());
                masks.insert(*token, mask);
            }
        }

        Self {
            length: b.len(),
            steps_with,
            masks,
            scratch: vec![0; words],
        }
    }

    /// The row for no steps of `a`, which has no points.
    pub fn last_row(&self) -> Row {
        Row(vec![u64::MAX; words_for(self.length)])
    }

    /// Turns the row for the steps after this one into the row that includes it.
    pub fn prepend(&mut self, key: &Key, row: &mut Row) {
        for token in key.tokens() {
            if let Some(mask) = self.masks.get(&token) {
                add_matches(row, mask);
            } else if let Some(steps) = self.steps_with.get(&token) {
                flip_bits(&mut self.scratch, &token, steps, self.length);
                add_matches(row, &self.scratch);
                flip_bits(&mut self.scratch, &token, steps, self.length);
            }
        }
    }

    /// Drops the steps before `b[start]`. They are the high bits, on which no low one depends.
    pub fn forget_before(&self, start: usize, row: &mut Row) {
        row.0.truncate(words_for(self.length - start));
    }

    /// The row's best score against `b[start..]`.
    pub fn score(&self, row: &Row, start: usize) -> u32 {
        let bits = TOKENS_PER_STEP * (self.length - start);
        let (whole_words, rest) = row.0.split_at(bits / WORD_BITS);
        let mut points = whole_words.iter().map(|word| word.count_zeros()).sum();
        if let Some(word) = rest.first() {
            let low_bits = (1 << (bits % WORD_BITS)) - 1;
            points += (!word & low_bits).count_ones();
        }
        points
    }

    /// The first step of `b[start..]` that has this token.
    pub fn next_step_with(&self, token: &Token, start: usize) -> Option<usize> {
        let steps = self.steps_with.get(token)?;
        let earlier = steps.partition_point(|&step| step < start);
        steps.get(earlier).copied()
    }
}

fn words_for(steps: usize) -> usize {
    (TOKENS_PER_STEP * steps).div_ceil(WORD_BITS)
}

/// Flips this token's bit for each of these steps of a list of this length.
fn flip_bits(mask: &mut [u64], token: &Token, steps: &[usize], length: usize) {
    for step in steps {
        let bit = TOKENS_PER_STEP * (length - 1 - step) + token.bit();
        mask[bit / WORD_BITS] ^= 1 << (bit % WORD_BITS);
    }
}

/// `row = (row + (row & mask)) | (row & !mask)`, with both read as one long number.
fn add_matches(row: &mut Row, mask: &[u64]) {
    let mut carry = false;
    for (word, &mask) in row.0.iter_mut().zip(mask) {
        let (sum, carry_out) = word.carrying_add(*word & mask, carry);
        *word = sum | (*word & !mask);
        carry = carry_out;
    }
}
