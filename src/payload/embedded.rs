//! A page's data, as it stands in the page.

use serde::Serialize;

use crate::archive::chunk;
use crate::hash::{Hasher, Stable};

/// Longer JSON is packed as a chunk is, which takes off over half. A small page is not worth the
/// time.
const LONGEST_UNPACKED: usize = 8 << 10;

/// JSON that is safe inside a script element: an object, or a string with the object packed in it.
pub struct Embedded(String);

impl Embedded {
    pub fn of(value: &impl Serialize) -> Self {
        let json = to_json(value);
        if json.len() > LONGEST_UNPACKED {
            let mut packed = String::new();
            chunk::append_packed(&json, &mut packed);
            return Self(packed);
        }
        // Every `<`, not just `</`: a `<!--<script>` would also keep the element from ending.
        Self(json.replace('<', "\\u003c"))
    }
}

impl maud::Render for Embedded {
    fn render_to(&self, page: &mut String) {
        page.push_str(&self.0);
    }
}

impl Stable for Embedded {
    fn write(&self, hasher: &mut Hasher) {
        self.0.write(hasher);
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    let mut bytes = Vec::with_capacity(16 << 10);
    serde_json::to_writer(&mut bytes, value).expect("payloads have only string keys");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}
