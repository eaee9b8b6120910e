//! Claude Code logs, which the peers read too: a cold build, a warm one, and the watch.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::generate::{self, SAMPLES, copy_of};
use crate::measure::{Bench, Took, check, files, median, megabytes, time};

const LOGS: &str = "claude/projects";

/// A copy of the `projects` folder in `BENCH_CLAUDE`, else 200 MB made from the sample.
fn logs(bench: &Bench) -> Result<()> {
    let Some(given) =
        std::env::var_os("BENCH_CLAUDE").map(|folder| Path::new(&folder).join("projects"))
    else {
        return generate::copies("claude-code", &bench.path(LOGS), 200, 240_000);
    };
    files(&given).iter().try_for_each(|file| {
        let copy = bench.path(LOGS).join(file.strip_prefix(&given)?);
        copy.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::copy(file, copy).map(drop)?)
    })
}

fn peer(name: &str, tries: usize, command: &mut Command) -> Option<Took> {
    median(tries, || time(command))
        .inspect_err(|_| println!("{name} is not installed, or failed"))
        .ok()
}

pub fn cold_and_warm(bench: &Bench) -> Result<()> {
    logs(bench)?;
    let build = || bench.tracesite(&["build", LOGS]);
    let one_core = bench.cold(5, build().env("RAYON_NUM_THREADS", "1"))?;
    let two_cores = bench.cold(5, build().env("RAYON_NUM_THREADS", "2"))?;
    let (cold, warm) = (
        bench.cold(7, &mut build())?,
        median(7, || time(&mut build()))?,
    );
    println!(
        "{:.0} MB: cold {:.3} s, nothing changed {:.3} s",
        megabytes(&bench.path(LOGS)),
        cold.wall,
        warm.wall
    );
    let mut ccusage = bench.command("ccusage");
    ccusage
        .args(["claude", "session", "--offline", "--json"])
        .env("CLAUDE_CONFIG_DIR", bench.path("claude"));
    if let Some(ccusage) = peer("ccusage", 7, &mut ccusage) {
        check(
            "cold build / ccusage",
            cold.wall / ccusage.wall,
            "x",
            3.0,
            &format!("ccusage {:.3} s", ccusage.wall),
        );
        check(
            "nothing changed / ccusage",
            warm.wall / ccusage.wall,
            "x",
            0.5,
            "",
        );
    }
    check("site", megabytes(&bench.path("site")), " MB", 45.0, "");
    check("memory", cold.memory, " MB", 200.0, "");
    check(
        "two cores / one core",
        two_cores.wall / one_core.wall,
        "x",
        0.588,
        &format!("{:.2} times as fast", one_core.wall / two_cores.wall),
    );
    Ok(())
}

pub fn page_generators(bench: &Bench) -> Result<()> {
    logs(bench)?;
    let cold = bench.cold(3, &mut bench.tracesite(&["build", LOGS]))?;
    let peers = [
        (
            "claude-code-transcripts",
            &["all", "--source", LOGS, "-o", "pages", "--include-agents"][..],
        ),
        ("claude-code-log", &[LOGS, "--all-projects"]),
    ];
    for (name, arguments) in peers {
        if let Some(took) = peer(name, 1, bench.command(name).args(arguments)) {
            check(
                &format!("cold build / {name}"),
                cold.wall / took.wall,
                "x",
                0.04,
                &format!(
                    "{:.1} s, {:.0} times as long",
                    took.wall,
                    took.wall / cold.wall
                ),
            );
        }
    }
    Ok(())
}

pub fn watch(bench: &Bench) -> Result<()> {
    logs(bench)?;
    let cold = bench.cold(3, &mut bench.tracesite(&["build", LOGS]))?;
    let sample = files(&Path::new(SAMPLES).join("claude-code"))
        .into_iter()
        .min_by_key(|file| file.as_os_str().len())
        .unwrap_or_default();
    let session = |id: u64, copy: u64| -> Result<String> {
        let text = String::from_utf8(copy_of(&sample, copy, 40_000)?)?;
        Ok(regex::Regex::new(r#""sessionId":"[^"]+""#)?
            .replace_all(&text, format!(r#""sessionId":"session-{id}""#))
            .replace("2026-12-02", &format!("2026-12-{:02}", 1 + copy % 28)))
    };
    let long = bench.path(LOGS).join("long.jsonl");
    let mut file = File::create(&long)?;
    let mut copy = 1 << 32;
    while file.metadata()?.len() < 20_000_000 {
        copy += 1;
        file.write_all(session(0, copy)?.as_bytes())?;
    }

    let mut watch = bench
        .tracesite(&["watch", LOGS])
        .stdout(Stdio::piped())
        .spawn()?;
    let mut closing_lines = watch
        .stdout
        .take()
        .map(BufReader::new)
        .into_iter()
        .flat_map(BufRead::lines);
    closing_lines.next();
    let mut delay = |change: &mut dyn FnMut(u64) -> Result<()>| {
        median(7, || {
            std::thread::sleep(Duration::from_millis(400));
            copy += 1;
            change(copy)?;
            let started = Instant::now();
            closing_lines.next();
            Ok(Took {
                wall: started.elapsed().as_secs_f64(),
                cpu: 0.0,
                memory: 0.0,
            })
        })
    };
    let added = delay(&mut |copy| {
        Ok(fs::write(
            bench.path(LOGS).join(format!("{copy}.jsonl")),
            session(copy, copy)?,
        )?)
    });
    let appended = delay(&mut |copy| {
        Ok(writeln!(
            file,
            "{}",
            session(0, copy)?.lines().nth(1).unwrap_or_default()
        )?)
    });
    watch.kill()?;
    watch.wait()?;
    for (what, took) in [
        ("a new run / cold build", added?),
        ("a line added to 20 MB / cold build", appended?),
    ] {
        check(
            what,
            took.wall / cold.wall,
            "x",
            0.333,
            &format!("{:.0} ms", took.wall * 1e3),
        );
    }
    Ok(())
}
