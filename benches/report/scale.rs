//! Large inputs: memory, how time grows with size, and how the pages bear it.

use std::process::Stdio;

use anyhow::Result;

use crate::generate::{self, Trace, write_traces};
use crate::measure::{Bench, Took, check_megabytes, check_ratio, median, megabytes, time};

const TIMINGS_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/timings.js");
const DIFF: &[&str] = &["diff", "a.json", "b.json", "--json"];

fn one_run(spans: u64) -> Trace {
    Trace {
        spans,
        passed: true,
        ..Trace::default()
    }
}

/// Runs of seven spans, each of a task of its own.
fn small_runs(count: u64) -> impl Iterator<Item = Trace> {
    (0..count).map(|number| Trace {
        number,
        task: number,
        ..one_run(7)
    })
}

/// Two runs that work on different files, as `a.json` and `b.json`.
fn write_pair(bench: &Bench, steps: u64) -> Result<()> {
    let a = one_run(steps + 1);
    let b = Trace {
        number: 1,
        seed: 1,
        ..a
    };
    write_traces(&bench.path("a.json"), [a])?;
    write_traces(&bench.path("b.json"), [b])
}

pub fn large(bench: &Bench) -> Result<()> {
    large_run(bench)?;
    large_batch(bench)?;
    large_diff(bench)
}

fn large_run(bench: &Bench) -> Result<()> {
    write_traces(&bench.path("one/trace.json"), [one_run(1_000_000)])?;
    let took = bench.cold(3, &mut bench.tracesite(&["build", "one"]))?;

    let what = "1,000,000 spans in one document";
    let detail = format!(
        "{:.0} MB in {:.1} s, {:.2} cores busy",
        megabytes(&bench.path("one")),
        took.wall,
        took.cpu / took.wall
    );
    check_megabytes(what, took.memory, 400.0, &detail);
    Ok(())
}

fn large_batch(bench: &Bench) -> Result<()> {
    for run in small_runs(100_000) {
        let name = format!("many/{}/{}.json", run.number / 1000, run.number);
        write_traces(&bench.path(&name), [run])?;
    }
    let took = bench.cold(1, &mut bench.tracesite(&["build", "many"]))?;

    let detail = format!("{:.1} s", took.wall);
    check_megabytes("100,000 runs", took.memory, 1000.0, &detail);
    Ok(())
}

fn large_diff(bench: &Bench) -> Result<()> {
    write_pair(bench, 20_000)?;
    let diff = median(9, || time(&mut bench.tracesite(DIFF)))?;
    // A run against itself is read just the same, and has nothing to align.
    let against_itself = ["diff", "a.json", "a.json", "--json"];
    let reading = median(9, || time(&mut bench.tracesite(&against_itself)))?;

    let aligning = diff.wall - reading.wall;
    let what = "aligning 20,000 steps / reading them";
    let detail = format!("{:.0} ms", aligning * 1e3);
    check_ratio(what, aligning / reading.wall, 2.0, &detail);
    Ok(())
}

pub fn ten_gigabytes(bench: &Bench) -> Result<()> {
    generate::copies("claude-code", &bench.path("logs"), 10_000, 90_000)?;
    let took = bench.cold(1, &mut bench.tracesite(&["build", "logs"]))?;

    let detail = format!("{:.0} s", took.wall);
    check_megabytes("10 GB of Claude Code logs", took.memory, 1000.0, &detail);
    Ok(())
}

pub fn tenfold(bench: &Bench) -> Result<()> {
    check_growth("runs", 3000, |runs| time_build(bench, small_runs(runs)))?;
    check_growth("spans", 100_000, |spans| {
        time_build(bench, [one_run(spans)])
    })?;
    check_growth("depth", 100_000, |depth| time_chain(bench, depth))?;
    check_growth("steps of a diff", 20_000, |steps| time_diff(bench, steps))?;
    check_growth("tasks of a comparison", 1500, |tasks| {
        time_comparison(bench, tasks)
    })
}

/// Times something at this size, and at ten times the size.
fn check_growth(what: &str, size: u64, time_at: impl Fn(u64) -> Result<Took>) -> Result<()> {
    let small = time_at(size)?.wall;
    let large = time_at(size * 10)?.wall;

    let what = format!("ten times the {what}");
    let detail = format!("{size}: {small:.2} s, {}: {large:.2} s", size * 10);
    check_ratio(&what, large / small, 11.0, &detail);
    Ok(())
}

fn time_build(bench: &Bench, runs: impl IntoIterator<Item = Trace>) -> Result<Took> {
    write_traces(&bench.path("in.json"), runs)?;
    bench.cold(3, &mut bench.tracesite(&["build", "in.json"]))
}

fn time_chain(bench: &Bench, depth: u64) -> Result<Took> {
    let chain = Trace {
        is_chain: true,
        ..one_run(depth)
    };
    time_build(bench, [chain])
}

fn time_diff(bench: &Bench, steps: u64) -> Result<Took> {
    write_pair(bench, steps)?;
    bench.cold(3, &mut bench.tracesite(DIFF))
}

/// Four tasks in five regress.
fn time_comparison(bench: &Bench, tasks: u64) -> Result<Took> {
    let candidates = small_runs(tasks).map(|run| Trace {
        number: run.number + tasks,
        seed: run.task % 5,
        passed: run.task % 5 == 0,
        ..run
    });
    write_traces(&bench.path("base.json"), small_runs(tasks))?;
    write_traces(&bench.path("in.json"), candidates)?;

    let arguments = ["build", "in.json", "--baseline", "base.json"];
    bench.cold(3, &mut bench.tracesite(&arguments))
}

/// Builds the sites that `tests/browser/timings.js` opens, and runs it.
pub fn pages(bench: &Bench) -> Result<()> {
    let sites = [
        ("tiny", vec![one_run(13)]),
        ("million", vec![one_run(1_000_000)]),
        ("many", small_runs(100_000).collect()),
    ];
    for (name, runs) in sites {
        write_traces(&bench.path("in.json"), runs)?;
        time(&mut bench.tracesite(&["build", "in.json", "-o", name]))?;
    }
    for (name, steps) in [("tiny-diff", 12), ("long-diff", 20_000)] {
        write_pair(bench, steps)?;
        time(&mut bench.tracesite(&["diff", "a.json", "b.json", "-o", name]))?;
    }

    let mut browser = bench.command("node");
    browser.arg(TIMINGS_SCRIPT).stdout(Stdio::inherit());
    if time(&mut browser).is_err() {
        println!("the pages were not timed: they need Node.js, Chromium, and one run of tests/run");
    }
    Ok(())
}
