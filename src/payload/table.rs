//! A list of any length. Its first rows are in the page, and the rest in chunks that load as they
//! are needed.

use std::marker::PhantomData;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::embedded::to_json;
use super::schema::{Data, Type, object};
use crate::archive::chunk::{self, WriteChunk};

const EMBEDDED_ROWS: usize = 120;
const BLOCK_ROWS: usize = 4000;

#[derive(Serialize)]
#[serde(transparent)]
pub struct Table<R> {
    data: TableData,
    row: PhantomData<R>,
}

object! {
    struct TableData {
        count: usize,
        /// The first rows.
        rows: Box<RawValue>,
        block_rows: usize,
        /// The chunks that have the other rows.
        blocks: Vec<String>,
    }
}

impl<R: Data> Table<R> {
    pub fn of(count: usize, write: WriteChunk, row_at: impl Fn(usize) -> R + Sync) -> Self {
        Self::embedding(EMBEDDED_ROWS, count, write, row_at)
    }

    /// With at most `embedded` rows in the page.
    pub fn embedding(
        embedded: usize,
        count: usize,
        write: WriteChunk,
        row_at: impl Fn(usize) -> R + Sync,
    ) -> Self {
        let starts = (embedded..count).into_par_iter().step_by(BLOCK_ROWS);
        let blocks = starts.map(|start| {
            let rows = Rows {
                range: start..count.min(start + BLOCK_ROWS),
                row_at: &row_at,
            };
            chunk::write(&to_json(&rows), write).to_string()
        });
        let first_rows = Rows {
            range: 0..count.min(embedded),
            row_at: &row_at,
        };

        let data = TableData {
            count,
            rows: to_raw_value(&first_rows).expect("rows have no maps"),
            block_rows: BLOCK_ROWS,
            blocks: blocks.collect(),
        };
        Self {
            data,
            row: PhantomData,
        }
    }
}

impl<R: Data> Data for Table<R> {
    fn describe() -> Type {
        Type::Holding {
            holder: Box::new(TableData::describe()),
            row: Box::new(R::describe()),
        }
    }
}

/// Rows that are made as they are written, so that only one is in memory at a time.
struct Rows<'a, F> {
    range: Range<usize>,
    row_at: &'a F,
}

impl<R: Data, F: Fn(usize) -> R> Serialize for Rows<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.range.clone().map(self.row_at))
    }
}
