//! One module a command. Results go to stdout; progress, warnings and errors go to stderr.

mod build;
mod diff;
mod gates;
mod print_diff;
mod print_run;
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
    match dispatch(cli) {
        Ok(status) => status,
        // The reader of a pipe, such as `head`, has seen enough.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: &Cli) -> Result<ExitCode> {
    let config = cli.config.as_deref();
    match &cli.command {
        Command::Build(options) => return build::run(options, config),
        Command::Watch(options) => watch::run(options, config)?,
        Command::Show(options) => show::run(options, config)?,
        Command::Diff(options) => diff::run(options, config)?,
        Command::Completions { shell } => completions(*shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    kind == Some(io::ErrorKind::BrokenPipe)
}

fn completions(shell: clap_complete::Shell) -> io::Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tracesite", &mut script);
    io::stdout().write_all(&script)
}
