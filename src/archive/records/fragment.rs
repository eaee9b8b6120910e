//! A fragment as it is stored.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::call::TotalRecord;
use super::check::CheckRecord;
use super::span::SpanRecord;
use super::{Hex, id_text, is_default};
use crate::model::{
    About, Alias, Body, ChunkName, ChunkUse, FromRoot, Head, Launch, Place, Prompt, Rank,
    WarningKind, Warnings,
};
use crate::redact::{Content, Redactor};

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")], Cow => #[serde(borrow)])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct FragmentRecord<'a> {
    thread: Cow<'a, str>,
    format: Cow<'a, str>,
    file: Cow<'a, str>,
    input: Hex,
    content: Content,
    parent: Cow<'a, str>,
    children: Vec<Hex>,
    session: bool,
    rank: Rank,
    edition: Option<u32>,
    cumulative: bool,
    relayed: bool,
    place: PlaceRecord,
    about: AboutRecord<'a>,
    folder: Cow<'a, str>,
    /// Each chunk's name, and this fragment's slot in it.
    chunks: Vec<(Hex, u32)>,
    /// Each span that started a subagent, and what it called that.
    launches: Vec<(Cow<'a, str>, Hex)>,
    aliases: Vec<Hex>,
    totals: Vec<TotalRecord<'a>>,
    checks: Vec<CheckRecord<'a>>,
    warnings: Vec<WarningRecord<'a>>,
    spans: Vec<SpanRecord<'a>>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PlaceRecord {
    #[default]
    Anywhere,
    SessionFolder,
    Trial(Option<Hex>),
    Trajectory(Option<Hex>),
    Original,
    MayBeData,
    Report,
    Output,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")], Cow => #[serde(borrow)])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct AboutRecord<'a> {
    title: Cow<'a, str>,
    title_is_name: bool,
    prompt: Option<PromptRecord<'a>>,
    task: Cow<'a, str>,
    passed: Option<bool>,
    score: Option<f64>,
    task_from_root: bool,
    passed_from_root: bool,
    score_from_root: bool,
    conversation: Cow<'a, str>,
    forked_from: Cow<'a, str>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct PromptRecord<'a> {
    time: u64,
    exact_hash: Hex,
    masked_hash: Hex,
    text: Cow<'a, str>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct WarningRecord<'a> {
    kind: WarningKind,
    count: u32,
    example: Cow<'a, str>,
}

impl<'a> FragmentRecord<'a> {
    pub fn of(head: &'a Head, body: &'a Body) -> Self {
        let chunks = body.chunks.iter();
        let launches = body.launches.iter();
        Self {
            thread: Cow::Borrowed(&head.thread),
            format: Cow::Borrowed(&head.format),
            file: Cow::Borrowed(&head.file),
            input: Hex(head.input),
            content: head.content,
            parent: id_text(head.parent.as_ref()),
            children: head.children.iter().map(|child| Hex(child.0)).collect(),
            session: head.is_session,
            rank: head.rank,
            edition: head.edition,
            cumulative: head.is_cumulative,
            relayed: head.is_relayed,
            place: PlaceRecord::of(head.place),
            about: AboutRecord::of(&head.about),
            folder: Cow::Borrowed(&body.folder),
            chunks: chunks
                .map(|chunk| (Hex(chunk.name.0), chunk.slot))
                .collect(),
            launches: launches
                .map(|launch| (Cow::Borrowed(&*launch.span), Hex(launch.child.0)))
                .collect(),
            aliases: body.aliases.iter().map(|alias| Hex(alias.0)).collect(),
            totals: body.totals.iter().map(TotalRecord::of).collect(),
            checks: body.checks.iter().map(CheckRecord::of).collect(),
            warnings: WarningRecord::each_of(&body.warnings),
            spans: body.spans.iter().map(SpanRecord::of).collect(),
        }
    }

    pub fn restore_head(&self, redactor: &Redactor) -> Head {
        Head {
            thread: redactor.id(&self.thread),
            format: redactor.name(&self.format),
            file: redactor.path(&self.file),
            input: self.input.0,
            content: self.content,
            parent: redactor.optional_id(&self.parent),
            children: self.children.iter().map(|child| Alias(child.0)).collect(),
            is_session: self.session,
            rank: self.rank,
            edition: self.edition,
            is_cumulative: self.cumulative,
            is_relayed: self.relayed,
            place: self.place.restore(),
            about: self.about.restore(redactor),
        }
    }

    pub fn restore_body(&self, redactor: &Redactor) -> Body {
        let mut body = Body {
            spans: self
                .spans
                .iter()
                .map(|span| span.restore(redactor))
                .collect(),
            folder: redactor.name(&self.folder),
            aliases: self.aliases.iter().map(|alias| Alias(alias.0)).collect(),
            ..Body::default()
        };
        for &(Hex(name), slot) in &self.chunks {
            let name = ChunkName(name);
            body.chunks.push(ChunkUse { name, slot });
        }
        for (span, Hex(child)) in &self.launches {
            body.launches.push(Launch {
                span: redactor.id(span),
                child: Alias(*child),
            });
        }
        for total in &self.totals {
            body.totals.push(total.restore(redactor));
        }
        for check in &self.checks {
            body.checks.push(check.restore(redactor));
        }
        for warning in &self.warnings {
            let example = redactor.name(&warning.example);
            body.warnings
                .add_example(warning.kind, warning.count.into(), &example);
        }
        body
    }
}

impl PlaceRecord {
    fn of(place: Place) -> Self {
        match place {
            Place::Anywhere => Self::Anywhere,
            Place::SessionFolder => Self::SessionFolder,
            Place::Original => Self::Original,
            Place::MayBeData => Self::MayBeData,
            Place::Report => Self::Report,
            Place::Output => Self::Output,
            Place::Trial { totals } => Self::Trial(totals.map(Hex)),
            Place::Trajectory { totals } => Self::Trajectory(totals.map(Hex)),
        }
    }

    fn restore(&self) -> Place {
        match self {
            Self::Anywhere => Place::Anywhere,
            Self::SessionFolder => Place::SessionFolder,
            Self::Original => Place::Original,
            Self::MayBeData => Place::MayBeData,
            Self::Report => Place::Report,
            Self::Output => Place::Output,
            Self::Trial(totals) => Place::Trial {
                totals: totals.map(|hash| hash.0),
            },
            Self::Trajectory(totals) => Place::Trajectory {
                totals: totals.map(|hash| hash.0),
            },
        }
    }
}

impl<'a> AboutRecord<'a> {
    fn of(about: &'a About) -> Self {
        let prompt = about.prompt.as_ref().map(|prompt| PromptRecord {
            time: prompt.time,
            exact_hash: Hex(prompt.exact_hash),
            masked_hash: Hex(prompt.masked_hash),
            text: Cow::Borrowed(&prompt.text),
        });
        Self {
            title: Cow::Borrowed(&about.title),
            title_is_name: about.title_is_name,
            prompt,
            task: id_text(about.task.as_ref()),
            passed: about.passed,
            score: about.score,
            task_from_root: about.from_root.task,
            passed_from_root: about.from_root.passed,
            score_from_root: about.from_root.score,
            conversation: id_text(about.conversation.as_ref()),
            forked_from: id_text(about.forked_from.as_ref()),
        }
    }

    fn restore(&self, redactor: &Redactor) -> About {
        let prompt = self.prompt.as_ref().map(|prompt| Prompt {
            time: prompt.time,
            exact_hash: prompt.exact_hash.0,
            masked_hash: prompt.masked_hash.0,
            text: redactor.name(&prompt.text),
        });
        About {
            title: redactor.name(&self.title),
            title_is_name: self.title_is_name,
            prompt,
            task: redactor.optional_id(&self.task),
            passed: self.passed,
            score: self.score,
            from_root: FromRoot {
                task: self.task_from_root,
                passed: self.passed_from_root,
                score: self.score_from_root,
            },
            conversation: redactor.optional_id(&self.conversation),
            forked_from: redactor.optional_id(&self.forked_from),
        }
    }
}

impl<'a> WarningRecord<'a> {
    fn each_of(warnings: &'a Warnings) -> Vec<Self> {
        let mut records = Vec::new();
        for (kind, occurrences) in warnings.iter() {
            records.push(Self {
                kind,
                count: u32::try_from(occurrences.count).unwrap_or(u32::MAX),
                example: Cow::Borrowed(&occurrences.example),
            });
        }
        records
    }
}
