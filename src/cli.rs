//! The command line. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::redact::Content;

const MORE_HELP: &str = "\
Formats, told by content:
  Coding agents  Claude Code, Codex, Copilot CLI, DeepSeek Harness, Gemini CLI, OpenCode, pi
  Evals          Harbor and ATIF, Inspect AI, mini-swe-agent, SWE-agent, OpenHands,
                 SWE-bench's reports, τ-bench, τ²-bench
  Traces         OTLP (JSON and protobuf), Jaeger, Tempo, the console exporter, flat span JSON
  Messages       Lists of OpenAI or Anthropic messages
Any of them may be in zstd, gzip or ZIP. A built site, or its ZIP, is read as its traces would be.

Examples:
  tracesite build traces/ -o site/
  tracesite build tonight/ --baseline last-site/ --fail-on-regression
  tracesite watch --local --open
  tracesite show session.jsonl
  tracesite diff good.json bad.json

Exit status: 0 done; 1 a gate failed; 2 a wrong call, no readable trace, \
or the site could not be written.";

const BUILD_EXAMPLES: &str = "\
Examples:
  tracesite build traces/ -o site/
  tracesite build tonight/ --baseline last-week/ --fail-on-regression --max-cost-increase 20
  tracesite build --local
  tracesite build logs/ --results results.csv --content preview";

const WATCH_EXAMPLES: &str = "\
Examples:
  tracesite watch --local --open
  tracesite watch /mnt/share/traces --poll";

const SHOW_EXAMPLES: &str = "\
Examples:
  tracesite show session.jsonl
  tracesite show 'traces#4bf92f35' --json";

const DIFF_EXAMPLES: &str = "\
Examples:
  tracesite diff good.json bad.json
  tracesite diff 'traces#4bf92f35' 'traces#a3ce929d' -o site/";

const COMPLETIONS_EXAMPLES: &str = "\
Example:
  tracesite completions bash > ~/.local/share/bash-completion/completions/tracesite";

/// Turns AI agent traces and session logs into a static site
#[derive(Parser)]
#[command(version, after_help = MORE_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Prices, verdict attributes and secret patterns [default: ./tracesite.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write the site: an index, a page for each run, and diffs
    #[command(after_help = BUILD_EXAMPLES)]
    Build(Build),
    /// Build, then rebuild whenever the inputs change
    #[command(after_help = WATCH_EXAMPLES)]
    Watch(Watch),
    /// Print runs in the terminal: the tree, tokens and model calls
    #[command(after_help = SHOW_EXAMPLES)]
    Show(Show),
    /// Compare any two runs step by step
    #[command(after_help = DIFF_EXAMPLES)]
    Diff(Diff),
    /// Print completions for a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Build {
    /// Files or folders of traces, or built sites
    #[arg(default_value = "traces", value_name = "INPUT")]
    #[arg(default_value_if("local", "true", None))]
    pub inputs: Vec<PathBuf>,

    /// Add the logs of your coding agents, from their usual folders
    #[arg(long)]
    pub local: bool,
    /// The folder to write
    #[arg(short, long, default_value = "site", value_name = "FOLDER")]
    pub out: PathBuf,
    /// An earlier batch, or its site, to compare with
    #[arg(long, value_name = "INPUT")]
    pub baseline: Option<PathBuf>,
    /// Verdicts as CSV, JSON Lines or JUnit XML [default: results.* at the top of an input]
    #[arg(long, value_name = "FILE")]
    pub results: Option<PathBuf>,
    /// How much of the traces' text to publish
    #[arg(long, value_enum, default_value_t)]
    pub content: Content,
    #[command(flatten)]
    pub gates: Gates,
}

#[derive(Args)]
#[command(next_help_heading = "Gates (exit 1 after the site is written)")]
pub struct Gates {
    /// Fail if a task regressed or is missing, or the pass rate surely fell; a crash is no pass
    #[arg(long, requires = "baseline")]
    pub fail_on_regression: bool,
    /// Tasks of the baseline that were left out on purpose do not fail --fail-on-regression
    #[arg(long)]
    pub allow_missing: bool,
    /// Fail if the batch cost more than this, or its cost is unknown
    #[arg(long, value_name = "USD", value_parser = amount)]
    pub max_cost: Option<f64>,
    /// Fail if the cost rose by more than this, or either cost is unknown
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = amount)]
    pub max_cost_increase: Option<f64>,
    /// Fail if a file could not be read in full, as every other gate does too
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct Watch {
    /// Open the site in the browser
    #[arg(long)]
    pub open: bool,
    /// Look for changes every second, for network and container mounts that send no events
    #[arg(long)]
    pub poll: bool,
    #[command(flatten)]
    pub build: Build,
}

#[derive(Args)]
pub struct Show {
    /// A file or folder; add #ID to choose a run by the start of its id, or by its name or task
    #[arg(default_value = "traces")]
    pub input: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Diff {
    /// The reference run: a file or folder, with #ID if it holds several
    pub a: PathBuf,
    /// The run to compare with it
    pub b: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Add both runs' pages and their diff to this site
    #[arg(short, long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// How much text to publish; never more than the site already does
    #[arg(long, value_enum, default_value_t)]
    pub content: Content,
}

/// A limit, with or without its `$` or `%`.
fn amount(text: &str) -> Result<f64, &'static str> {
    let digits = text.trim_start_matches('$').trim_end_matches('%');
    match digits.parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(number),
        _ => Err("expected a number from 0 up, such as 12.5"),
    }
}
