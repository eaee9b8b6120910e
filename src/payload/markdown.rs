//! Markdown as a flat JSON list that can only describe harmless elements: a string is text, `["p"]` opens an element
//! and `0` closes one. HTML stays text, and links and images become their words and their address.

use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

/// Longer text is a paste rather than prose, and is shown as it is.
const LONGEST: usize = 100_000;
const DEEPEST: usize = 24;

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
    if text.len() > LONGEST || !text.bytes().any(|byte| b"*_`#>|-[.)".contains(&byte)) {
        return None;
    }
    let (mut tokens, mut addresses, mut depth, mut is_formatted) =
        (Vec::new(), Vec::<CowStr>::new(), 0, false);
    let say = |tokens: &mut Vec<Token>, words: &str| match tokens.last_mut() {
        Some(Token::Text(earlier)) => earlier.push_str(words),
        _ => tokens.push(Token::Text(words.into())),
    };
    for event in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                addresses.push(dest_url)
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let address = addresses.pop().filter(
                    |address| !matches!(tokens.last(), Some(Token::Text(words)) if words.ends_with(&**address)),
                );
                address
                    .into_iter()
                    .for_each(|address| say(&mut tokens, &format!(" ({address})")));
            }
            Event::Start(tag) => {
                is_formatted |= !matches!(tag, Tag::Paragraph | Tag::HtmlBlock);
                depth += 1;
                if depth > DEEPEST {
                    return None;
                }
                tokens.push(if let Tag::List(Some(first)) = tag {
                    Token::OpenList("ol", first)
                } else {
                    Token::Open([element(&tag)])
                });
            }
            Event::End(_) => {
                depth -= 1;
                tokens.push(Token::Close(0));
            }
            Event::Code(code) => {
                is_formatted = true;
                tokens.extend([
                    Token::Open(["code"]),
                    Token::Text(code.into_string()),
                    Token::Close(0),
                ]);
            }
            Event::Rule => tokens.extend([Token::Open(["hr"]), Token::Close(0)]),
            Event::SoftBreak | Event::HardBreak => say(&mut tokens, "\n"),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                say(&mut tokens, &words)
            }
            _ => {}
        }
    }
    is_formatted.then(|| super::to_json(&tokens))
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

/// Notes for a page: the text, and its tokens if it has any.
pub fn notes(text: &str) -> Option<(&str, String)> {
    (!text.trim().is_empty()).then(|| (text, tokens(text).unwrap_or_default()))
}
