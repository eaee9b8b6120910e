//! Numbers as a reader wants them. `templates/assets/units.js` writes the same forms in the
//! browser.

use super::{Money, Totals};

pub const MILLISECOND: u64 = 1_000_000;
pub const SECOND: u64 = 1_000_000_000;

pub fn milliseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e6
}

/// `1,234,567`
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        let digits_left = digits.len() - index;
        if index > 0 && digits_left.is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 run`, `2 runs`, `3 retries`
pub fn plural(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    if count == 1 {
        return format!("1 {noun}");
    }
    match noun.strip_suffix("try") {
        Some(stem) => format!("{} {stem}tries", grouped(count)),
        None => format!("{} {noun}s", grouped(count)),
    }
}

/// `9,999`, `12.3k`, `1.23M`. A unit ends where it would round to 1000.
pub fn compact(number: u64) -> String {
    match number {
        0..10_000 => grouped(number),
        10_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        999_950..999_995_000 => format!("{:.2}M", number as f64 / 1e6),
        _ => format!("{:.2}B", number as f64 / 1e9),
    }
}

/// To the cent from a dollar up, and to four decimals below.
pub fn dollars(amount: Money) -> String {
    let sign = if amount.0 < 0 { "−" } else { "" };
    let usd = amount.usd().abs();
    if usd == 0.0 || usd >= 1.0 {
        let cents = (usd * 100.0).round() as u64;
        format!("{sign}${}.{:02}", grouped(cents / 100), cents % 100)
    } else if usd < 0.00005 {
        format!("{sign}<$0.0001")
    } else {
        format!("{sign}${usd:.4}")
    }
}

pub fn signed_dollars(amount: Money) -> String {
    let sign = if amount.0 > 0 { "+" } else { "" };
    format!("{sign}{}", dollars(amount))
}

pub fn duration(nanoseconds: u64) -> String {
    let ms = milliseconds(nanoseconds);
    let seconds = (nanoseconds as f64 / 1e9).round() as u64;
    if ms > 0.0 && ms < 1.0 {
        "<1 ms".into()
    } else if ms < 999.5 {
        format!("{ms:.0} ms")
    } else if ms < 59_950.0 {
        format!("{:.1} s", ms / 1e3)
    } else if seconds < 3600 {
        format!("{}m {:02}s", seconds / 60, seconds % 60)
    } else {
        format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60)
    }
}

pub fn known_duration(nanoseconds: Option<u64>) -> String {
    match nanoseconds {
        Some(nanoseconds) => duration(nanoseconds),
        None => "not recorded".into(),
    }
}

/// A share that never rounds to all or to nothing.
pub fn percent(part: u64, whole: u64) -> String {
    if whole == 0 {
        return "–".into();
    }
    let share = part as f64 * 100.0 / whole as f64;
    if part < whole && share >= 99.5 {
        ">99%".into()
    } else if part > 0 && share < 0.5 {
        "<1%".into()
    } else {
        format!("{share:.0}%")
    }
}

pub fn bytes(size: u64) -> String {
    if size < 1_000_000 {
        format!("{} kB", size.div_ceil(1000))
    } else {
        format!("{:.1} MB", size as f64 / 1e6)
    }
}

fn timestamp(unix_nanoseconds: u64) -> jiff::Timestamp {
    jiff::Timestamp::from_nanosecond(unix_nanoseconds.into()).unwrap_or_default()
}

/// RFC 3339, or nothing for a log with no clock.
pub fn iso_time(unix_nanoseconds: u64) -> String {
    if unix_nanoseconds == 0 {
        String::new()
    } else {
        timestamp(unix_nanoseconds).to_string()
    }
}

pub fn utc(unix_nanoseconds: u64, pattern: &str) -> String {
    if unix_nanoseconds == 0 {
        "no clock".into()
    } else {
        timestamp(unix_nanoseconds).strftime(pattern).to_string()
    }
}

pub fn at_least(is_lower_bound: bool, figure: String) -> String {
    if is_lower_bound {
        format!("≥ {figure}")
    } else {
        figure
    }
}

/// A cost that never shows unknown as zero.
pub fn cost(totals: &Totals) -> String {
    if totals.priced_calls > 0 {
        at_least(totals.cost_is_lower_bound(), dollars(totals.cost))
    } else if totals.has_usage() {
        "unpriced".into()
    } else {
        "not recorded".into()
    }
}

/// A token count that never shows unknown as zero.
pub fn tokens(totals: &Totals) -> String {
    if !totals.has_tokens() {
        return "not recorded".into();
    }
    let figure = compact(totals.usage.total());
    at_least(totals.tokens_are_lower_bound(), figure)
}
