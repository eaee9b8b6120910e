//! Each format and container against the least that any reader must do, and the time to start up.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serde::de::IgnoredAny;

use crate::generate::{self, SAMPLES};
use crate::measure::{Bench, check, files, median, megabytes, time};

const MEGABYTES: usize = 100;
const RESULT_BYTES: usize = 200_000;

/// The seconds that serde_json takes to read the files and skip every value.
fn skipping(folder: &Path) -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..3 {
        let started = Instant::now();
        for file in files(folder) {
            let text = fs::read(file)?;
            let start = text.iter().position(|&byte| byte == b'{').unwrap_or(0);
            serde_json::Deserializer::from_slice(&text[start..])
                .into_iter::<IgnoredAny>()
                .try_for_each(|value| value.map(drop))?;
        }
        best = best.min(started.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn compare(bench: &Bench, name: &str, input: &str, floor: f64) -> Result<()> {
    let cpu = bench.cold(3, &mut bench.tracesite(&["build", input]))?.cpu;
    check(
        &format!("{name}: CPU / skipping"),
        cpu / floor,
        "x",
        12.0,
        &format!("{:.0} MB/s a core", megabytes(&bench.path("plain")) / cpu),
    );
    Ok(())
}

pub fn each(bench: &Bench) -> Result<()> {
    let (formats, plain) = (Path::new(SAMPLES), bench.path("plain"));
    let single_files = ["codex", "otlp"]
        .into_iter()
        .flat_map(|folder| files(&formats.join(folder)));
    let mut samples: Vec<_> = single_files
        .filter_map(|file| Some(file.strip_prefix(formats).ok()?.to_str()?.to_owned()))
        .collect();
    samples.extend(
        [
            "claude-code",
            "dsh",
            "jaeger",
            "inspect/catalogue-smoke.json",
            "harbor",
            "flat/success.json",
        ]
        .map(String::from),
    );
    for sample in samples.iter().filter(|sample| !sample.ends_with(".pb")) {
        bench.remove(&["plain"]);
        generate::copies(sample, &plain, MEGABYTES, RESULT_BYTES)?;
        compare(
            bench,
            sample.split("-20").next().unwrap_or(sample),
            "plain",
            skipping(&plain)?,
        )?;
    }

    fs::create_dir_all(bench.path("zstd")).and_then(|()| fs::create_dir_all(bench.path("gzip")))?;
    let mut archive = zip::ZipWriter::new(fs::File::create(bench.path("all.zip"))?);
    for (number, file) in files(&plain).iter().enumerate() {
        let text = fs::read(file)?;
        fs::write(
            bench.path(&format!("zstd/{number}.zst")),
            zstd::encode_all(&*text, 3)?,
        )?;
        flate2::write::GzEncoder::new(
            fs::File::create(bench.path(&format!("gzip/{number}.gz")))?,
            Default::default(),
        )
        .write_all(&text)?;
        archive.start_file(
            format!("{number}.json"),
            zip::write::SimpleFileOptions::default(),
        )?;
        archive.write_all(&text)?;
    }
    archive.finish()?;
    ["zstd", "gzip", "all.zip"]
        .into_iter()
        .try_for_each(|container| {
            compare(
                bench,
                &format!("flat in {container}"),
                container,
                skipping(&plain)?,
            )
        })?;

    bench.remove(&["plain"]);
    generate::copies("flat/success.json", &plain, MEGABYTES, 20_000)?;
    compare(bench, "flat, 30 kB a run", "plain", skipping(&plain)?)?;
    bench.remove(&["plain"]);
    generate::copies("otlp/genai.pb", &plain, MEGABYTES / 2, 0)?;
    let cpu = bench
        .cold(3, &mut bench.tracesite(&["build", "plain"]))?
        .cpu;
    println!(
        "OTLP protobuf, 17 kB a run, has no text to skip: {:.0} MB/s a core",
        megabytes(&plain) / cpu
    );
    Ok(())
}

pub fn small(bench: &Bench) -> Result<()> {
    let sample = format!("{SAMPLES}/flat/success.json");
    let version = median(101, || time(&mut bench.tracesite(&["--version"])))?.wall;
    for (what, took) in [
        (
            "show, the first time",
            bench.cold(21, &mut bench.tracesite(&["show", &sample]))?,
        ),
        (
            "show",
            median(101, || time(&mut bench.tracesite(&["show", &sample])))?,
        ),
    ] {
        check(
            &format!("{what} / --version"),
            took.wall / version,
            "x",
            10.0,
            &format!("{:.1} ms", took.wall * 1e3),
        );
    }
    Ok(())
}
