//! Where this user's coding agents keep their logs. Each place is chosen so as to hold logs alone:
//! the folders above them have settings and credentials.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::model::Set;

/// Whether they are there or not.
pub fn places() -> Result<Vec<PathBuf>> {
    let home = env::home_dir().context("cannot tell your home folder, which --local needs")?;
    let config = set_or("XDG_CONFIG_HOME", home.join(".config"));
    let codex = set_or("CODEX_HOME", home.join(".codex"));
    let pi = set_or("PI_CODING_AGENT_DIR", home.join(".pi/agent"));
    let opencode = set_or("XDG_DATA_HOME", home.join(".local/share")).join("opencode");

    let mut places = vec![
        set_or("CLAUDE_CONFIG_DIR", home.join(".claude")).join("projects"),
        config.join("claude/projects"),
        codex.join("sessions"),
        codex.join("archived_sessions"),
        set_or("COPILOT_HOME", home.join(".copilot")).join("session-state"),
        set_or("DSH_HOME", home.join(".dsh")).join("sessions"),
        set_or("GEMINI_CLI_HOME", home.clone()).join(".gemini/tmp"),
        set_or("PI_CODING_AGENT_SESSION_DIR", pi.join("sessions")),
        opencode.join("storage"),
        opencode.join("opencode.db"),
    ];
    places.extend(databases_of_other_channels(&opencode));
    Ok(places)
}

/// Those that are there, each once however it is linked.
pub fn existing() -> Result<Vec<PathBuf>> {
    let mut seen = Set::default();
    let mut places = places()?;
    places.retain(|place| place.canonicalize().is_ok_and(|real| seen.insert(real)));
    Ok(places)
}

fn set_or(variable: &str, usual: PathBuf) -> PathBuf {
    match env::var_os(variable) {
        Some(path) if !path.is_empty() => path.into(),
        _ => usual,
    }
}

/// Such as `opencode-beta.db`.
fn databases_of_other_channels(folder: &Path) -> Vec<PathBuf> {
    let mut databases = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("opencode-") && name.ends_with(".db") {
            databases.push(entry.path());
        }
    }
    databases.sort();
    databases
}
