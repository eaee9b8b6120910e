//! The benchmark: `cargo bench`, or `cargo bench -- SECTION...`. It makes its own inputs, and prints each figure as a
//! ratio to something measured in the same run. `docs/performance.md` says what the sections mean.

mod claude;
mod formats;
mod generate;
mod measure;
mod scale;

use anyhow::Result;

use measure::Bench;

type Section = fn(&Bench) -> Result<()>;

/// Each section, and whether it runs when none is named.
const SECTIONS: &[(&str, Section, bool)] = &[
    ("claude", claude::cold_and_warm, true),
    ("watch", claude::watch, true),
    ("formats", formats::each, true),
    ("small", formats::small, true),
    ("large", scale::large, true),
    ("scaling", scale::tenfold, true),
    ("pages", scale::pages, true),
    ("generators", claude::page_generators, true),
    ("huge", scale::ten_gigabytes, false),
];

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    println!("{} cores", std::thread::available_parallelism()?);
    for (name, section, is_default) in SECTIONS {
        if wanted.iter().any(|wanted| wanted == name) || wanted.is_empty() && *is_default {
            println!("\n## {name}");
            section(&Bench::new()?)?;
        }
    }
    Ok(())
}
