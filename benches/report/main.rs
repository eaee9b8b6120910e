//! The benchmark: `cargo bench`, or `cargo bench -- SECTION...`.
//!
//! It makes its own inputs, and prints each figure as a ratio to something measured in the same
//! run. `docs/performance.md` says what the sections mean.

mod claude;
mod formats;
mod generate;
mod measure;
mod scale;

use anyhow::Result;

use measure::Bench;

type Section = fn(&Bench) -> Result<()>;

const SECTIONS: &[(&str, Section)] = &[
    ("claude", claude::cold_and_warm),
    ("site", claude::from_site),
    ("watch", claude::watch),
    ("formats", formats::each),
    ("small", formats::small),
    ("large", scale::large),
    ("scaling", scale::tenfold),
    ("pages", scale::pages),
    ("generators", claude::page_generators),
    ("huge", scale::ten_gigabytes),
];
/// The section that runs only when it is named.
const OPTIONAL: &str = "huge";

fn main() -> Result<()> {
    let named: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();

    println!("{} cores", std::thread::available_parallelism()?);
    for &(name, section) in SECTIONS {
        let is_wanted = if named.is_empty() {
            name != OPTIONAL
        } else {
            named.iter().any(|wanted| wanted == name)
        };
        if is_wanted {
            println!("\n## {name}");
            section(&Bench::new()?)?;
        }
    }
    Ok(())
}
