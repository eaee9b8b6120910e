//! A progress bar on a terminal, and nothing anywhere else.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Progress(ProgressBar);

impl Progress {
    pub fn on_stderr() -> Self {
        let style = ProgressStyle::with_template("{msg:14} {wide_bar} {percent:>3}%")
            .expect("the template is valid");
        Self(
            ProgressBar::no_length()
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn hidden() -> Self {
        Self(ProgressBar::hidden())
    }

    pub fn begin(&self, stage: &'static str, total: u64) {
        self.0.update(|state| {
            state.set_pos(0);
            state.set_len(total);
        });
        self.0.set_message(stage);
    }

    pub fn advance(&self, amount: u64) {
        self.0.inc(amount);
    }
}
