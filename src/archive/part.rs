//! A chunk of text is a list of parts: messages, arguments, results and attributes.
//!
//! A part has seven fields, each followed by a NUL: the fragment's slot, the span's id, the role,
//! a label, a link to the span's previous part, the text, and the text as Markdown tokens.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Context, Result, ensure};

use crate::markdown;
use crate::model::units::plural;
use crate::model::{PartRef, Role};
use crate::redact::{Content, RECORD, shorten};

const FIELDS: usize = 7;

const ROLE_NAMES: [(Role, &str); 13] = [
    (Role::System, "system"),
    (Role::User, "user"),
    (Role::Context, "context"),
    (Role::Assistant, "assistant"),
    (Role::Reasoning, "reasoning"),
    (Role::ToolCall, "tool call"),
    (Role::ToolResult, "tool result"),
    (Role::Arguments, "arguments"),
    (Role::Result, "result"),
    (Role::Error, "error"),
    (Role::Attributes, "attributes"),
    (Role::Event, "event"),
    (Role::History, "history"),
];

pub struct Part<'a> {
    pub slot: u32,
    pub span: &'a str,
    pub role: Role,
    /// A tool's or an event's name. For a history, how many of its last messages are new.
    pub label: &'a str,
    pub previous: Option<Link>,
    /// For a history, links to its messages with spaces between them.
    pub text: &'a str,
}

/// Points from one part to an earlier one of the same fragment. It names no chunk, so a chunk can
/// be redacted again without changing the others.
#[derive(Clone, Copy)]
pub struct Link {
    /// How many of the fragment's chunks earlier it is.
    back: u32,
    position: u32,
}

impl Link {
    pub fn between(from: PartRef, to: PartRef) -> Self {
        Self {
            back: from.chunk - to.chunk,
            position: to.position(),
        }
    }

    pub fn follow(self, from: PartRef) -> Option<PartRef> {
        let chunk = from.chunk.checked_sub(self.back)?;
        Some(PartRef::new(chunk, self.position))
    }

    /// Links only lead backwards, so that no chain of them is endless.
    fn parse(text: &str, own_position: u32) -> Result<Self> {
        let (back, position) = text.split_once(':').unwrap_or(("0", text));
        let link = Self {
            back: back.parse().context("has a broken link")?,
            position: position.parse().context("has a broken link")?,
        };
        let leads_back = link.back > 0 || link.position < own_position;
        ensure!(leads_back, "has a link that leads forwards");
        Ok(link)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.back > 0 {
            write!(formatter, "{}:", self.back)?;
        }
        write!(formatter, "{}", self.position)
    }
}

/// An item of a history: a message, or an earlier history that stands for its `count` messages.
#[derive(Clone, Copy)]
pub struct Entry<Place> {
    pub place: Place,
    pub count: u32,
}

impl Entry<Link> {
    fn parse(text: &str, own_position: u32) -> Result<Self> {
        let (link, count) = text.split_once('*').unwrap_or((text, "1"));
        Ok(Self {
            place: Link::parse(link, own_position)?,
            count: count.parse().context("has a broken link")?,
        })
    }
}

impl fmt::Display for Entry<Link> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.place)?;
        if self.count > 1 {
            write!(formatter, "*{}", self.count)?;
        }
        Ok(())
    }
}

impl Part<'_> {
    /// Appends the part to a chunk, with as much of its text as `content` allows.
    pub fn write(&self, content: Content, chunk: &mut String) {
        let text = self.text_for(content);
        let markup = match self.role {
            Role::User | Role::Assistant | Role::Reasoning => markdown::tokens(&text),
            _ => None,
        };
        let previous = self.previous.map(|link| link.to_string());
        let fields: [&str; FIELDS] = [
            &self.slot.to_string(),
            self.span,
            role_name(self.role),
            self.label,
            &previous.unwrap_or_default(),
            &text,
            &markup.unwrap_or_default(),
        ];
        for field in fields {
            match memchr::memchr(0, field.as_bytes()) {
                Some(_) => chunk.push_str(&field.replace('\0', "␀")),
                None => chunk.push_str(field),
            }
            chunk.push('\0');
        }
    }

    fn text_for(&self, content: Content) -> Cow<'_, str> {
        if content == Content::Full {
            return Cow::Borrowed(self.text);
        }
        match self.role {
            Role::History => Cow::Borrowed(self.text),
            Role::Attributes | Role::Event => {
                let attributes: Vec<_> = self.text.split(RECORD).map(preview).collect();
                Cow::Owned(attributes.join(&RECORD.to_string()))
            }
            _ => preview(self.text),
        }
    }

    /// The messages of a history that is at this position.
    pub fn history(&self, position: u32) -> Result<Vec<Entry<Link>>> {
        let links = self.text.split(' ').filter(|link| !link.is_empty());
        links.map(|link| Entry::parse(link, position)).collect()
    }
}

fn role_name(role: Role) -> &'static str {
    let named = ROLE_NAMES.iter().find(|(known, _)| *known == role);
    named.expect("every role has a name").1
}

fn preview(text: &str) -> Cow<'_, str> {
    let Cow::Owned(start) = shorten(text, Content::PREVIEW_CHARS) else {
        return Cow::Borrowed(text);
    };
    let left_out = text.chars().count() - Content::PREVIEW_CHARS;
    Cow::Owned(format!(
        "{start} [{} left out]",
        plural(left_out, "character")
    ))
}

/// A chunk's content, taken apart.
pub struct Parts {
    content: String,
    /// Where each part begins.
    starts: Vec<usize>,
}

impl Parts {
    pub fn of(content: String) -> Self {
        let mut starts = vec![0];
        let field_ends = memchr::memchr_iter(0, content.as_bytes());
        for end in field_ends.skip(FIELDS - 1).step_by(FIELDS) {
            starts.push(end + 1);
        }
        starts.pop();
        Self { content, starts }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn get(&self, position: u32) -> Result<Part<'_>> {
        let start = self.starts.get(position as usize);
        let start = *start.context("lacks a part")?;
        let mut rest = self.content[start..].split('\0');
        let [slot, span, role, label, previous, text] =
            std::array::from_fn(|_| rest.next().unwrap_or_default());

        let named = ROLE_NAMES.iter().find(|(_, name)| *name == role);
        let previous = match previous {
            "" => None,
            link => Some(Link::parse(link, position)?),
        };
        Ok(Part {
            slot: slot.parse().context("has a part of no fragment")?,
            span,
            role: named.context("has a part of an unknown role")?.0,
            label,
            previous,
            text,
        })
    }
}
