//! Stops a decompression bomb.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A file may unpack to this much, or to `MOST_GROWTH` times its size if that is more.
const UNPACKED_BYTES: u64 = 1 << 30;
const MOST_GROWTH: u64 = 1000;

/// The bytes that one file may still unpack to, over all of its layers and members.
#[derive(Clone)]
pub struct Allowance(Arc<AtomicU64>);

impl Allowance {
    pub fn for_size(size: u64) -> Self {
        let bytes = UNPACKED_BYTES.max(size.saturating_mul(MOST_GROWTH));
        Self(Arc::new(AtomicU64::new(bytes)))
    }

    /// A reader that fails once the allowance is spent.
    pub fn limit<R: Read>(&self, decoder: R) -> Limited<R> {
        let allowance = self.clone();
        Limited { decoder, allowance }
    }

    fn spend(&self, bytes: u64) -> io::Result<()> {
        let order = Ordering::Relaxed;
        let spent = self
            .0
            .fetch_update(order, order, |left| left.checked_sub(bytes));
        if spent.is_err() {
            return Err(io::Error::other(format!(
                "unpacks to more than the limit of 1 GiB and {MOST_GROWTH} times its size"
            )));
        }
        Ok(())
    }
}

pub struct Limited<R> {
    decoder: R,
    allowance: Allowance,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.allowance.spend(count as u64)?;
        Ok(count)
    }
}
