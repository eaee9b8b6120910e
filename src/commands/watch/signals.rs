//! The few signals that a watch acts on, and how it waits for them.

use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;

/// A rebuild starts once the files have been quiet for this long.
const QUIET: Duration = Duration::from_millis(20);
/// It also starts once they have kept changing for this long.
const LONGEST_WAIT: Duration = Duration::from_millis(300);

/// A later one is graver.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    Changed,
    /// An input, or a folder or link on the way to it, was made, removed or renamed. So all has to
    /// be watched anew.
    Replaced,
    Stop,
}

pub fn stop_on_ctrl_c(sender: Sender<Signal>) -> Result<()> {
    ctrlc::set_handler(move || {
        let _ = sender.send(Signal::Stop);
    })?;
    Ok(())
}

/// Sleeps until something happens, and returns the gravest of the signals that come together.
pub fn wait(receiver: &Receiver<Signal>) -> Signal {
    let mut gravest = receiver.recv().unwrap_or(Signal::Stop);
    let deadline = Instant::now() + LONGEST_WAIT;
    while Instant::now() < deadline
        && let Ok(signal) = receiver.recv_timeout(QUIET)
    {
        gravest = gravest.max(signal);
    }
    gravest
}
