//! The three ways in which samples come: in one document with their header, in an archive beside
//! it, or alone.

use super::header::Header;
use super::records::Sample;
use super::sample::{Scored, record_sample};
use crate::archive::Contents;
use crate::formats::fields::Obj;
use crate::formats::format::{ArchiveFormat, RecordsFormat};
use crate::formats::members::Members;
use crate::formats::recorder::Recorder;
use crate::formats::shape::Shape;
use crate::input::json::{Json, ReadError};

const NAME: &str = "Inspect";

pub const LOG: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: is_log,
    read: read_log,
};

pub const EVAL: ArchiveFormat = ArchiveFormat {
    ending: ".eval",
    description: "an Inspect log",
    recognise: |members| header_in(members).is_some(),
    read: read_archive,
};

pub const SAMPLE: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: is_sample,
    read: |json, recorder| read_samples(json, &Header::default(), recorder),
};

fn is_log(shape: &Shape) -> bool {
    shape.has("eval") && (shape.has("version") || shape.has("plan") || shape.has("samples"))
}

fn is_sample(shape: &Shape) -> bool {
    shape.has("epoch") && shape.has("input") && shape.has("target") && shape.mentions("events")
}

/// The samples are judged last, since the keys of the header may come after them.
fn read_log(json: &mut Json, recorder: &mut Recorder) {
    json.walk_records(|json| {
        let mut header = Header::default();
        let mut samples = Vec::new();
        let outcome = json.object(|json, key| match key {
            "samples" => read_sample_list(json, &mut samples, recorder),
            _ => header.read_key(json, key),
        });
        for sample in &samples {
            header.judge(sample, recorder);
        }
        outcome
    });
}

fn read_sample_list(
    json: &mut Json,
    samples: &mut Vec<Scored>,
    recorder: &mut Recorder,
) -> Result<(), ReadError> {
    json.array(|json| {
        json.value(|record| {
            let sample: Obj<Sample> = record.parse()?;
            samples.push(record_sample(&sample, recorder));
            Ok(())
        })
    })
}

fn read_archive(members: &Members) -> Contents {
    let header = header_in(members).unwrap_or_default();
    let samples = members.under("samples/");
    samples.read_records(NAME, is_sample, |json, recorder| {
        read_samples(json, &header, recorder);
    })
}

fn header_in(members: &Members) -> Option<Header> {
    // The header is written last, so an interrupted run has only its journal.
    let name = if members.has("header.json") {
        "header.json"
    } else {
        "_journal/start.json"
    };
    members.consult(name, Header::read).filter(Header::has_task)
}

fn read_samples(json: &mut Json, header: &Header, recorder: &mut Recorder) {
    json.records(|record| {
        let sample = record_sample(&record.parse()?, recorder);
        header.judge(&sample, recorder);
        Ok(())
    });
}
