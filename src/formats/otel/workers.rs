//! Records batches on other cores, and gives back what they made in the order of the file.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::Scope;

use super::batch::Batch;
use crate::archive::Contents;
use crate::formats::recorder::Recorder;
use crate::input::json::Damage;
use crate::lock;

#[derive(Default)]
pub struct Workers {
    sent: AtomicUsize,
    in_flight: AtomicUsize,
    /// By the number of each batch.
    done: Mutex<BTreeMap<usize, Part>>,
}

pub struct Part {
    pub contents: Contents,
    pub damage: Damage,
}

impl Workers {
    /// If the others are busy, the caller does the work itself, so that batches do not pile up.
    pub fn hand_over<'s>(&'s self, scope: &Scope<'s>, batch: Batch, recorder: Recorder<'s>) {
        let number = self.sent.fetch_add(1, Ordering::Relaxed);
        let in_flight = self.in_flight.fetch_add(1, Ordering::Relaxed) + 1;
        if in_flight < 2 * rayon::current_num_threads() {
            scope.spawn(move |_| self.work(number, &batch, recorder));
        } else {
            self.work(number, &batch, recorder);
        }
    }

    fn work(&self, number: usize, batch: &Batch, mut recorder: Recorder) {
        let mut damage = Damage::default();
        batch.record(&mut recorder, &mut damage);
        let contents = recorder.finish();
        lock(&self.done).insert(number, Part { contents, damage });
        self.in_flight.fetch_sub(1, Ordering::Relaxed);
    }

    pub fn into_parts(self) -> impl Iterator<Item = Part> {
        let done = std::mem::take(&mut *lock(&self.done));
        done.into_values()
    }
}
