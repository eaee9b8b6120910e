//! Tells a call that only reads from one that changes something, by the verb in the tool's name or
//! in the command line. A call with no known verb counts as a change.

use super::shell::{self, Command};

const READING_VERBS: &str = "\
    get list read search find view show fetch query lookup look check describe inspect browse \
    retrieve load count calculate compute think plan todo wait sleep screenshot snapshot scroll \
    navigate open grep glob rg ls cat head tail wc pwd echo which tree stat diff status log blame \
    cd nl file du df ps env sort jq test pytest lint";

/// A name that starts with one of these changes state even if a reading verb follows.
const WRITING_VERBS: &str = "\
    set update create delete remove add write edit send post put save append move share replace \
    upload submit";

/// A tool with one of these in its name does whatever its command line says.
const SHELL_WORDS: &str = "bash sh zsh shell powershell terminal command cmd exec keystrokes";

/// A name made of only these is that of a coding agent's tool for its own housekeeping.
const HARNESS_WORDS: &str = "\
    task agent subagent skill spawn invoke todo write stdin kill stop bash shell output plan enter \
    exit mode finish";

const EDITING_WORDS: &str = "edit editor write patch replace";

/// The verb of these is a subcommand, as in `git status` or `python -m pytest`.
const PROGRAMS_WITH_SUBCOMMANDS: &str =
    "git cargo npm go docker kubectl pip make python python3 uv gh";

const CURL_WRITING_FLAGS: [&str; 6] = ["-X", "-d", "--data", "-F", "-o", "-T"];

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_reading_tool(name: &str) -> bool {
    let words = words_of_name(name);
    // The verb may follow a namespace, as in `browser_screenshot`.
    for word in words.iter().take(2) {
        if is_among(WRITING_VERBS, word) {
            return false;
        }
        if is_among(READING_VERBS, word) {
            // `file` is a verb only as the name of the program.
            return word != "file" || words.len() == 1;
        }
    }
    false
}

/// For a call whose arguments were not kept, and so cannot show that it has a command line.
pub fn is_shell_tool(name: &str) -> bool {
    let words = words_of_name(name);
    words.iter().any(|word| is_among(SHELL_WORDS, word))
}

/// For a call whose arguments were not kept, and so cannot show that it has a file's content.
pub fn is_editing_tool(name: &str) -> bool {
    let words = words_of_name(name);
    let is_bare = words.len() == 1
        || words
            .iter()
            .any(|word| is_among("file multi apply str", word));
    is_bare && words.iter().any(|word| is_among(EDITING_WORDS, word))
}

/// Of an editing tool.
pub fn writes_whole_files(name: &str) -> bool {
    words_of_name(name).iter().any(|word| word == "write")
}

pub fn is_harness_tool(name: &str) -> bool {
    let words = words_of_name(name);
    words.iter().all(|word| is_among(HARNESS_WORDS, word))
}

/// In lower case, and without the server of an MCP tool.
fn words_of_name(name: &str) -> Vec<String> {
    let name = name.rsplit("__").next().unwrap_or(name);
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(character.to_ascii_lowercase());
    }
    spaced
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The first program of a command line, other than `cd`.
pub fn program(line: &str) -> String {
    let commands = shell::commands(line);
    let mut programs = commands.iter().map(Command::program);
    programs
        .find(|&program| program != "cd")
        .unwrap_or("cd")
        .to_owned()
}

pub fn is_reading_command(line: &str) -> bool {
    shell::commands(line).iter().all(only_reads)
}

fn only_reads(command: &Command) -> bool {
    if !command.redirections.is_empty() {
        return false;
    }
    let program = command.program().rsplit('/').next().unwrap_or_default();
    if is_among(PROGRAMS_WITH_SUBCOMMANDS, program) {
        let mut words = command.arguments().iter();
        let verb = words.find(|&word| !word.starts_with('-') && word != "run");
        return verb.is_some_and(|verb| is_among(READING_VERBS, verb));
    }
    match program {
        "sed" => !command.has_flag("-i"),
        "curl" => !CURL_WRITING_FLAGS.iter().any(|flag| command.has_flag(flag)),
        _ => is_among(READING_VERBS, program),
    }
}
