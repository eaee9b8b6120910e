//! A span's text as far as it was kept, and the words in it.

use anyhow::Result;

use crate::archive::Texts;
use crate::model::mask::{Folder, mask_output};
use crate::model::{Role, Run, Span};
use crate::redact::Content;

/// The rules read no further into a result or a reply.
const MOST_BYTES: usize = 32_000;

pub struct Excerpt {
    /// With its paths relative to the working folder.
    pub text: String,
    /// Whether the content level has left nothing out. If not, a word that is in the text still
    /// counts, but one that is missing proves nothing.
    pub is_whole: bool,
}

impl Excerpt {
    pub const EMPTY: Self = Self {
        text: String::new(),
        is_whole: true,
    };

    pub fn read(run: &Run, texts: &mut Texts, span: &Span, role: Role) -> Result<Self> {
        let mut excerpt = Self::read_all(run, texts, span, role)?;
        excerpt
            .text
            .truncate(excerpt.text.floor_char_boundary(MOST_BYTES));
        Ok(excerpt)
    }

    pub fn read_all(run: &Run, texts: &mut Texts, span: &Span, role: Role) -> Result<Self> {
        if run.content == Content::None {
            return Ok(Self {
                text: String::new(),
                is_whole: texts.is_whole(span, role),
            });
        }
        let kept = texts.get(span, role)?;
        // A span's size covers its reasoning and its tool calls too, so a short reply may be whole
        // in a large span.
        let is_short = kept.chars().nth(Content::PREVIEW_CHARS).is_none();
        let is_whole = is_short || texts.is_whole(span, role);
        let text = if is_whole { &kept } else { before_cut(&kept) };
        Ok(Self {
            text: Folder::new(&run.folder).remove_from(text).into_owned(),
            is_whole,
        })
    }

    /// Without what changes from run to run.
    pub fn masked(self) -> Self {
        Self {
            text: mask_output(&self.text).into_owned(),
            ..self
        }
    }

    /// Adds another text on a line of its own.
    pub fn append(&mut self, other: &Self) {
        if !other.text.is_empty() {
            self.text.push('\n');
            self.text.push_str(&other.text);
        }
        self.is_whole &= other.is_whole;
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        words(&self.text)
    }
}

/// The start of a preview, without its note of what is left out or a word that may be cut in two.
fn before_cut(preview: &str) -> &str {
    match preview.char_indices().nth(Content::PREVIEW_CHARS) {
        Some((cut, _)) => preview[..cut].trim_end_matches(is_in_word),
        None => preview,
    }
}

/// The words of a text, in lower case. An address is one word, and a number keeps its decimal
/// point.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|character| !is_in_word(character))
        .map(|word| word.trim_matches('.'))
        .filter(|word| !word.is_empty())
        .map(usual_spelling)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "._@".contains(character)
}

/// So that `1.50` equals `1.5`.
fn usual_spelling(word: &str) -> String {
    match word.parse::<f64>() {
        Ok(number) if word.contains('.') => number.to_string(),
        _ => word.to_lowercase(),
    }
}
