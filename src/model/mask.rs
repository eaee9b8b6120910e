//! Takes out of a text what changes from run to run, so that two runs can be compared.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr3, memrchr3};
use regex::{Regex, RegexBuilder};

/// No match holds a line break, a comma or a quote, and each has a place where [`is_clue`] holds.
const PATTERNS: [&str; 8] = [
    r"(/private)?/var/folders/[\w+-]+/[\w+-]+/T/[\w.-]+",
    r"/tmp/pytest-of-[\w.-]+/pytest-\d+",
    r"/tmp/([\w.-]+/|tmp[\w.-]+|[\w-]*\d[\w-]*)",
    r"\\Temp\\+[\w.-]+",
    r"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):\d+",
    r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}",
    r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?",
    r"\b1[6-9]\d{11}\b",
];
const DURATION: &str = r"\b(\d+m ?)?\d+(\.\d+)? ?(ms|s|secs?|seconds?)\b";

static VOLATILE: LazyLock<Regex> = LazyLock::new(|| any_of(&PATTERNS));
static VOLATILE_IN_OUTPUT: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[&PATTERNS[..], &[DURATION]].concat()));

fn any_of(patterns: &[&str]) -> Regex {
    RegexBuilder::new(&patterns.join("|"))
        .unicode(false)
        .build()
        .expect("the patterns are valid")
}

const CLUE_BYTES: usize = 13;
/// This many places are tested for a clue at once.
const BLOCK: usize = 32;

/// Replaces temp folders, loopback ports, UUIDs and times.
///
/// Sites keep hashes of masked text. A text that is masked differently would look changed beside
/// the same text in an older site.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, &VOLATILE, is_clue)
}

/// The same, and durations too. In what a step is given, those are choices.
pub fn mask_output(text: &str) -> Cow<'_, str> {
    replace(text, &VOLATILE_IN_OUTPUT, |bytes| {
        is_clue(bytes) | is_clue_of_duration(bytes)
    })
}

fn replace<'t>(
    text: &'t str,
    volatile: &LazyLock<Regex>,
    is_clue: impl Fn(&[u8]) -> bool + Copy,
) -> Cow<'t, str> {
    let mut masked = String::new();
    let mut copied = 0;
    let mut searched = 0;
    while let Some(stretch) = stretch_with_clue(text.as_bytes(), searched, is_clue) {
        for found in volatile.find_iter(&text[stretch.clone()]) {
            masked.push_str(&text[copied..stretch.start + found.start()]);
            masked.push('…');
            if found.as_str().ends_with('/') {
                masked.push('/');
            }
            copied = stretch.start + found.end();
        }
        searched = stretch.end;
    }
    with_rest(masked, text, copied)
}

/// The next stretch that may have something to mask, and cuts no match in two. All of a batch's
/// text passes through here, and this skips it several times as fast as the regex would.
fn stretch_with_clue(
    text: &[u8],
    from: usize,
    is_clue: impl Fn(&[u8]) -> bool + Copy,
) -> Option<Range<usize>> {
    let mut blocks = (from..text.len()).step_by(BLOCK);
    let block_start = blocks.find(|&start| may_have_clue(&text[start..], is_clue))?;
    let block_end = text.len().min(block_start + BLOCK);

    let before = &text[from..block_start];
    let after = &text[block_end..];
    let start = memrchr3(b'\n', b',', b'"', before).unwrap_or(0);
    let end = memchr3(b'\n', b',', b'"', after).unwrap_or(after.len());
    Some(from + start..block_end + end)
}

/// Tests the first block of the text. One that is too near the end is left to the regex.
fn may_have_clue(text: &[u8], is_clue: impl Fn(&[u8]) -> bool) -> bool {
    let Some(block) = text.first_chunk::<{ BLOCK + CLUE_BYTES }>() else {
        return true;
    };
    let mut has_clue = false;
    for place in 0..BLOCK {
        has_clue |= is_clue(&block[place..]);
    }
    has_clue
}

/// With `&` and `|` there is no branch, so the compiler can test many places in one instruction.
fn is_clue(bytes: &[u8]) -> bool {
    let is = |place: usize, byte: u8| bytes[place] == byte;
    let is_digit = |place: usize| bytes[place].is_ascii_digit();

    let in_linux_folder = is(0, b'/') & is(1, b't') & is(2, b'm');
    let in_other_folder = (is(0, b'/') | is(0, b'\\')) & is(1, b'T');
    let in_port_or_time = is(0, b':') & is_digit(1);
    let in_uuid = is(0, b'-') & !is(1, b'-') & is(5, b'-');
    let in_unix_time = is(0, b'1') & is_digit(1) & is_digit(5) & is_digit(12);
    in_linux_folder | in_other_folder | in_port_or_time | in_uuid | in_unix_time
}

fn is_clue_of_duration(bytes: &[u8]) -> bool {
    let is_unit = |place: usize| (bytes[place] == b's') | (bytes[place] == b'm');
    bytes[0].is_ascii_digit() & (is_unit(1) | ((bytes[1] == b' ') & is_unit(2)))
}

/// An agent's working folder.
pub struct Folder {
    path: String,
    finder: Finder<'static>,
}

impl Folder {
    pub fn new(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            finder: Finder::new(path).into_owned(),
        }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Makes the paths under it relative to it.
    pub fn remove_from<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.path.len() < 2 {
            return Cow::Borrowed(text);
        }
        let mut relative = String::new();
        let mut copied = 0;
        while let Some(offset) = self.finder.find(&text.as_bytes()[copied..]) {
            relative.push_str(&text[copied..copied + offset]);
            copied += offset + self.path.len();
            if text[copied..].starts_with(['/', '\\']) {
                copied += 1;
            } else {
                relative.push('.');
            }
        }
        with_rest(relative, text, copied)
    }
}

/// Completes a text whose first `copied` bytes have been rewritten as `start`.
fn with_rest(start: String, text: &str, copied: usize) -> Cow<'_, str> {
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(start + &text[copied..])
}
