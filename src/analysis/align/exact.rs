//! Reads the best alignment out of the table of scores, without holding the whole table.
//!
//! Rows are made last to first, but used first to last. So a first pass keeps one row for each
//! block of steps, and a second makes a block's other rows again when it gets there.

use super::table::{Key, Row, Table};

const BLOCK: usize = 128;

pub fn align(a: &[Key], b: &[Key]) -> Vec<(usize, usize)> {
    let mut table = Table::new(b);
    let mut row = table.last_row();
    let mut rows_after_blocks = Vec::new();
    for block in a.chunks(BLOCK).rev() {
        rows_after_blocks.push(row.clone());
        for key in block.iter().rev() {
            table.prepend(key, &mut row);
        }
    }
    rows_after_blocks.reverse();

    let mut pairs = Vec::new();
    let mut rest = Rest {
        start: 0,
        points: table.score(&row, 0),
    };
    for (number, (block, mut row)) in a.chunks(BLOCK).zip(rows_after_blocks).enumerate() {
        table.forget_before(rest.start, &mut row);
        let rows_after = rows_after_each(block, row, &mut table);
        for (offset, key) in block.iter().enumerate() {
            if let Some(partner) = rest.take_partner(key, &rows_after[offset], &table) {
                pairs.push((number * BLOCK + offset, partner));
            }
        }
    }
    pairs
}

/// The row that follows each step of a block, given the one that follows the block.
fn rows_after_each(block: &[Key], mut row: Row, table: &mut Table) -> Vec<Row> {
    let mut rows = Vec::with_capacity(block.len());
    for key in block.iter().rev() {
        rows.push(row.clone());
        table.prepend(key, &mut row);
    }
    rows.reverse();
    rows
}

/// The steps of `b` after the latest pair.
struct Rest {
    start: usize,
    /// What the best alignment has yet to score.
    points: u32,
}

impl Rest {
    /// The step to pair with this step of `a`, if a best alignment pairs it at all.
    fn take_partner(&mut self, key: &Key, row_after: &Row, table: &Table) -> Option<usize> {
        for token in key.tokens() {
            let Some(partner) = table.next_step_with(&token, self.start) else {
                continue;
            };
            let points_after = table.score(row_after, partner + 1);
            if token.points() + points_after == self.points {
                self.start = partner + 1;
                self.points = points_after;
                return Some(partner);
            }
        }
        None
    }
}
