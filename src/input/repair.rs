//! What JavaScript and Python write that strict JSON forbids.

/// Replaces each `\ud83d` that lacks its other half, from `from` on. Returns how far the text is now clean: unless it
/// `is_complete`, an escape at its very end has to wait for what follows.
pub fn lone_surrogates(text: &mut String, from: usize, is_complete: bool) -> usize {
    const PAIR: usize = 12;
    let mut clean = if is_complete {
        text.len()
    } else {
        text.floor_char_boundary(text.len().saturating_sub(PAIR))
    };
    clean = clean.max(from);
    let half = |text: &str, at: usize| {
        let unit = u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()?;
        (0xd800..0xe000).contains(&unit).then_some(unit)
    };
    let (finder, mut next) = (memchr::memmem::Finder::new(b"\\u"), from);
    while let Some(at) = finder
        .find(&text.as_bytes()[next..])
        .map(|found| next + found)
        .filter(|&at| at < clean)
    {
        next = at + 2;
        let Some(unit) = half(text, at) else { continue };
        if text[..at]
            .bytes()
            .rev()
            .take_while(|&byte| byte == b'\\')
            .count()
            % 2
            == 1
        {
            continue;
        }
        if unit < 0xdc00 && half(text, at + 6).is_some_and(|low| low >= 0xdc00) {
            next = at + PAIR;
            clean = clean.max(next);
        } else {
            text.replace_range(at + 2..at + 6, "fffd");
        }
    }
    clean
}

/// The text with `null` for each bare `NaN` and `Infinity`, if it has any.
pub fn non_finite_numbers(text: &str) -> Option<String> {
    let (mut repaired, mut copied, mut in_string, mut escaped) = (String::new(), 0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'\n' => in_string = false,
            b'N' | b'I' | b'-' if !in_string && at >= copied => {
                if let Some(word) = ["NaN", "Infinity", "-Infinity"]
                    .iter()
                    .find(|word| text[at..].starts_with(*word))
                {
                    repaired.extend([&text[copied..at], "null"]);
                    copied = at + word.len();
                }
            }
            _ => {}
        }
    }
    (copied > 0).then(|| repaired + &text[copied..])
}
