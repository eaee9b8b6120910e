//! For logs that keep a thread's messages in one list, and give each model call ranges of it.
//!
//! A few bytes of such a log can stand for thousands of messages. So a long range is stored as a
//! few bundles, each of which is written once, and the work for a call does not grow with it.

use std::ops::Range;

use super::piece::Piece;
use super::span::SpanHandle;
use crate::archive::Entry;
use crate::model::{Map, PartRef, Role};

/// A bundle holds this many pieces, or this many smaller bundles.
const BUNDLE: usize = 32;
/// The prompt is among the first of a history's pieces, and what is new among its last.
const MOST_LOOKED_AT: usize = 64;

pub struct Pool<'p> {
    pieces: Vec<Piece<'p>>,
    /// Where each message starts among the pieces, and where the last one ends.
    bounds: Vec<usize>,
    /// By the pieces that each holds. `None` if no text is kept.
    stored: Map<Range<usize>, Option<PartRef>>,
}

impl<'p> Pool<'p> {
    pub fn new(messages: impl Iterator<Item: Iterator<Item = Piece<'p>>>) -> Self {
        let mut pieces = Vec::new();
        let mut bounds = vec![0];
        for message in messages {
            pieces.extend(message);
            bounds.push(pieces.len());
        }
        Self {
            pieces,
            bounds,
            stored: Map::default(),
        }
    }

    fn pieces_of(&self, messages: &Range<usize>) -> Option<Range<usize>> {
        let pieces = *self.bounds.get(messages.start)?..*self.bounds.get(messages.end)?;
        (!pieces.is_empty()).then_some(pieces)
    }

    /// Takes off the end of the ranges the pieces from the last answer on, and gives their indexes.
    fn take_recent(&self, ranges: &mut Vec<Range<usize>>) -> Vec<usize> {
        let mut recent = Vec::new();
        while recent.len() < MOST_LOOKED_AT
            && let Some(range) = ranges.last_mut()
        {
            let Some(index) = range.next_back() else {
                ranges.pop();
                continue;
            };
            recent.push(index);
            if self.pieces[index].is_from_model() {
                break;
            }
        }
        recent.reverse();
        recent
    }
}

impl SpanHandle<'_, '_> {
    /// The messages that a model call was sent: ranges of the pool's, and then its own.
    pub fn add_pooled_history(
        &mut self,
        pool: &mut Pool,
        messages: &[Range<usize>],
        own: &[Piece],
    ) {
        let mut ranges: Vec<_> = messages
            .iter()
            .filter_map(|range| pool.pieces_of(range))
            .collect();
        let first = ranges.iter().flat_map(|range| &pool.pieces[range.clone()]);
        self.note_first_prompt(first.take(MOST_LOOKED_AT).chain(own));

        let recent = pool.take_recent(&mut ranges);
        let mut entries = Vec::new();
        for mut range in ranges {
            while !range.is_empty() {
                let bundle = first_bundle(&range);
                range.start = bundle.end;
                entries.extend(self.bundle(pool, bundle));
            }
        }
        let last = recent
            .into_iter()
            .map(|index| &pool.pieces[index])
            .chain(own);
        let last: Vec<Piece> = last.map(Piece::borrowed).collect();
        self.continue_history(entries, &last);
    }

    /// Stores these pieces, unless they are stored already.
    fn bundle(&mut self, pool: &mut Pool, pieces: Range<usize>) -> Option<Entry<PartRef>> {
        let count = pieces.len() as u32;
        let place = match pool.stored.get(&pieces) {
            Some(&stored) => stored,
            None => {
                let stored = self.store_bundle(pool, &pieces);
                pool.stored.insert(pieces, stored);
                stored
            }
        };
        Some(Entry {
            place: place?,
            count,
        })
    }

    fn store_bundle(&mut self, pool: &mut Pool, pieces: &Range<usize>) -> Option<PartRef> {
        if pieces.len() == 1 {
            return self.old_message(&pool.pieces[pieces.start]);
        }
        let size = pieces.len() / BUNDLE;
        let mut entries = Vec::with_capacity(BUNDLE);
        for start in pieces.clone().step_by(size) {
            entries.extend(self.bundle(pool, start..start + size));
        }
        let links = self
            .texts
            .writer
            .as_mut()?
            .history(self.at.slot(), &entries);
        self.write(Role::History, "0", &links, None)
    }
}

/// The largest that the range starts with. A bundle starts at a multiple of its size, so that
/// ranges share them.
fn first_bundle(range: &Range<usize>) -> Range<usize> {
    let mut size = 1;
    while size * BUNDLE <= range.len() && range.start.is_multiple_of(size * BUNDLE) {
        size *= BUNDLE;
    }
    range.start..range.start + size
}
