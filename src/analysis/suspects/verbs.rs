//! Tells a call that only reads from one that changes something, by the verb in the tool's name or
//! in the command line. A call with no known verb counts as a change.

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
pub fn program(line: &str) -> &str {
    let mut programs = commands(line).map(|command| command.program);
    programs.find(|&program| program != "cd").unwrap_or("cd")
}

pub fn is_reading_command(line: &str) -> bool {
    !redirects_output(line) && commands(line).all(|command| command.only_reads())
}

pub fn redirects_output(line: &str) -> bool {
    let line = line.replace("2>&1", "").replace("2>/dev/null", "");
    line.contains('>')
}

/// One of the commands of a pipe or a list.
struct Command<'a> {
    program: &'a str,
    arguments: Vec<&'a str>,
}

fn commands(line: &str) -> impl Iterator<Item = Command<'_>> {
    line.split(['|', ';', '\n'])
        .flat_map(|part| part.split("&&"))
        .filter_map(Command::parse)
}

impl<'a> Command<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let program = words.find(|&word| !word.contains('=') && word != "sudo")?;
        Some(Self {
            program,
            arguments: words.collect(),
        })
    }

    fn only_reads(&self) -> bool {
        let program = self.program.rsplit('/').next().unwrap_or_default();
        if is_among(PROGRAMS_WITH_SUBCOMMANDS, program) {
            let verb = self.subcommand();
            return verb.is_some_and(|verb| is_among(READING_VERBS, verb));
        }
        match program {
            "sed" => !self.has_flag("-i"),
            "curl" => !CURL_WRITING_FLAGS.iter().any(|flag| self.has_flag(flag)),
            _ => is_among(READING_VERBS, program),
        }
    }

    fn subcommand(&self) -> Option<&str> {
        let mut words = self.arguments.iter().copied();
        words.find(|&word| !word.starts_with('-') && word != "run")
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.arguments.iter().any(|word| word.starts_with(flag))
    }
}
