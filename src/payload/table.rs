//! A list of any length. Its first rows are in the page, and the rest in chunks that load as they are needed.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::to_json;
use crate::archive::chunk::{self, WriteChunk};

const EMBEDDED_ROWS: usize = 120;
const BLOCK_ROWS: usize = 4000;

pub trait Row: Serialize {
    const FIELDS: &[&str];
}

/// Declares a row, which is written as an array so that a long table does not repeat its field names.
macro_rules! row {
    ($(#[$meta:meta])* struct $name:ident<'a> { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ }) => {
        $(#[$meta])*
        struct $name<'a> { $($(#[$field_meta])* $field: $type,)+ }

        impl $crate::payload::table::Row for $name<'_> {
            const FIELDS: &'static [&'static str] = &[$(stringify!($field)),+];
        }

        impl serde::Serialize for $name<'_> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeSeq;
                let mut cells = serializer.serialize_seq(None)?;
                $(cells.serialize_element(&self.$field)?;)+
                cells.end()
            }
        }
    };
}
pub(super) use row;

#[derive(Serialize)]
pub struct Table {
    fields: &'static [&'static str],
    count: usize,
    rows: Box<RawValue>,
    block_rows: usize,
    blocks: Vec<String>,
}

/// Rows that are made as they are written.
struct Rows<'f, F>(Range<usize>, &'f F);

impl<R: Row, F: Fn(usize) -> R> Serialize for Rows<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone().map(self.1))
    }
}

impl Table {
    pub fn of<R: Row>(count: usize, write: WriteChunk, row: impl Fn(usize) -> R + Sync) -> Self {
        Self::embedding(EMBEDDED_ROWS, count, write, row)
    }

    pub fn embedding<R: Row>(
        embedded: usize,
        count: usize,
        write: WriteChunk,
        row: impl Fn(usize) -> R + Sync,
    ) -> Self {
        let block = |start: usize| {
            format!(
                "{}",
                chunk::write(
                    &to_json(&Rows(start..count.min(start + BLOCK_ROWS), &row)),
                    write
                )
            )
        };
        let blocks = (embedded..count)
            .into_par_iter()
            .step_by(BLOCK_ROWS)
            .map(block)
            .collect();
        let rows = serde_json::value::to_raw_value(&Rows(0..count.min(embedded), &row))
            .expect("rows have no maps");
        Self {
            fields: R::FIELDS,
            count,
            rows,
            block_rows: BLOCK_ROWS,
            blocks,
        }
    }
}
