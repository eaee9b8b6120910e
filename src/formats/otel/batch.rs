//! Spans that have been cut out of their file but not yet decoded, with the envelopes around them.

use std::ops::Range;

use super::envelope::Envelope;
use super::raw_span::RawSpan;
use super::span::record_span;
use crate::formats::recorder::Recorder;
use crate::input::json::{Damage, Flaw};

/// Decodes one span and hands it on, since it borrows from what the decoder holds.
pub type Decode = fn(&[u8], &mut RecordSpan) -> Result<(), Flaw>;
pub type RecordSpan<'r> = dyn FnMut(RawSpan) -> Result<(), Flaw> + 'r;

pub struct Batch {
    decode: Decode,
    bytes: Vec<u8>,
    spans: Vec<Undecoded>,
    envelopes: Vec<Envelope>,
    /// The envelope of the object that is being read.
    current: Option<usize>,
}

struct Undecoded {
    bytes: Range<usize>,
    /// Its line, or its number.
    position: u64,
    envelope: usize,
}

impl Batch {
    pub fn new(decode: Decode) -> Self {
        Self {
            decode,
            bytes: Vec::new(),
            spans: Vec::new(),
            envelopes: Vec::new(),
            current: None,
        }
    }

    pub fn span_count(&self) -> usize {
        self.spans.len()
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_in_envelope(&self) -> bool {
        self.current.is_some()
    }

    /// Opens an envelope inside the current one, and returns its index.
    pub fn enter(&mut self) -> usize {
        let index = self.envelopes.len();
        self.envelopes.push(Envelope {
            outer: self.current,
            ..Envelope::default()
        });
        self.current = Some(index);
        index
    }

    pub fn leave(&mut self) {
        self.current = self.envelope().outer;
    }

    pub fn envelope(&mut self) -> &mut Envelope {
        let index = self.current_or_new();
        &mut self.envelopes[index]
    }

    /// Spans that are records by themselves share an empty envelope.
    fn current_or_new(&mut self) -> usize {
        match self.current {
            Some(index) => index,
            None => self.enter(),
        }
    }

    pub fn push(&mut self, span: &[u8], position: u64) {
        let envelope = self.current_or_new();
        let start = self.bytes.len();
        self.bytes.extend_from_slice(span);
        self.spans.push(Undecoded {
            bytes: start..self.bytes.len(),
            position,
            envelope,
        });
    }

    /// Takes out the spans, and leaves a batch that has only the envelopes which are still open.
    pub fn take(&mut self) -> Self {
        let mut next = Self::new(self.decode);
        let open: Vec<&Envelope> = self.outwards(self.current).collect();
        for envelope in open.into_iter().rev() {
            next.envelopes.push(Envelope {
                outer: next.current,
                ..envelope.clone()
            });
            next.current = Some(next.envelopes.len() - 1);
        }
        std::mem::replace(self, next)
    }

    fn outwards(&self, innermost: Option<usize>) -> impl Iterator<Item = &Envelope> {
        let indexes = std::iter::successors(innermost, |&index| self.envelopes[index].outer);
        indexes.map(|index| &self.envelopes[index])
    }

    /// Decodes and records each span, and notes those that are bad.
    pub fn record(&self, recorder: &mut Recorder, damage: &mut Damage) {
        for span in &self.spans {
            let envelope = &self.envelopes[span.envelope];
            let resource = self
                .outwards(Some(span.envelope))
                .map(|envelope| &envelope.resource)
                .find(|resource| !resource.is_empty());
            let bytes = &self.bytes[span.bytes.clone()];
            let outcome = (self.decode)(bytes, &mut |raw| {
                record_span(raw, envelope, resource, recorder)
            });
            if let Err(flaw) = outcome {
                damage.note_bad(span.position, flaw);
            }
        }
    }
}
