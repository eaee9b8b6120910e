//! What the browser reads: the JSON embedded in each page, and the chunks that it loads on demand.
//!
//! `templates/assets/types.js` describes the same shapes from the other side.

pub mod diff;
pub mod index;
pub mod links;

pub mod related;
pub mod run;
mod strip;
mod table;

use serde::Serialize;

/// JSON that is safe inside a script element.

pub struct Embedded(String);

impl Embedded {
    /// Every `<` is escaped, not just `</`: a `<!--<script>` would also keep the element from ending.
    pub fn of(value: &impl Serialize) -> Self {
        Self(to_json(value).replace('<', "\\u003c"))
    }
}

impl maud::Render for Embedded {
    fn render_to(&self, page: &mut String) {
        page.push_str(&self.0);
    }
}

fn to_json(value: &impl Serialize) -> String {
    let mut bytes = Vec::with_capacity(16 << 10);
    serde_json::to_writer(&mut bytes, value).expect("payloads have only string keys");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// The browser counts in microseconds, which a JavaScript number holds exactly for centuries.
fn micros(nanoseconds: u64) -> u64 {
    nanoseconds / 1000
}

/// Notes for a page: the text, and its Markdown tokens if it has any.
fn notes(text: &str) -> Option<(&str, String)> {
    if text.trim().is_empty() {
        return None;
    }
    Some((text, crate::markdown::tokens(text).unwrap_or_default()))
}

impl crate::hash::Stable for Embedded {
    fn write(&self, hasher: &mut crate::hash::Hasher) {
        self.0.write(hasher);
    }
}
