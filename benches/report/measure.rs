//! Running and timing programs in a scratch folder, with a home of their own.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;
use walkdir::WalkDir;

pub struct Bench(tempfile::TempDir);

/// Seconds, and peak megabytes.
#[derive(Clone, Copy, Default)]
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
    let mut all = Vec::new();
    for _ in 0..tries {
        all.push(once()?);
    }
    all.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    Ok(all[tries / 2])
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        if let Ok(entry) = entry
            && entry.file_type().is_file()
        {
            files.push(entry.into_path());
        }
    }
    files
}

pub fn megabytes(folder: &Path) -> f64 {
    let mut bytes = 0;
    for file in files(folder) {
        if let Ok(metadata) = file.metadata() {
            bytes += metadata.len();
        }
    }
    bytes as f64 / 1e6
}

/// Creates a file, and the folders above it.
pub fn create(path: &Path) -> Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(File::create(path)?)
}

pub fn check_ratio(what: &str, ratio: f64, at_most: f64, detail: &str) {
    check(what, ratio, "x", at_most, detail);
}

pub fn check_megabytes(what: &str, megabytes: f64, at_most: f64, detail: &str) {
    check(what, megabytes, " MB", at_most, detail);
}

/// Prints a figure against its target.
fn check(what: &str, figure: f64, unit: &str, at_most: f64, detail: &str) {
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
            .env_remove("XDG_CONFIG_HOME")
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

    pub fn remove(&self, folder: &str) {
        let _ = fs::remove_dir_all(self.path(folder));
    }

    /// Times a command with no site and no cache.
    pub fn cold(&self, tries: usize, command: &mut Command) -> Result<Took> {
        median(tries, || {
            self.remove("site");
            self.remove("cache");
            time(command)
        })
    }
}
