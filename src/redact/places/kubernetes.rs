//! Every value of a Kubernetes Secret is one, whatever its key.

use std::ops::Range;

use super::password;
use crate::redact::gutter::{Line, block_below};
use crate::redact::scan::{QUOTES, Secret, head, line_so_far, offset, tail};

/// How far from its kind an object's data is looked for.
const LARGEST_OBJECT: usize = 16_384;

/// `word` is a `Secret`, which may be an object's kind.
pub fn secret_data(text: &str, word: &Range<usize>, secrets: &mut Vec<Secret>) {
    let before = text[..word.start].trim_end_matches([' ', '"', '\'', ':']);
    let Some(before) = before.strip_suffix("kind") else {
        return;
    };

    // An object reaches to the next one's kind. `kubectl` prints the data above the kind.
    let above = tail(before, LARGEST_OBJECT);
    let above = above.rsplit("kind").next().unwrap_or(above);
    let above = above.rsplit("---\n").next().unwrap_or(above);
    let below = head(&text[word.end..], LARGEST_OBJECT);
    let below = below.split("kind").next().unwrap_or(below);
    let below = below.split("---\n").next().unwrap_or(below);

    for part in [above, below] {
        for (at, _) in part.match_indices("ata") {
            let at = offset(text, part) + at;
            let start = line_so_far(&text[..at]);
            let key = start.rsplit(|c: char| !c.is_alphabetic()).next();
            if matches!(key, Some("d" | "stringD")) {
                let rest = head(&text[at + "ata".len()..], LARGEST_OBJECT);
                let values = values(rest, Line::of(start).indent);
                secrets.extend(values.into_iter().filter_map(|value| password(text, value)));
            }
        }
    }
}

/// Those of the map that follows a key, in JSON or in YAML.
fn values(after_key: &str, indent: usize) -> Vec<&str> {
    let rest = after_key.trim_start_matches(['"', ':', ' ']);
    if let Some(map) = rest.strip_prefix('{') {
        let (map, _) = map.split_once('}').unwrap_or((map, ""));
        // Between the quotes stand a key, a colon, its value and a comma in turn.
        return map.split('"').skip(3).step_by(4).collect();
    }
    if !rest.starts_with(['\n', '\r']) {
        return Vec::new();
    }

    let mut values = Vec::new();
    let mut key_indent = None;
    for line in block_below(rest, indent) {
        let is_entry = line.indent <= *key_indent.get_or_insert(line.indent);
        match line.content.split_once(':') {
            Some((_, value)) if is_entry => values.push(value.trim().trim_matches(QUOTES)),
            _ => values.push(line.content),
        }
    }
    values
}
