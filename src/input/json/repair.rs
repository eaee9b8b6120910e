//! What JavaScript and Python write that strict JSON forbids.

use std::ops::Range;

use memchr::memmem::Finder;

/// The length of `\ud83d`.
const ESCAPE: usize = 6;
const PAIR: usize = 2 * ESCAPE;
const HIGH_HALVES: Range<u16> = 0xd800..0xdc00;
const LOW_HALVES: Range<u16> = 0xdc00..0xe000;

const NON_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
pub const LONGEST_NON_FINITE: usize = "-Infinity".len();

/// Replaces each `\ud83d` that lacks its other half, from `from` on. Returns how far the text is
/// now clean: unless it `is_complete`, an escape at its very end has to wait for what follows.
pub fn lone_surrogates(text: &mut String, from: usize, is_complete: bool) -> usize {
    let mut clean = text.len();
    if !is_complete {
        let before_last_pair = text.floor_char_boundary(text.len().saturating_sub(PAIR));
        clean = before_last_pair.max(from);
    }

    let finder = Finder::new(b"\\u");
    let mut next = from;
    while let Some(distance) = finder.find(&text.as_bytes()[next..]) {
        let at = next + distance;
        if at >= clean {
            break;
        }
        next = at + 2;
        let Some(half) = half_at(text, at) else {
            continue;
        };
        if is_escaped(text, at) {
            continue;
        }
        if half == Half::High && half_at(text, at + ESCAPE) == Some(Half::Low) {
            next = at + PAIR;
            clean = clean.max(next);
        } else {
            text.replace_range(at..at + ESCAPE, "\\ufffd");
        }
    }
    clean
}

#[derive(PartialEq)]
enum Half {
    High,
    Low,
}

/// Which half of a surrogate pair the escape at this place is.
fn half_at(text: &str, at: usize) -> Option<Half> {
    let digits = text.get(at..at + ESCAPE)?.strip_prefix("\\u")?;
    let unit = u16::from_str_radix(digits, 16).ok()?;
    if HIGH_HALVES.contains(&unit) {
        Some(Half::High)
    } else if LOW_HALVES.contains(&unit) {
        Some(Half::Low)
    } else {
        None
    }
}

fn is_escaped(text: &str, at: usize) -> bool {
    let before = text[..at].bytes().rev();
    let backslashes = before.take_while(|&byte| byte == b'\\').count();
    backslashes % 2 == 1
}

/// The `NaN` or `Infinity` that the text starts with.
pub fn non_finite_word(text: &[u8]) -> Option<&'static str> {
    NON_FINITE
        .into_iter()
        .find(|word| text.starts_with(word.as_bytes()))
}

/// The text with `null` for each bare `NaN` and `Infinity`, if it has any.
pub fn non_finite_numbers(text: &str) -> Option<String> {
    let mut repaired = String::new();
    let mut copied = 0;
    let mut in_string = false;
    let mut after_backslash = false;
    for (at, byte) in text.bytes().enumerate() {
        if after_backslash {
            after_backslash = false;
            continue;
        }
        match byte {
            b'\\' => after_backslash = true,
            b'"' => in_string = !in_string,
            // A line that was cut short may have left a string open.
            b'\n' => in_string = false,
            b'N' | b'I' | b'-' if !in_string && at >= copied => {
                if let Some(word) = non_finite_word(&text.as_bytes()[at..]) {
                    repaired.push_str(&text[copied..at]);
                    repaired.push_str("null");
                    copied = at + word.len();
                }
            }
            _ => {}
        }
    }
    if copied == 0 {
        return None;
    }
    Some(repaired + &text[copied..])
}
