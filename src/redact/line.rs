//! Cutting text down to a line that is safe to print.

use std::borrow::Cow;

/// No character is longer in UTF-8.
const LONGEST_CHAR: usize = 4;

/// White space, terminal escapes, and the marks that reverse the direction of what follows.
pub(super) fn is_unprintable(c: char) -> bool {
    let changes_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_whitespace() || c.is_control() || changes_direction
}

/// Whether a text is one line of ASCII, as nearly all names are.
pub(super) fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// The words of a text, with single spaces between them, up to `chars` characters.
pub fn one_line(text: &str, chars: usize) -> String {
    let mut line = String::with_capacity(text.len().min(chars + 8));
    for word in text.split(is_unprintable) {
        if word.is_empty() {
            continue;
        }
        let enough = word.floor_char_boundary(LONGEST_CHAR * (chars + 1));
        line.push_str(&word[..enough]);
        line.push(' ');
        if line.len() > chars + 1 && line.chars().count() > chars + 1 {
            break;
        }
    }
    shorten(line.trim_end(), chars).into_owned()
}

/// At most `chars` characters, with an ellipsis if there were more.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    if text.len() <= chars {
        return Cow::Borrowed(text);
    }
    match text.char_indices().nth(chars) {
        Some((cut, _)) => Cow::Owned(format!("{}…", &text[..cut])),
        None => Cow::Borrowed(text),
    }
}
