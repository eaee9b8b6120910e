//! Large inputs: memory, how time grows with size, and how the pages bear it.

use std::process::Stdio;

use anyhow::Result;

use crate::generate::{self, Trace, traces};
use crate::measure::{Bench, Took, check, median, megabytes, time};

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

fn write_pair(bench: &Bench, steps: u64) -> Result<()> {
    traces(&bench.path("a.json"), [one_run(steps + 1)])?;
    traces(
        &bench.path("b.json"),
        [Trace {
            number: 1,
            seed: 1,
            ..one_run(steps + 1)
        }],
    )
}

pub fn large(bench: &Bench) -> Result<()> {
    traces(&bench.path("one/trace.json"), [one_run(1_000_000)])?;
    let took = bench.cold(3, &mut bench.tracesite(&["build", "one"]))?;
    let detail = format!(
        "{:.0} MB in {:.1} s, {:.2} cores busy",
        megabytes(&bench.path("one")),
        took.wall,
        took.cpu / took.wall
    );
    check(
        "1,000,000 spans in one document",
        took.memory,
        " MB",
        400.0,
        &detail,
    );

    small_runs(100_000).try_for_each(|run| {
        traces(
            &bench.path(&format!("many/{}/{}.json", run.number / 1000, run.number)),
            [run],
        )
    })?;
    let took = bench.cold(1, &mut bench.tracesite(&["build", "many"]))?;
    check(
        "100,000 runs",
        took.memory,
        " MB",
        1000.0,
        &format!("{:.1} s", took.wall),
    );

    write_pair(bench, 20_000)?;
    let diff = median(9, || {
        time(&mut bench.tracesite(&["diff", "a.json", "b.json", "--json"]))
    })?;
    // A run against itself is read just the same, and has nothing to align.
    let reading = median(9, || {
        time(&mut bench.tracesite(&["diff", "a.json", "a.json", "--json"]))
    })?;
    let aligning = diff.wall - reading.wall;
    check(
        "aligning 20,000 steps / reading them",
        aligning / reading.wall,
        "x",
        2.0,
        &format!("{:.0} ms", aligning * 1e3),
    );
    Ok(())
}

pub fn ten_gigabytes(bench: &Bench) -> Result<()> {
    generate::copies("claude-code", &bench.path("logs"), 10_000, 90_000)?;
    let took = bench.cold(1, &mut bench.tracesite(&["build", "logs"]))?;
    check(
        "10 GB of Claude Code logs",
        took.memory,
        " MB",
        1000.0,
        &format!("{:.0} s", took.wall),
    );
    Ok(())
}

pub fn tenfold(bench: &Bench) -> Result<()> {
    let build = |arguments: &[&str]| bench.cold(3, &mut bench.tracesite(arguments));
    let built = |runs: &mut dyn Iterator<Item = Trace>| {
        traces(&bench.path("in.json"), runs).and_then(|()| build(&["build", "in.json"]))
    };
    let compared = |tasks| {
        traces(&bench.path("base.json"), small_runs(tasks))?;
        traces(
            &bench.path("in.json"),
            small_runs(tasks).map(|run| Trace {
                number: run.number + tasks,
                seed: run.task % 5,
                passed: run.task % 5 == 0,
                ..run
            }),
        )?;
        build(&["build", "in.json", "--baseline", "base.json"])
    };
    type Build<'a> = &'a dyn Fn(u64) -> Result<Took>;
    let cases: [(&str, u64, Build); 5] = [
        ("runs", 3000, &|count| built(&mut small_runs(count))),
        ("spans", 100_000, &|spans| {
            built(&mut [one_run(spans)].into_iter())
        }),
        ("depth", 100_000, &|spans| {
            built(
                &mut [Trace {
                    is_chain: true,
                    ..one_run(spans)
                }]
                .into_iter(),
            )
        }),
        ("steps of a diff", 20_000, &|steps| {
            write_pair(bench, steps).and_then(|()| build(&["diff", "a.json", "b.json", "--json"]))
        }),
        ("tasks of a comparison", 1500, &compared),
    ];
    for (what, size, case) in cases {
        let (small, large) = (case(size)?.wall, case(size * 10)?.wall);
        check(
            &format!("ten times the {what}"),
            large / small,
            "x",
            11.0,
            &format!("{size}: {small:.2} s, {}: {large:.2} s", size * 10),
        );
    }
    Ok(())
}

/// Builds the sites that `tests/browser/timings.js` opens.
pub fn pages(bench: &Bench) -> Result<()> {
    for (name, runs) in [
        ("tiny", vec![one_run(13)]),
        ("million", vec![one_run(1_000_000)]),
        ("many", small_runs(100_000).collect()),
    ] {
        traces(&bench.path("in.json"), runs)?;
        time(&mut bench.tracesite(&["build", "in.json", "-o", name]))?;
    }
    for (name, steps) in [("tiny-diff", 12), ("long-diff", 20_000)] {
        write_pair(bench, steps)?;
        time(&mut bench.tracesite(&["diff", "a.json", "b.json", "-o", name]))?;
    }
    let mut browser = bench.command("node");
    browser
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/browser/timings.js"
        ))
        .stdout(Stdio::inherit());
    if time(&mut browser).is_err() {
        println!("the pages were not timed: they need Node.js, Chromium, and one run of tests/run");
    }
    Ok(())
}
