//! Tells a passphrase from a sentence.

use super::vocabulary::speaks_of_secrets;
use crate::redact::randomness::is_generated;
use crate::redact::scan::is_one_of;

/// Words that nearly every sentence has one of, and that generators of passphrases avoid.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "the", "a", "an", "to", "of", "is", "are", "was", "be", "for", "in", "on", "with", "from", "by",
    "as", "or", "and", "if", "not", "no", "that", "this", "it", "you", "must", "should", "cannot",
    "please", "used", "when",
];
/// How a form says what is wrong with a field.
const COMPLAINTS: [&str; 5] = ["is ", "too ", "can't ", "must ", "not "];
const ENDINGS: [&str; 6] = ["ed", "ing", "tion", "able", "ly", "ent"];

/// Whether several words without quotes are a sentence.
pub fn is_sentence(words: &str) -> bool {
    is_message(words) || words.split(' ').any(|word| is_one_of(word, COMMON))
}

/// Whether several words in quotes are a label or a message. In quotes, a passphrase may well be
/// made of common words.
pub fn is_message(words: &str) -> bool {
    let has_full_stop = words.starts_with(char::is_uppercase) && words.ends_with(['.', '?', ':']);
    let complains = COMPLAINTS.iter().any(|start| words.starts_with(start));
    words.contains(' ')
        && (has_full_stop || complains || speaks_of_secrets(words))
        && !words.split(' ').any(is_generated)
}

/// Whether the first word of a sentence is only that, rather than a password that the sentence
/// goes on from.
pub fn is_opening(word: &str) -> bool {
    word.len() < 7
        || word.starts_with(char::is_uppercase)
        || is_one_of(word, COMMON)
        || speaks_of_secrets(word)
        || ENDINGS.iter().any(|ending| word.ends_with(ending))
}
