//! Decodes a file's spans on all cores while one thread cuts them out.
//!
//! Batches end where the content says, never where the threads do, so the site is the same at any
//! thread count.

use super::batch::{Batch, Decode};
use super::envelope::Envelope;
use super::workers::Workers;
use crate::formats::recorder::Recorder;
use crate::hash::hash;
use crate::input::json::Damage;
use crate::model::Map;

/// A batch goes to another core once it has this many spans and bytes.
const ENOUGH_SPANS: usize = 1024;
const ENOUGH_BYTES: usize = 1 << 20;
/// A trace is kept in one batch up to this size, since what describes it may follow its spans.
const WHOLE_TRACE_BYTES: usize = 2 << 20;
/// Large spans repeat a long history. They stay with one recorder, which stores each message once.
const MOST_BYTES: usize = 16 << 20;

/// Gives `cut` somewhere to push spans, and leaves their fragments in the recorder. Returns what
/// was wrong with the spans.
pub fn read_in_batches<'a>(
    recorder: &mut Recorder<'a>,
    decode: Decode,
    cut: impl FnOnce(&mut Batches<'_, 'a>),
) -> Damage {
    let workers = Workers::default();
    let mut damage = Damage::default();
    let mut late_ids = Map::default();
    rayon::in_place_scope(|scope| {
        let mut batches = Batches {
            batch: Batch::new(decode),
            recorder,
            hand_over: &|batch, recorder| workers.hand_over(scope, batch, recorder),
            damage: &mut damage,
            late_ids: &mut late_ids,
        };
        cut(&mut batches);
        batches.record_here();
    });

    for part in workers.into_parts() {
        recorder.absorb(part.contents);
        damage.absorb_bad(part.damage);
    }
    recorder.rename_traces(&late_ids);
    damage
}

pub struct Batches<'b, 'a> {
    batch: Batch,
    recorder: &'b mut Recorder<'a>,
    hand_over: &'b dyn Fn(Batch, Recorder<'a>),
    damage: &'b mut Damage,
    /// The trace ids that came after their first spans, by the ids that stood in for them.
    late_ids: &'b mut Map<String, String>,
}

impl Batches<'_, '_> {
    /// An object begins that may hold spans.
    pub fn enter(&mut self) {
        self.batch.enter();
    }

    pub fn leave(&mut self) {
        self.batch.leave();
        let is_full = self.batch.span_count() >= ENOUGH_SPANS && self.batch.size() >= ENOUGH_BYTES;
        if is_full && !self.batch.is_in_envelope() {
            self.record_elsewhere();
        }
    }

    /// That of the object that is being read.
    pub fn envelope(&mut self) -> &mut Envelope {
        self.batch.envelope()
    }

    pub fn name_trace(&mut self, id: &str) {
        let envelope = self.batch.envelope();
        if envelope.stand_in.is_some() && !id.is_empty() {
            let so_far = envelope.trace_id().into_owned();
            self.late_ids.insert(so_far, id.to_owned());
        }
        envelope.trace = id.to_owned();
    }

    /// `position` is the span's line, or its number.
    pub fn push(&mut self, span: &[u8], position: u64) {
        let envelope = self.batch.envelope();
        envelope.stand_in.get_or_insert_with(|| stand_in_id(span));
        self.batch.push(span, position);

        let has_enough_spans = self.batch.span_count() >= ENOUGH_SPANS;
        if has_enough_spans && self.batch.size() >= WHOLE_TRACE_BYTES {
            self.record_elsewhere();
        } else if self.batch.size() >= MOST_BYTES {
            self.record_here();
        }
    }

    fn record_here(&mut self) {
        self.batch.take().record(self.recorder, self.damage);
    }

    /// The recorder goes with the batch, since it may hold the start of the same traces.
    fn record_elsewhere(&mut self) {
        let fresh = self.recorder.sibling();
        let recorder = std::mem::replace(self.recorder, fresh);
        (self.hand_over)(self.batch.take(), recorder);
    }
}

/// Spans hold their times, so the first one tells traces apart, whatever the file's layout.
fn stand_in_id(first_span: &[u8]) -> u64 {
    let start = first_span.iter().copied().take(4096);
    let compact = start.filter(|byte| !byte.is_ascii_whitespace());
    hash(compact.take(1024).collect::<Vec<u8>>())
}
