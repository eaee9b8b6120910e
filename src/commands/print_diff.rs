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
    heading("A", a.summary, b.summary, out)?;
    heading("B", b.summary, a.summary, out)?;
    writeln!(out, "\n{BOLD}{}{BOLD:#}", diff.describe(a.run, b.run))?;
    for caveat in diff.caveats() {
        writeln!(out, "{caveat}")?;
    }
    for (rank, suspect) in (1..).zip(suspects) {
        write!(out, "{RED}Suspect {rank}{}:{RED:#} ", suspect.side.clause())?;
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
        let of_a = line.a.map(|row| step(a.run, row));
        let of_b = line.b.map(|row| step(b.run, row));
        let step = match (of_a, of_b) {
            (Some(of_a), Some(of_b)) if line.kind == Match::Changed && of_a != of_b => {
                format!("{}  →  {of_b}", of_a.trim_end())
            }
            (of_a, of_b) => of_b.or(of_a).unwrap_or_default(),
        };
        writeln!(
            out,
            "{style}{number:>5} {mark} {}{style:#}",
            step.trim_end()
        )?;
    }
    out.flush()
}

fn heading(letter: &str, run: &Summary, other: &Summary, out: &mut impl Write) -> io::Result<()> {
    let verdict = run.verdict();
    let time = units::known_duration(run.active);
    let cost = units::cost(&run.totals);
    write!(out, "{BOLD}{letter}{BOLD:#} {}  ", run.name)?;
    if run.name == other.name {
        write!(out, "{DIM}{} · {DIM:#}", run.distinction_from(other))?;
    }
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
