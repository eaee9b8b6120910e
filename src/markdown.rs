//! Markdown as a flat JSON list that can only describe harmless elements: a string is text,
//! `["p"]` opens an element and `0` closes one. HTML stays text, and links and images become their
//! words and their address.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

/// Longer text is a paste rather than prose, and is shown as it is.
const LONGEST: usize = 100_000;
const DEEPEST: usize = 24;
/// Text with none of these has no formatting.
const SIGNS: &[u8] = b"*_`#>|-[.)";

#[derive(Serialize)]
#[serde(untagged)]
enum Token {
    Text(String),
    Open([&'static str; 1]),
    /// An ordered list, and its first number.
    OpenList(&'static str, u64),
    Close(u8),
}

/// `None` if the text has no formatting.
pub fn tokens(text: &str) -> Option<String> {
    if text.len() > LONGEST || !text.bytes().any(|byte| SIGNS.contains(&byte)) {
        return None;
    }
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut list = TokenList::default();
    for event in Parser::new_ext(text, options) {
        list.add(event);
        if list.depth > DEEPEST {
            return None;
        }
    }
    if !list.is_formatted {
        return None;
    }
    serde_json::to_string(&list.tokens).ok()
}

#[derive(Default)]
struct TokenList {
    tokens: Vec<Token>,
    /// Of the links and images that are open.
    addresses: Vec<String>,
    depth: usize,
    is_formatted: bool,
}

impl TokenList {
    fn add(&mut self, event: Event) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.addresses.push(dest_url.into_string());
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.close_link(),
            Event::Start(tag) => self.open(&tag),
            Event::End(_) => {
                self.depth -= 1;
                self.tokens.push(Token::Close(0));
            }
            Event::Code(code) => {
                self.is_formatted = true;
                self.tokens.push(Token::Open(["code"]));
                self.tokens.push(Token::Text(code.into_string()));
                self.tokens.push(Token::Close(0));
            }
            Event::Rule => self.tokens.extend([Token::Open(["hr"]), Token::Close(0)]),
            Event::SoftBreak | Event::HardBreak => self.text("\n"),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => self.text(&words),
            _ => {}
        }
    }

    fn open(&mut self, tag: &Tag) {
        self.is_formatted |= !matches!(tag, Tag::Paragraph | Tag::HtmlBlock);
        self.depth += 1;
        self.tokens.push(match tag {
            Tag::List(Some(first)) => Token::OpenList("ol", *first),
            _ => Token::Open([element(tag)]),
        });
    }

    fn close_link(&mut self) {
        let address = self.addresses.pop().unwrap_or_default();
        let is_spelled_out = match self.tokens.last() {
            Some(Token::Text(words)) => words.ends_with(&address),
            _ => false,
        };
        if !is_spelled_out {
            self.text(&format!(" ({address})"));
        }
    }

    fn text(&mut self, words: &str) {
        match self.tokens.last_mut() {
            Some(Token::Text(earlier)) => earlier.push_str(words),
            _ => self.tokens.push(Token::Text(words.into())),
        }
    }
}

fn element(tag: &Tag) -> &'static str {
    match tag {
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "heading",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(_) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    }
}
