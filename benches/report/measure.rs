//! Running and timing programs in a scratch folder, with a home of their own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

pub struct Bench(tempfile::TempDir);

/// Seconds, and peak megabytes.
#[derive(Clone, Copy)]
pub struct Took {
    pub wall: f64,
    pub cpu: f64,
    pub memory: f64,
}

pub fn time(command: &mut Command) -> Result<Took> {
    let started = Instant::now();
    let used = command.spawn()?.wait4()?;
    ensure!(used.status.success(), "{command:?} failed");
    let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok(Took {
        wall: started.elapsed().as_secs_f64(),
        cpu,
        memory: used.rusage.maxrss as f64 / 1e6,
    })
}

/// The try with the median wall time.
pub fn median(tries: usize, mut once: impl FnMut() -> Result<Took>) -> Result<Took> {
    let mut all = (0..tries).map(|_| once()).collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    Ok(all[tries / 2])
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect()
}

pub fn megabytes(folder: &Path) -> f64 {
    files(folder)
        .iter()
        .filter_map(|file| file.metadata().ok())
        .map(|metadata| metadata.len() as f64)
        .sum::<f64>()
        / 1e6
}

/// Prints a figure against its target.
pub fn check(what: &str, figure: f64, unit: &str, at_most: f64, detail: &str) {
    let verdict = if figure <= at_most { "ok" } else { "MISSED" };
    println!("{what:<44} {figure:>8.2}{unit:<3} (at most {at_most}{unit}: {verdict})  {detail}");
}

impl Bench {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// No program that is measured can see the real home folder, or the logs in it.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("HOME", self.0.path())
            .env_remove("XDG_CONFIG_HOME");
        command
            .env("TRACESITE_CACHE", self.path("cache"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    pub fn tracesite(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_tracesite"));
        command.args(arguments);
        command
    }

    pub fn remove(&self, names: &[&str]) {
        names
            .iter()
            .for_each(|name| drop(fs::remove_dir_all(self.path(name))));
    }

    /// Times a command with no site and no cache.
    pub fn cold(&self, tries: usize, command: &mut Command) -> Result<Took> {
        median(tries, || {
            self.remove(&["site", "cache"]);
            time(command)
        })
    }
}
