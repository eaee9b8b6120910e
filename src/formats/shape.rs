//! Recognises a format from the top-level keys of a file's first records.

use std::collections::BTreeMap;

use super::fields::Str;
use super::{FORMATS, Format};
use crate::input::json::{Damage, Fault, Json};

/// What has been seen of one record so far.
pub struct Shape<'a> {
    /// Keys, with their values if those are short strings.
    fields: Vec<(String, String)>,
    opening: &'a str,
}

impl Shape<'_> {
    pub fn has(&self, key: &str) -> bool {
        self.fields.iter().any(|(known, _)| known == key)
    }

    pub fn text(&self, key: &str) -> &str {
        self.fields
            .iter()
            .find(|(known, _)| known == key)
            .map_or("", |(_, value)| value)
    }

    /// Whether this key occurs at any depth near the start of the file.
    pub fn mentions(&self, key: &str) -> bool {
        self.opening.contains(&format!("\"{key}\""))
    }

    fn format(&self) -> Option<&'static Format> {
        FORMATS.iter().find(|format| (format.recognise)(self))
    }
}

/// What a file of no known format holds.
#[derive(Default)]
pub struct Unknown {
    pub record_types: BTreeMap<String, usize>,
    pub damage: Damage,
    /// Whether all of the file was looked at.
    pub is_whole: bool,
}

pub fn recognise(json: &mut Json) -> Result<&'static Format, Box<Unknown>> {
    const ENOUGH_RECORDS: usize = 200;
    let mut unknown = Box::<Unknown>::default();
    // The first record can be large, and the key that tells can be its last.
    for wanted in [8 << 10, 1 << 20, 64 << 20] {
        let opening = json.look_ahead(wanted);
        *unknown = Unknown {
            is_whole: opening.len() < wanted,
            ..Unknown::default()
        };
        if let Some(format) = survey(opening, &mut unknown) {
            return Ok(format);
        }
        let may_be_json = opening.trim_start().starts_with(['{', '['])
            || opening.trim().is_empty()
            || wanted < 1 << 20;
        if unknown.is_whole
            || !may_be_json
            || wanted >= 1 << 20 && unknown.damage.whole_records >= ENOUGH_RECORDS
        {
            break;
        }
    }
    Err(unknown)
}

fn survey(opening: &str, unknown: &mut Unknown) -> Option<&'static Format> {
    const MOST_KEYS: usize = 64;
    let (mut json, mut found) = (Json::new(opening.as_bytes()), None);
    json.walk_records(|json| {
        let mut shape = Shape {
            fields: Vec::new(),
            opening,
        };
        let mut stop_if_known = |shape: &Shape| {
            found = shape.format();
            if found.is_some() {
                Err(Fault::Stop)
            } else {
                Ok(())
            }
        };
        json.object(|json, key| {
            if shape.fields.len() == MOST_KEYS {
                return json.skip();
            }
            shape.fields.push((key.to_owned(), String::new()));
            // An array or object may be too large to look at, and its key is enough.
            if matches!(json.peek(), Some(b'{' | b'[')) {
                return stop_if_known(&shape).and_then(|()| json.skip());
            }
            let value: String =
                json.value(|record| Ok(record.parse::<Str>()?.chars().take(100).collect()))?;
            shape
                .fields
                .last_mut()
                .into_iter()
                .for_each(|field| field.1.clone_from(&value));
            stop_if_known(&shape)
        })?;
        let kind = ["type", "method", "event", "kind"]
            .map(|key| shape.text(key))
            .into_iter()
            .find(|kind| !kind.is_empty());
        kind.into_iter()
            .for_each(|kind| *unknown.record_types.entry(kind.to_owned()).or_default() += 1);
        Ok(())
    });
    unknown.damage = json.damage;
    found
}
