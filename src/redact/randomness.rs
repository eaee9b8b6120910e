//! Tells what a generator made from what a person wrote.

/// The parts of a name in any style, and its runs of digits: `get`, `URL`, `Key` and `2` of
/// `get_URLKey2`.
pub fn syllables(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (syllable, after) = rest.split_at(first_syllable_length(rest)?);
        rest = after;
        Some(syllable)
    })
}

fn first_syllable_length(text: &str) -> Option<usize> {
    let length_of =
        |text: &str, is_in: fn(char) -> bool| text.find(|c| !is_in(c)).unwrap_or(text.len());
    let is_small = |c: char| c.is_alphabetic() && !c.is_ascii_uppercase();

    if text.chars().next()?.is_numeric() {
        return Some(length_of(text, char::is_numeric));
    }
    let capitals = length_of(text, |c| c.is_ascii_uppercase());
    let small = length_of(&text[capitals..], is_small);
    if capitals > 1 && small > 0 {
        return Some(capitals - 1);
    }
    Some(capitals + small)
}

/// Whether small letters, capitals, digits and signs change places as in no name or sentence.
pub fn is_jumbled(text: &str) -> bool {
    let mut count = 0;
    let mut length = 0;
    for syllable in syllables(text) {
        count += 1;
        length += syllable.len();
    }
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    let small = text.bytes().filter(u8::is_ascii_lowercase).count();
    if capitals == 0 || small == 0 || length < 8 {
        return false;
    }

    // Among random letters and digits, a syllable has two on average, and half are capitals.
    let has_short_syllables = length * 10 < count * 28;
    let has_many_capitals = length >= 12 && capitals * 2 >= small && length * 10 < count * 45;
    has_short_syllables || (has_many_capitals && !has_separate_cases(text))
}

/// As in `settings.DB_PASSWORD`, where signs stand between the small letters and the capitals.
fn has_separate_cases(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .all(|part| {
            let rest = part.get(1..).unwrap_or_default();
            !rest.contains(|c: char| c.is_ascii_uppercase())
                || !part.contains(|c: char| c.is_ascii_lowercase())
        })
}

/// Whether a word is jumbled, or has a stretch that no language would have.
pub fn is_generated(word: &str) -> bool {
    let mut stretches = word.split(|c: char| !c.is_ascii_alphanumeric());
    stretches.any(is_generated_stretch) || is_jumbled(word)
}

fn is_generated_stretch(stretch: &str) -> bool {
    if stretch.len() < 8 {
        return false;
    }
    let digits = stretch.bytes().filter(u8::is_ascii_digit).count();
    let is_mixed = digits > 0 && digits < stretch.len();
    is_mixed || is_jumbled(stretch) || syllables(stretch).any(|syllable| syllable.len() >= 20)
}

/// People put a year or a `123` in a password, and programmers do not in a variable's name.
pub fn has_number(text: &str) -> bool {
    syllables(text).any(|syllable| {
        let is_number = syllable.len() >= 3 && syllable.starts_with(char::is_numeric);
        is_number && !["128", "256", "384", "512", "509", "25519"].contains(&syllable)
    })
}
