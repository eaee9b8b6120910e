//! Decodes a file's spans on all cores while one thread cuts them out.
//!
//! Batches end where the content says, never where the threads do, so the site is the same at any thread count.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::attributes::Attributes;
use super::span::{self, RawSpan};
use crate::archive::Contents;
use crate::formats::recorder::Recorder;
use crate::lock;
use crate::model::{Map, hash};

/// A batch goes to another core once it has this many spans and bytes.
const ENOUGH: (usize, usize) = (1024, 1 << 20);
/// Large spans repeat a long history. They stay with one recorder, which stores each message once.
const MOST_BYTES: usize = 16 << 20;
/// A trace is kept in one batch up to this size, since what describes it may follow its spans.
const WHOLE_TRACE_BYTES: usize = 2 << 20;

pub type Decode = fn(&[u8], &mut dyn FnMut(RawSpan)) -> Result<(), String>;
type Faults = Vec<(u64, String)>;

/// What the objects around a span say about it.
#[derive(Clone, Default)]
pub struct Around {
    pub resource: Attributes<'static>,
    pub scope: String,
    pub trace: String,
    pub title: String,
    /// Jaeger's service names, by process id.
    pub services: Map<String, String>,
    /// Stands in for a trace id that is missing, or has not come yet.
    pub stand_in: u64,
    outer: Option<usize>,
}

#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    /// Each span's bytes, line and innermost `around`.
    spans: Vec<(Range<usize>, u64, Option<usize>)>,
    around: Vec<Around>,
}

pub struct Batches<'w, 'a> {
    batch: Batch,
    /// The `around` of the object that is being read.
    current: Option<usize>,
    recorder: Recorder<'a>,
    hand_over: &'w mut dyn FnMut(Recorder<'a>, Batch),
    decode: Decode,
    faults: Faults,
    /// The trace ids that came after their first spans had been handed over.
    late_names: Vec<(String, String)>,
}

/// Gives `cut` somewhere to push spans, and leaves their fragments in the recorder. Returns the spans that were bad.
pub fn run<'a>(
    recorder: &mut Recorder<'a>,
    decode: Decode,
    cut: impl FnOnce(&mut Batches<'_, 'a>),
) -> Faults {
    let (done, in_flight) = (
        Mutex::new(Vec::<(usize, Contents, Faults)>::new()),
        AtomicUsize::new(0),
    );
    let (last, mut faults, late_names) = rayon::in_place_scope(|scope| {
        let (done, in_flight, mut sent) = (&done, &in_flight, 0);
        let mut hand_over = |mut recorder: Recorder<'a>, batch: Batch| {
            sent += 1;
            let number = sent;
            let work = move || {
                let faults = batch.record(&mut recorder, decode);
                let contents = recorder.finish();
                lock(done).push((number, contents, faults));
                in_flight.fetch_sub(1, Ordering::Relaxed);
            };
            let is_busy =
                in_flight.fetch_add(1, Ordering::Relaxed) >= 2 * rayon::current_num_threads() - 1;
            if is_busy {
                work()
            } else {
                scope.spawn(|_| work())
            }
        };
        let (batch, faults, late_names) = Default::default();
        let recorder = recorder.sibling();
        let mut batches = Batches {
            batch,
            current: None,
            recorder,
            hand_over: &mut hand_over,
            decode,
            faults,
            late_names,
        };
        cut(&mut batches);
        batches
            .faults
            .extend(batches.batch.record(&mut batches.recorder, decode));
        (batches.recorder, batches.faults, batches.late_names)
    });
    *recorder = last;
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_by_key(|(number, ..)| *number);
    for (_, contents, more) in done {
        recorder.contents.absorb(contents);
        faults.extend(more);
    }
    let names: Map<_, _> = late_names
        .iter()
        .map(|(stand_in, id)| (recorder.redactor.id(stand_in), recorder.redactor.id(id)))
        .collect();
    let earlier = recorder
        .contents
        .fragments
        .iter_mut()
        .map(|fragment| &mut fragment.head);
    for head in earlier.chain(recorder.threads.iter_mut().map(|thread| &mut thread.head)) {
        names
            .get(&head.thread)
            .into_iter()
            .for_each(|id| head.thread = id.clone());
    }
    faults
}

impl Around {
    /// The id for spans that name no trace of their own.
    pub fn trace_id(&self) -> String {
        if self.trace.is_empty() {
            format!("{:016x}", self.stand_in)
        } else {
            self.trace.clone()
        }
    }
}

impl Batches<'_, '_> {
    pub fn enter(&mut self) {
        self.batch.around.push(Around {
            outer: self.current,
            ..Around::default()
        });
        self.current = Some(self.batch.around.len() - 1);
    }

    pub fn leave(&mut self) {
        let (spans, bytes) = (self.batch.spans.len(), self.batch.bytes.len());
        self.current = self.around().outer;
        if self.current.is_none() && spans >= ENOUGH.0 && bytes >= ENOUGH.1 {
            self.flush(true);
        }
    }

    pub fn around(&mut self) -> &mut Around {
        if self.current.is_none() {
            self.enter();
        }
        &mut self.batch.around[self.current.unwrap_or_default()]
    }

    pub fn name_trace(&mut self, id: &str) {
        if self.around().stand_in != 0 && !id.is_empty() {
            let stand_in = self.around().trace_id();
            self.late_names.push((stand_in, id.to_owned()));
        }
        self.around().trace = id.to_owned();
    }

    pub fn push(&mut self, span: &[u8], line: u64) {
        if self.around().stand_in == 0 {
            // Spans hold their times, so the first one tells traces apart, whatever the file's layout.
            let compact = span
                .iter()
                .take(4096)
                .filter(|byte| !byte.is_ascii_whitespace())
                .take(1024);
            self.around().stand_in = hash(compact.copied().collect::<Vec<_>>());
        }
        let start = self.batch.bytes.len();
        self.batch.bytes.extend_from_slice(span);
        self.batch
            .spans
            .push((start..start + span.len(), line, self.current));
        let has_enough = self.batch.spans.len() >= ENOUGH.0;
        if self.batch.bytes.len()
            >= if has_enough {
                WHOLE_TRACE_BYTES
            } else {
                MOST_BYTES
            }
        {
            self.flush(has_enough);
        }
    }

    fn flush(&mut self, to_another_core: bool) {
        let mut open: Vec<_> = self.batch.outwards(self.current).cloned().collect();
        open.reverse();
        open.iter_mut()
            .enumerate()
            .for_each(|(index, around)| around.outer = index.checked_sub(1));
        self.current = open.len().checked_sub(1);
        let batch = std::mem::replace(
            &mut self.batch,
            Batch {
                around: open,
                ..Batch::default()
            },
        );
        if to_another_core {
            let fresh = self.recorder.sibling();
            (self.hand_over)(std::mem::replace(&mut self.recorder, fresh), batch);
        } else {
            self.faults
                .extend(batch.record(&mut self.recorder, self.decode));
        }
    }
}

impl Batch {
    fn outwards(&self, innermost: Option<usize>) -> impl Iterator<Item = &Around> {
        std::iter::successors(innermost, |&index| self.around[index].outer)
            .map(|index| &self.around[index])
    }

    fn record(&self, recorder: &mut Recorder, decode: Decode) -> Faults {
        let (mut faults, nothing) = (Vec::new(), Around::default());
        for (range, line, around) in &self.spans {
            let inner = self.outwards(*around).next().unwrap_or(&nothing);
            let resource = self
                .outwards(*around)
                .map(|around| &around.resource)
                .find(|resource| !resource.0.is_empty());
            let mut is_span = true;
            let mut record = |raw: RawSpan| {
                is_span = span::record(raw, inner, resource.unwrap_or(&nothing.resource), recorder)
            };
            let fault = decode(&self.bytes[range.clone()], &mut record).err();
            faults.extend(
                fault
                    .or((!is_span).then(|| "a span with no id and no time".into()))
                    .map(|cause| (*line, cause)),
            );
        }
        faults
    }
}
