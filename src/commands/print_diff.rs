//! Two runs as `diff` prints them: where they part, the likely cause, and every step.

use std::io::{self, Write};

use super::terminal::{BOLD, DIM, GREEN, LONGEST_TARGET, RED, YELLOW};
use crate::analysis::diff::{Diff, Match};
use crate::analysis::summary::{Analysed, Summary};
use crate::analysis::suspects::Suspect;
use crate::model::{Run, units};
use crate::redact::shorten;

pub fn print(
    diff: &Diff,
    [a, b]: [Analysed; 2],
    suspects: &[Suspect],
    out: &mut impl Write,
) -> io::Result<()> {
    heading("A", a.summary, out)?;
    heading("B", b.summary, out)?;
    writeln!(out, "\n{BOLD}{}{BOLD:#}", diff.describe(a.run, b.run))?;
    for caveat in diff.caveats() {
        writeln!(out, "{caveat}")?;
    }
    for (rank, suspect) in (1..).zip(suspects) {
        let side = suspect.side.name();
        write!(out, "{RED}Likely cause {rank}, {side} side:{RED:#} ")?;
        writeln!(out, "{} {}", suspect.reason, suspect.evidence)?;
    }
    counts(diff, out)?;

    for (number, line) in (1..).zip(&diff.lines) {
        let (mark, style) = match line.kind {
            Match::Same => (' ', DIM),
            Match::Changed => ('~', YELLOW),
            Match::OnlyA => ('-', RED),
            Match::OnlyB => ('+', GREEN),
        };
        let step = match line.b {
            Some(row) => step(b.run, row),
            None => step(a.run, line.a.unwrap_or_default()),
        };
        writeln!(
            out,
            "{style}{number:>5} {mark} {}{style:#}",
            step.trim_end()
        )?;
    }
    out.flush()
}

fn heading(letter: &str, run: &Summary, out: &mut impl Write) -> io::Result<()> {
    let verdict = run.verdict();
    let time = units::known_duration(run.active);
    let cost = units::cost(&run.totals);
    write!(out, "{BOLD}{letter}{BOLD:#} {}  ", run.name)?;
    writeln!(out, "{DIM}{verdict} · time {time} · cost {cost}{DIM:#}")
}

fn counts(diff: &Diff, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "{} same, {} changed, {} only in A, {} only in B. By index, {} of {} differ.\n",
        diff.count(Match::Same),
        diff.count(Match::Changed),
        diff.count(Match::OnlyA),
        diff.count(Match::OnlyB),
        diff.mismatches,
        diff.positions
    )
}

fn step(run: &Run, row: usize) -> String {
    let span = &run.spans[row];
    let subject = shorten(span.subject(), LONGEST_TARGET);
    match run.state(row) {
        Some(state) => format!("{}  {subject}  {state}", span.label),
        None => format!("{}  {subject}", span.label),
    }
}
