//! Claude Code logs, which the peers read too: a cold build, a warm one, and the watch.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use regex::Regex;

use crate::generate::{self, SAMPLES, copy_of};
use crate::measure::{
    Bench, Took, check_megabytes, check_ratio, create, files, median, megabytes, time,
};

const LOGS: &str = "claude/projects";
/// The id of the session that the watch sees grow.
const LONG_SESSION: u64 = 0;

/// A copy of the `projects` folder in `BENCH_CLAUDE`, else 200 MB made from the sample.
fn write_logs(bench: &Bench) -> Result<()> {
    let logs = bench.path(LOGS);
    let Some(given) = std::env::var_os("BENCH_CLAUDE") else {
        return generate::copies("claude-code", &logs, 200, 240_000);
    };

    let projects = Path::new(&given).join("projects");
    for file in files(&projects) {
        let copy = logs.join(file.strip_prefix(&projects)?);
        io::copy(&mut File::open(file)?, &mut create(&copy)?)?;
    }
    Ok(())
}

fn build(bench: &Bench) -> Command {
    bench.tracesite(&["build", LOGS])
}

fn time_peer(name: &str, tries: usize, command: &mut Command) -> Option<Took> {
    let took = median(tries, || time(command));
    if took.is_err() {
        println!("{name} is not installed, or failed");
    }
    took.ok()
}

pub fn cold_and_warm(bench: &Bench) -> Result<()> {
    write_logs(bench)?;
    let one_core = bench.cold(5, build(bench).env("RAYON_NUM_THREADS", "1"))?;
    let two_cores = bench.cold(5, build(bench).env("RAYON_NUM_THREADS", "2"))?;
    let cold = bench.cold(7, &mut build(bench))?;
    let warm = median(7, || time(&mut build(bench)))?;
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
    if let Some(peer) = time_peer("ccusage", 7, &mut ccusage) {
        let detail = format!("ccusage {:.3} s", peer.wall);
        check_ratio("cold build / ccusage", cold.wall / peer.wall, 1.7, &detail);
        check_ratio("nothing changed / ccusage", warm.wall / peer.wall, 0.5, "");
    }

    check_megabytes("site", megabytes(&bench.path("site")), 45.0, "");
    check_megabytes("memory", cold.memory, 200.0, "");

    let ratio = two_cores.wall / one_core.wall;
    let detail = format!("{:.2} times as fast", 1.0 / ratio);
    check_ratio("two cores / one core", ratio, 0.588, &detail);
    Ok(())
}

/// The logs' site as an input, in place of the logs.
pub fn from_site(bench: &Bench) -> Result<()> {
    write_logs(bench)?;
    time(&mut bench.tracesite(&["build", LOGS, "-o", "first"]))?;
    let from_logs = bench.cold(5, &mut build(bench))?;
    let from_site = bench.cold(5, &mut bench.tracesite(&["build", "first"]))?;

    let detail = format!(
        "{:.3} s, {:.0} MB of memory",
        from_site.wall, from_site.memory
    );
    check_ratio(
        "from the site / from the logs",
        from_site.wall / from_logs.wall,
        1.0,
        &detail,
    );
    Ok(())
}

pub fn page_generators(bench: &Bench) -> Result<()> {
    write_logs(bench)?;
    let cold = bench.cold(3, &mut build(bench))?;

    let peers = [
        (
            "claude-code-transcripts",
            vec!["all", "--source", LOGS, "-o", "pages", "--include-agents"],
        ),
        ("claude-code-log", vec![LOGS, "--all-projects"]),
    ];
    for (name, arguments) in peers {
        if let Some(peer) = time_peer(name, 1, bench.command(name).args(arguments)) {
            let ratio = cold.wall / peer.wall;
            let detail = format!("{:.1} s, {:.0} times as long", peer.wall, 1.0 / ratio);
            check_ratio(&format!("cold build / {name}"), ratio, 0.04, &detail);
        }
    }
    Ok(())
}

pub fn watch(bench: &Bench) -> Result<()> {
    write_logs(bench)?;
    let cold = bench.cold(3, &mut build(bench))?;

    let logs = bench.path(LOGS);
    let mut long_log = File::create(logs.join("long.jsonl"))?;
    // Well past the copies that are there already.
    let mut copy = 1 << 32;
    while long_log.metadata()?.len() < 20_000_000 {
        copy += 1;
        long_log.write_all(session(LONG_SESSION, copy)?.as_bytes())?;
    }

    let mut watch = Watch::start(bench)?;
    let added = watch.time_rebuild(|| {
        copy += 1;
        fs::write(logs.join(format!("{copy}.jsonl")), session(copy, copy)?)?;
        Ok(())
    })?;
    let appended = watch.time_rebuild(|| {
        copy += 1;
        let text = session(LONG_SESSION, copy)?;
        writeln!(long_log, "{}", text.lines().nth(1).unwrap_or_default())?;
        Ok(())
    })?;

    for (what, took) in [("a new run", added), ("a line added to 20 MB", appended)] {
        let what = format!("{what} / cold build");
        let detail = format!("{:.0} ms", took.wall * 1e3);
        check_ratio(&what, took.wall / cold.wall, 0.333, &detail);
    }
    Ok(())
}

/// A copy of the sample's main log, as part of the session with this id.
fn session(id: u64, copy: u64) -> Result<String> {
    let main_log = files(&Path::new(SAMPLES).join("claude-code"))
        .into_iter()
        .min_by_key(|file| file.as_os_str().len())
        .context("the Claude Code sample is missing")?;
    let text = String::from_utf8(copy_of(&main_log, copy, 40_000)?)?;

    let session_id = Regex::new(r#""sessionId":"[^"]+""#)?;
    let text = session_id.replace_all(&text, format!(r#""sessionId":"session-{id}""#));
    Ok(text.replace("2026-12-02", &format!("2026-12-{:02}", 1 + copy % 28)))
}

/// A running `tracesite watch`, which prints a line at the end of each build.
struct Watch {
    process: Child,
    closing_lines: io::Lines<BufReader<ChildStdout>>,
}

impl Watch {
    /// Returns once the first build is done.
    fn start(bench: &Bench) -> Result<Self> {
        let mut command = bench.tracesite(&["watch", LOGS]);
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let stdout = process.stdout.take().expect("it is piped");
        let mut closing_lines = BufReader::new(stdout).lines();
        closing_lines.next();
        Ok(Self {
            process,
            closing_lines,
        })
    }

    /// The time from a change to the end of its build.
    fn time_rebuild(&mut self, mut change: impl FnMut() -> Result<()>) -> Result<Took> {
        median(7, || {
            std::thread::sleep(Duration::from_millis(400));
            change()?;
            let started = Instant::now();
            self.closing_lines.next();
            Ok(Took {
                wall: started.elapsed().as_secs_f64(),
                ..Took::default()
            })
        })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
