//! A test or a scorer that judged a run.

use serde::{Deserialize, Serialize};

use crate::redact::{Content, Redactor, Text, shorten};

/// The rest of a longer message is in the output that it was taken from.
const MESSAGE_CHARS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: Text,
    pub passed: bool,
    /// Why, if that is known. It may have several lines.
    pub message: Text,
}

impl Check {
    pub fn new(name: &str, passed: bool, message: &str, redactor: &Redactor) -> Self {
        let hidden = redactor.hide(message).text;
        Self {
            name: redactor.name(name),
            passed,
            message: start_of(hidden.trim(), MESSAGE_CHARS),
        }
    }

    /// Takes out what `--content` leaves out.
    pub fn restrict(&mut self, content: Content) {
        match content {
            Content::Full => {}
            Content::Preview => self.message = start_of(&self.message, Content::PREVIEW_CHARS),
            Content::None => {
                self.message = Text::default();
                let name = self.bare_name().split(' ').next().unwrap_or_default();
                self.name = Text::composed(format_args!("{name}")).identifier();
            }
        }
    }

    /// Without the file, the class and the parameters, which reports give in their own ways.
    pub fn bare_name(&self) -> &str {
        let name = self.name.split('[').next().unwrap_or_default();
        name.rsplit("::").next().unwrap_or_default()
    }

    /// Without the file.
    pub fn short_name(&self) -> &str {
        self.name
            .split_once(".py::")
            .map_or(&self.name, |(_, name)| name)
    }

    pub fn first_line(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

fn start_of(hidden: &str, chars: usize) -> Text {
    Text::composed(format_args!("{}", shorten(hidden, chars)))
}
