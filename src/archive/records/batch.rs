//! The archive's files: its index, and the packs that the index lists.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::check::CheckRecord;
use super::{FragmentRecord, Hex, id_text, is_default};
use crate::archive::contents::{Annotation, Contents};
use crate::model::{Notice, Notices, RecordType};
use crate::redact::{Id, Redactor};

/// What the index has in every format, present or to come.
#[derive(Deserialize)]
pub struct Version {
    pub format: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Index {
    pub generator: String,
    pub format: u32,
    pub packs: Vec<Hex>,
}

/// A part of a batch. The whole is all of its packs, in order.
#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Pack<'a> {
    pub fragments: Vec<FragmentRecord<'a>>,
    annotations: Vec<AnnotationRecord<'a>>,
    notes: Vec<Cow<'a, str>>,
    problems: Vec<NoticeRecord<'a>>,
    cautions: Vec<NoticeRecord<'a>>,
    skipped: Vec<NoticeRecord<'a>>,
    secrets: u32,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct AnnotationRecord<'a> {
    run: Cow<'a, str>,
    task: Cow<'a, str>,
    passed: Option<bool>,
    score: Option<f64>,
    checks: Vec<CheckRecord<'a>>,
    notes: Cow<'a, str>,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct NoticeRecord<'a> {
    file: Cow<'a, str>,
    cause: Cow<'a, str>,
    /// Each name, and how many records have it.
    record_types: Vec<(Cow<'a, str>, usize)>,
    lost_records: u32,
}

impl<'a> Pack<'a> {
    pub fn of_fragments(fragments: Vec<FragmentRecord<'a>>) -> Self {
        Self {
            fragments,
            ..Self::default()
        }
    }

    /// The pack with all that is not in the logs themselves.
    pub fn of_remarks(
        annotations: impl Iterator<Item = (&'a Id, &'a Annotation)>,
        notes: &'a [String],
        notices: &'a Notices,
    ) -> Self {
        Self {
            fragments: Vec::new(),
            annotations: annotations
                .map(|(run, annotation)| AnnotationRecord::of(run, annotation))
                .collect(),
            notes: notes.iter().map(Cow::from).collect(),
            problems: notices.problems.iter().map(NoticeRecord::of).collect(),
            cautions: notices.cautions.iter().map(NoticeRecord::of).collect(),
            skipped: notices.skipped.iter().map(NoticeRecord::of).collect(),
            secrets: u32::try_from(notices.secrets).unwrap_or(u32::MAX),
        }
    }

    /// All of the pack but its fragments.
    pub fn restore_remarks(&self, redactor: &Redactor) -> Contents {
        let annotations = self.annotations.iter();
        let notes = self.notes.iter();
        Contents {
            fragments: Vec::new(),
            was_given_up: false,
            notices: Notices {
                problems: NoticeRecord::restore_each(&self.problems, redactor),
                cautions: NoticeRecord::restore_each(&self.cautions, redactor),
                skipped: NoticeRecord::restore_each(&self.skipped, redactor),
                secrets: self.secrets as usize,
            },
            annotations: annotations
                .map(|record| (redactor.id(&record.run), record.restore(redactor)))
                .collect(),
            notes: notes.map(|text| redactor.hide(text).text.into()).collect(),
        }
    }
}

impl<'a> AnnotationRecord<'a> {
    fn of(run: &'a Id, annotation: &'a Annotation) -> Self {
        Self {
            run: Cow::Borrowed(run),
            task: id_text(annotation.task.as_ref()),
            passed: annotation.passed,
            score: annotation.score,
            checks: annotation.checks.iter().map(CheckRecord::of).collect(),
            notes: Cow::Borrowed(&annotation.notes),
        }
    }

    fn restore(&self, redactor: &Redactor) -> Annotation {
        Annotation {
            task: redactor.optional_id(&self.task),
            passed: self.passed,
            score: self.score,
            checks: self
                .checks
                .iter()
                .map(|check| check.restore(redactor))
                .collect(),
            notes: redactor.hide(&self.notes).text.into(),
        }
    }
}

impl<'a> NoticeRecord<'a> {
    fn of(notice: &'a Notice) -> Self {
        let record_types = notice.record_types.iter();
        Self {
            file: Cow::Borrowed(&notice.file),
            cause: Cow::Borrowed(&notice.cause),
            record_types: record_types
                .map(|RecordType { name, count }| (Cow::Borrowed(&**name), *count))
                .collect(),
            lost_records: u32::try_from(notice.lost_records).unwrap_or(u32::MAX),
        }
    }

    fn restore_each(records: &[Self], redactor: &Redactor) -> Vec<Notice> {
        records
            .iter()
            .map(|record| record.restore(redactor))
            .collect()
    }

    fn restore(&self, redactor: &Redactor) -> Notice {
        let mut notice = Notice::new(redactor.path(&self.file), redactor.name(&self.cause));
        notice.lost_records = self.lost_records.into();
        for (name, count) in &self.record_types {
            notice.record_types.push(RecordType {
                name: redactor.name(name),
                count: *count,
            });
        }
        notice
    }
}
