use std::process::ExitCode;

use clap::Parser;
use tracesite::cli::Cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    tracesite::commands::run(&Cli::parse())
}
