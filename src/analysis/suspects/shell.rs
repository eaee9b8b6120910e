//! Splits a command line into its commands, as a shell would: quotes and here-documents hold
//! together. It knows no grammar beyond that, and expands nothing.

use std::iter::Peekable;
use std::str::Chars;

/// One of the commands of a pipe or a list.
#[derive(Debug, Default)]
pub struct Command {
    words: Vec<String>,
    pub redirections: Vec<Redirection>,
    /// Its here-document.
    pub input: String,
    pub is_in_background: bool,
}

/// A file that a command's output goes to.
#[derive(Debug)]
pub struct Redirection {
    pub path: String,
    pub appends: bool,
}

impl Command {
    /// With its folder, if it was given one.
    pub fn program(&self) -> &str {
        self.words
            .get(self.program_position())
            .map_or("", String::as_str)
    }

    pub fn arguments(&self) -> &[String] {
        self.words
            .get(self.program_position() + 1..)
            .unwrap_or_default()
    }

    fn program_position(&self) -> usize {
        let is_prefix = |word: &&String| word.contains('=') || *word == "sudo";
        self.words.iter().take_while(is_prefix).count()
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.arguments().iter().any(|word| word.starts_with(flag))
    }
}

pub fn commands(line: &str) -> Vec<Command> {
    let mut splitter = Splitter {
        rest: line.chars().peekable(),
        commands: vec![Command::default()],
        awaited: Vec::new(),
    };
    splitter.split();
    splitter
        .commands
        .retain(|command| !command.words.is_empty() || !command.redirections.is_empty());
    splitter.commands
}

struct Splitter<'l> {
    rest: Peekable<Chars<'l>>,
    commands: Vec<Command>,
    /// The here-documents that start on the next line: the command of each, and its end.
    awaited: Vec<(usize, String)>,
}

impl Splitter<'_> {
    fn split(&mut self) {
        while let Some(&next) = self.rest.peek() {
            if !is_operator(next) && next != '#' {
                let word = self.word();
                // The `2` of `2>` is no argument.
                if !(word.len() == 1 && self.rest.peek() == Some(&'>')) {
                    self.current().words.push(word);
                }
                continue;
            }
            self.rest.next();
            match next {
                '#' => while self.rest.next_if(|&next| next != '\n').is_some() {},
                '>' => self.redirection(),
                '<' => self.input(),
                '&' if self.rest.peek() == Some(&'>') => {}
                '&' | '|' | ';' | '\n' | '(' | ')' => self.end_command(next),
                _ => {}
            }
        }
    }

    fn current(&mut self) -> &mut Command {
        let last = self.commands.len() - 1;
        &mut self.commands[last]
    }

    fn take(&mut self, expected: char) -> bool {
        self.rest.next_if_eq(&expected).is_some()
    }

    fn end_command(&mut self, mark: char) {
        if mark == '&' && !self.take('&') {
            self.current().is_in_background = true;
        }
        if mark == '\n' {
            for (command, end) in std::mem::take(&mut self.awaited) {
                self.commands[command].input = self.lines_until(&end);
            }
        }
        self.commands.push(Command::default());
    }

    fn lines_until(&mut self, end: &str) -> String {
        let mut text = String::new();
        while self.rest.peek().is_some() {
            let line: String = self
                .rest
                .by_ref()
                .take_while(|&next| next != '\n')
                .collect();
            if line.trim() == end {
                break;
            }
            text += &line;
            text.push('\n');
        }
        text
    }

    fn redirection(&mut self) {
        let appends = self.take('>');
        let is_descriptor = self.take('&');
        let path = self.word();
        if !is_descriptor && !path.is_empty() && !path.starts_with("/dev/") {
            self.current()
                .redirections
                .push(Redirection { path, appends });
        }
    }

    fn input(&mut self) {
        let is_document = self.take('<') && !self.take('<');
        self.take('-');
        let word = self.word();
        if is_document {
            self.awaited.push((self.commands.len() - 1, word));
        }
    }

    /// The next word, without its quotes.
    fn word(&mut self) -> String {
        while self.take(' ') {}
        let mut word = String::new();
        while let Some(next) = self.rest.next_if(|&next| !is_operator(next)) {
            match next {
                '\'' => word.extend(self.rest.by_ref().take_while(|&next| next != '\'')),
                '"' => self.add_double_quoted(&mut word),
                '\\' => word.extend(self.rest.next().filter(|&next| next != '\n')),
                _ => word.push(next),
            }
        }
        word
    }

    fn add_double_quoted(&mut self, word: &mut String) {
        while let Some(next) = self.rest.next().filter(|&next| next != '"') {
            let mut escaped = None;
            if next == '\\' {
                escaped = self.rest.next_if(|next| "\"\\$`".contains(*next));
            }
            word.push(escaped.unwrap_or(next));
        }
    }
}

fn is_operator(character: char) -> bool {
    character.is_whitespace() || "|&;<>()".contains(character)
}
