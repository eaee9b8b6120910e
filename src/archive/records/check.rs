//! A check as it is stored.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::model::Check;
use crate::redact::Redactor;

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")], Cow => #[serde(borrow)])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckRecord<'a> {
    name: Cow<'a, str>,
    passed: bool,
    message: Cow<'a, str>,
}

impl<'a> CheckRecord<'a> {
    pub fn of(check: &'a Check) -> Self {
        Self {
            name: Cow::Borrowed(&check.name),
            passed: check.passed,
            message: Cow::Borrowed(&check.message),
        }
    }

    pub fn restore(&self, redactor: &Redactor) -> Check {
        Check::new(&self.name, self.passed, &self.message, redactor)
    }
}
