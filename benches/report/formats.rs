//! Each format and container against the least that any reader must do, and the time to start up.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::de::IgnoredAny;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::generate::{self, SAMPLES};
use crate::measure::{Bench, check_ratio, create, files, median, megabytes, time};

const MEGABYTES: usize = 100;
const RESULT_BYTES: usize = 200_000;
/// The folder of uncompressed copies.
const PLAIN: &str = "plain";
const FLAT: &str = "flat/success.json";

pub fn each(bench: &Bench) -> Result<()> {
    for sample in text_samples()? {
        write_plain(bench, &sample, MEGABYTES, RESULT_BYTES)?;
        let undated = sample.split("-20").next().unwrap_or(&sample);
        compare_with_skipping(bench, undated, PLAIN)?;
    }

    write_plain(bench, FLAT, MEGABYTES, RESULT_BYTES)?;
    pack_plain(bench)?;
    for container in ["zstd", "gzip", "all.zip"] {
        compare_with_skipping(bench, &format!("flat in {container}"), container)?;
    }

    write_plain(bench, FLAT, MEGABYTES, 20_000)?;
    compare_with_skipping(bench, "flat, 30 kB a run", PLAIN)?;

    write_plain(bench, "otlp/genai.pb", MEGABYTES / 2, 0)?;
    let took = bench.cold(3, &mut bench.tracesite(&["build", PLAIN]))?;
    let speed = megabytes(&bench.path(PLAIN)) / took.cpu;
    println!("OTLP protobuf, 17 kB a run, has no text to skip: {speed:.0} MB/s a core");
    Ok(())
}

fn text_samples() -> Result<Vec<String>> {
    let mut samples = Vec::new();
    // In these folders, each file is a format of its own.
    for folder in ["codex", "otlp"] {
        for file in files(&Path::new(SAMPLES).join(folder)) {
            let name = file.strip_prefix(SAMPLES)?.to_string_lossy();
            if !name.ends_with(".pb") {
                samples.push(name.into_owned());
            }
        }
    }

    let inspect = "inspect/catalogue-smoke.json";
    let harbor = "harbor/reminder-mail__k3Vq8Zt";
    for name in ["claude-code", "dsh", "jaeger", inspect, harbor, FLAT] {
        samples.push(name.to_owned());
    }
    Ok(samples)
}

fn write_plain(bench: &Bench, sample: &str, megabytes: usize, result_bytes: usize) -> Result<()> {
    bench.remove(PLAIN);
    generate::copies(sample, &bench.path(PLAIN), megabytes, result_bytes)
}

/// Writes the plain files again, in each kind of container.
fn pack_plain(bench: &Bench) -> Result<()> {
    let mut archive = ZipWriter::new(create(&bench.path("all.zip"))?);
    for (number, file) in files(&bench.path(PLAIN)).iter().enumerate() {
        let text = fs::read(file)?;

        let mut zstd_file = create(&bench.path(&format!("zstd/{number}.zst")))?;
        zstd_file.write_all(&zstd::encode_all(text.as_slice(), 3)?)?;

        let gzip_file = create(&bench.path(&format!("gzip/{number}.gz")))?;
        GzEncoder::new(gzip_file, Compression::default()).write_all(&text)?;

        archive.start_file(format!("{number}.json"), SimpleFileOptions::default())?;
        archive.write_all(&text)?;
    }
    archive.finish()?;
    Ok(())
}

/// Builds an input that holds the same text as the plain files.
fn compare_with_skipping(bench: &Bench, name: &str, input: &str) -> Result<()> {
    let plain = bench.path(PLAIN);
    let floor = seconds_to_skip(&plain)?;
    let cpu = bench.cold(3, &mut bench.tracesite(&["build", input]))?.cpu;

    let what = format!("{name}: CPU / skipping");
    let detail = format!("{:.0} MB/s a core", megabytes(&plain) / cpu);
    check_ratio(&what, cpu / floor, 12.0, &detail);
    Ok(())
}

/// How long serde_json takes to read the files and skip every value.
fn seconds_to_skip(folder: &Path) -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..3 {
        let started = Instant::now();
        for file in files(folder) {
            let text = fs::read(file)?;
            let start = text.iter().position(|&byte| byte == b'{').unwrap_or(0);
            let json = serde_json::Deserializer::from_slice(&text[start..]);
            for value in json.into_iter::<IgnoredAny>() {
                value?;
            }
        }
        best = best.min(started.elapsed().as_secs_f64());
    }
    Ok(best)
}

pub fn small(bench: &Bench) -> Result<()> {
    let sample = format!("{SAMPLES}/{FLAT}");
    let version = median(101, || time(&mut bench.tracesite(&["--version"])))?;
    let cold = bench.cold(21, &mut bench.tracesite(&["show", &sample]))?;
    let warm = median(101, || time(&mut bench.tracesite(&["show", &sample])))?;

    for (what, took) in [("show, the first time", cold), ("show", warm)] {
        let what = format!("{what} / --version");
        let detail = format!("{:.1} ms", took.wall * 1e3);
        check_ratio(&what, took.wall / version.wall, 10.0, &detail);
    }
    Ok(())
}
