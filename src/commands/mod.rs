//! One module a command. Results go to stdout; progress, warnings and errors go to stderr.

mod build;
mod diff;
mod gates;
mod select;
mod show;
mod terminal;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{Cli, Command};

pub fn run(cli: &Cli) -> ExitCode {
    let config = cli.config.as_deref();
    let done = |()| ExitCode::SUCCESS;
    let outcome = match &cli.command {
        Command::Build(options) => build::run(options, config),
        Command::Watch(options) => watch::run(options, config).map(done),
        Command::Show(options) => show::run(options, config).map(done),
        Command::Diff(options) => diff::run(options, config).map(done),
        Command::Completions { shell } => completions(*shell).map(done),
    };
    outcome.unwrap_or_else(|error| {
        // The reader of a pipe, such as `head`, has seen enough.
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        terminal::error(&error);
        ExitCode::from(2)
    })
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tracesite", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
