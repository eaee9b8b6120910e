//! Tells from a script's output that it broke before it came to its work. A check of the agent's
//! work may print any error, so only those of the script's own tools count.

/// Without these, no test is run.
const RUNNERS: [&str; 6] = ["uv", "uvx", "pytest", "pip", "pip3", "conda"];

/// How installers say that they have given up.
const FAILED_INSTALLS: [&str; 6] = [
    "error: Failed to ",
    "error: Request failed",
    "× Failed to ",
    "E: Failed to fetch",
    "E: Unable to ",
    "ERROR: Could not ",
];

const SHELL_ERRORS: [&str; 5] = [
    ": not found",
    "command not found",
    "No such file or directory",
    "Permission denied",
    "cannot execute",
];

/// For a verifier's output with no results in it. The last error only follows from the first.
pub fn of_verifier(output: &str) -> Option<&str> {
    let lines = || output.lines().map(str::trim);
    if !lines().any(|line| lacks_runner(line) || is_failed_install(line)) {
        return None;
    }
    let download = lines().find_map(|line| line.find("curl: (").map(|start| &line[start..]));
    download.or_else(|| {
        lines().find(|line| is_failed_install(line) || is_shell_error(line) || lacks_runner(line))
    })
}

/// For the output of an agent that left no log. `is_log` if it should have been one.
pub fn of_agent(output: &str, is_log: bool) -> Option<&str> {
    let mut lines = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let first = lines.clone().next()?;
    if is_log {
        return Some(lines.find(|line| is_shell_error(line)).unwrap_or(first));
    }
    is_shell_error(first).then_some(first)
}

/// The tests need a library that the image lacks.
pub fn lacks_system_library(message: &str) -> bool {
    message.contains("cannot open shared object file")
}

fn lacks_runner(line: &str) -> bool {
    let missing = line
        .strip_suffix(": command not found")
        .or(line.strip_suffix(": not found"));
    let program = missing.and_then(|start| start.rsplit(' ').next());
    program.is_some_and(|program| RUNNERS.contains(&program))
        || line.ends_with("No module named pytest")
}

fn is_failed_install(line: &str) -> bool {
    FAILED_INSTALLS.iter().any(|start| line.starts_with(start))
}

fn is_shell_error(line: &str) -> bool {
    SHELL_ERRORS.iter().any(|words| line.contains(words))
}
