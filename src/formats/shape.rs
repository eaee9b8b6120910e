//! Recognises a format from the top-level keys of a file's first records, without consuming them.

use std::collections::BTreeMap;

use super::fields::{Str, first_non_empty};
use crate::input::json::{Damage, Json, ReadError};

const FIRST_LOOK: usize = 8 << 10;
/// The first record can be large, and the key that tells can be its last. So the file is looked at
/// up to three times, each time for more bytes.
const LOOKS: [usize; 3] = [FIRST_LOOK, 1 << 20, 64 << 20];
const ENOUGH_RECORDS: usize = 200;
const MOST_KEYS: usize = 64;
const VALUE_CHARS: usize = 100;

/// What has been seen of one record so far.
pub struct Shape<'a> {
    fields: Vec<Field>,
    opening: &'a str,
    is_whole_first_record: bool,
}

struct Field {
    key: String,
    /// The start of its value, unless that is an object or an array.
    value: String,
}

impl Shape<'_> {
    pub fn has(&self, key: &str) -> bool {
        self.field(key).is_some()
    }

    pub fn text(&self, key: &str) -> &str {
        self.field(key).map_or("", |field| &field.value)
    }

    pub fn has_only_nested_values(&self) -> bool {
        self.fields.iter().all(|field| field.value.is_empty())
    }

    /// For a format with no signature, which lets all others see the record first.
    pub fn is_whole_first_record(&self) -> bool {
        self.is_whole_first_record
    }

    /// Whether this key occurs at any depth near the start of the file.
    pub fn mentions(&self, key: &str) -> bool {
        self.opening.contains(&format!("\"{key}\""))
    }

    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// What the record calls itself.
    fn record_type(&self) -> &str {
        first_non_empty([
            self.text("type"),
            self.text("method"),
            self.text("event"),
            self.text("kind"),
        ])
    }

    /// Takes in a key and its value, and stops the walk if the shape is then known.
    fn read_field(
        &mut self,
        json: &mut Json,
        key: &str,
        mut is_known: impl FnMut(&Self) -> bool,
    ) -> Result<(), ReadError> {
        if self.fields.len() == MOST_KEYS {
            return json.skip();
        }
        // An array or object may be too large to look at, and its key is enough.
        let is_nested = matches!(json.peek(), Some(b'{' | b'['));
        let mut value = String::new();
        if !is_nested {
            value = json.value(|record| {
                let text: Str = record.parse()?;
                Ok(text.chars().take(VALUE_CHARS).collect())
            })?;
        }
        let key = key.to_owned();
        self.fields.push(Field { key, value });

        if is_known(self) {
            return Err(ReadError::Stop);
        }
        if is_nested {
            json.skip()?;
        }
        Ok(())
    }
}

/// What was seen of a file that was not recognised.
#[derive(Default)]
pub struct Survey {
    pub record_types: BTreeMap<String, usize>,
    pub damage: Damage,
    /// Whether all of the file was looked at.
    pub is_whole: bool,
}

/// Shows `identify` each record as it grows, key by key, until it gives an answer.
pub fn recognise<T>(
    json: &mut Json,
    identify: impl Fn(&Shape) -> Option<T>,
) -> Result<T, Box<Survey>> {
    let mut survey = Survey::default();
    for wanted in LOOKS {
        let opening = json.look_ahead(wanted);
        survey = Survey {
            is_whole: opening.len() < wanted,
            ..Survey::default()
        };
        if let Some(format) = survey.look_at(opening, &identify) {
            return Ok(format);
        }
        if survey.is_whole || (wanted > FIRST_LOOK && survey.has_seen_enough(opening)) {
            break;
        }
    }
    Err(Box::new(survey))
}

impl Survey {
    fn look_at<T>(&mut self, opening: &str, identify: impl Fn(&Shape) -> Option<T>) -> Option<T> {
        let mut json = Json::new(opening.as_bytes());
        let mut found = None;
        let mut is_first = true;
        json.walk_records(|json| {
            let mut shape = Shape {
                fields: Vec::new(),
                opening,
                is_whole_first_record: false,
            };
            json.object(|json, key| {
                shape.read_field(json, key, |shape| {
                    found = identify(shape);
                    found.is_some()
                })
            })?;
            if std::mem::take(&mut is_first) && json.damage.first_bad.is_none() {
                shape.is_whole_first_record = true;
                found = identify(&shape);
            }
            if found.is_some() {
                return Err(ReadError::Stop);
            }
            self.count(shape.record_type());
            Ok(())
        });
        self.damage = json.damage;
        found
    }

    fn count(&mut self, record_type: &str) {
        if !record_type.is_empty() {
            *self.record_types.entry(record_type.to_owned()).or_default() += 1;
        }
    }

    fn has_seen_enough(&self, opening: &str) -> bool {
        let start = opening.trim_start();
        let may_be_json = start.is_empty() || start.starts_with(['{', '[']);
        !may_be_json || self.damage.whole_records >= ENOUGH_RECORDS
    }
}
