//! Writing to the terminal. Colour is dropped for pipes and under `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use clap::builder::styling::{AnsiColor, Style};

use crate::model::{Notice, Notices};
use crate::pipeline::batch::NoTraces;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BLUE: Style = AnsiColor::Blue.on_default();

/// A command, a path or an error is cut to this many characters.
pub const LONGEST_TARGET: usize = 80;

/// More than this many of one kind are left to the index.
const MOST_NOTICES: usize = 50;

pub fn stdout() -> impl Write {
    BufWriter::with_capacity(64 << 10, anstream::AutoStream::auto(io::stdout().lock()))
}

/// One labelled line on stderr, which is as likely to be closed as any pipe.
pub fn tell(style: Style, label: &str, message: impl Display) {
    let message = message
        .to_string()
        .replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}

fn list(style: Style, label: &str, notices: &[Notice]) {
    for notice in notices.iter().take(MOST_NOTICES) {
        tell(
            style,
            label,
            format_args!("{}: {}", notice.file, notice.message()),
        );
    }
    if notices.len() > MOST_NOTICES {
        let more = notices.len() - MOST_NOTICES;
        tell(style, label, format_args!("and {more} more"));
    }
}

pub fn notices(notices: &Notices) {
    list(RED, "problem", &notices.problems);
    list(YELLOW, "warning", &notices.cautions);
}

pub fn skipped(notices: &[Notice]) {
    list(DIM, "skipped", notices);
}

pub fn error(error: &anyhow::Error) {
    if let Some(empty) = error.downcast_ref::<NoTraces>() {
        notices(&empty.notices);
        skipped(&empty.notices.skipped);
    }
    tell(RED.bold(), "error", format_args!("{error:#}"));
}
