//! What comes of a file in a known format: its fragments, and notices of what was wrong with it.

use super::reading::LogFile;
use super::recorder::Recorder;
use crate::archive::Contents;
use crate::input::json::{Damage, Json};
use crate::model::Notices;
use crate::model::units::plural;

/// Runs a reader of JSON records.
pub fn of_records(
    file: &LogFile,
    format: &'static str,
    json: &mut Json,
    read: impl Fn(&mut Json, &mut Recorder),
) -> Contents {
    let mut recorder = Recorder::new(file, format);
    read(json, &mut recorder);
    conclude(file, recorder, &json.damage, "line")
}

/// `unit` is what the positions in `damage` count.
pub fn conclude(file: &LogFile, mut recorder: Recorder, damage: &Damage, unit: &str) -> Contents {
    recorder.note_damage(damage);
    let mut contents = recorder.finish();
    contents.was_given_up |= damage.refusal.is_some();

    let notices = &mut contents.notices;
    report_bad_records(file, damage, unit, notices);
    report_whole_file(file, damage, unit, notices);
    if contents.fragments.is_empty() && notices.problems.is_empty() {
        notices.skipped.push(file.notice("a log with no activity"));
    }
    contents
}

/// What is wrong with one of the files that a log is made of.
pub fn of_part(file: &LogFile, records: usize, damage: &Damage) -> Contents {
    let mut contents = Contents::default();
    report_bad_records(file, damage, "line", &mut contents.notices);
    report_whole_file(file, damage, "line", &mut contents.notices);
    if records == 0 && contents.notices.problems.is_empty() {
        return file.problem("is empty");
    }
    contents.was_given_up = damage.refusal.is_some();
    contents
}

fn report_bad_records(file: &LogFile, damage: &Damage, unit: &str, notices: &mut Notices) {
    let Some((position, flaw)) = &damage.first_bad else {
        return;
    };
    let mut message = format!("{unit} {position}: {flaw}");
    if damage.bad_records > 1 {
        let more = plural(damage.bad_records - 1, "more bad record");
        message = format!("{message} (and {more})");
    }
    let notice = file.notice(&message).losing(damage.bad_records);
    notices.problems.push(notice);
}

/// Only the gravest fault is named, since it often causes the others.
fn report_whole_file(file: &LogFile, damage: &Damage, unit: &str, notices: &mut Notices) {
    if let Some(cause) = &damage.refusal {
        notices.problems.push(file.notice(cause).losing(1));
    } else if let Some(position) = damage.torn_at {
        let message = format!("{unit} {position}: the file is cut off in the middle of a record");
        let notice = file.notice(&message).losing(1);
        // A log that is still being written ends like this. A document that does has lost data.
        if damage.whole_records > 0 {
            notices.cautions.push(notice);
        } else {
            notices.problems.push(notice);
        }
    } else if damage.has_invalid_text {
        let notice = file.notice("has bytes that are not UTF-8, shown as �");
        notices.cautions.push(notice);
    }
}
