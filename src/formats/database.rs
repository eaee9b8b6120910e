//! Takes an SQLite database to the reader of its format.

use std::io;

use super::format::Format;
use super::outcome;
use super::reading::LogFile;
use super::recorder::Recorder;
use super::source::Source;
use crate::archive::Contents;
use crate::input::container::Stream;
use crate::input::database::Database;
use crate::input::json::Damage;
use crate::model::units::plural;

/// `log` is its write-ahead log.
pub fn read(
    file: &LogFile,
    stream: Stream,
    log: Option<&Source>,
    formats: &[Format],
) -> io::Result<Contents> {
    let opened = match log {
        Some(log) => log.open(|log| Ok(Database::open(stream, Some(log.into_stream()?))))?,
        None => Database::open(stream, None),
    };
    let database = opened.map_err(|error| io::Error::other(error.to_string()))?;
    let format = formats.iter().find_map(|format| match format {
        Format::Database(format) if (format.recognise)(&database) => Some(format),
        _ => None,
    });
    let Some(format) = format else {
        return Ok(file.skipped("a database of no known agent"));
    };

    let mut recorder = Recorder::new(file, format.name);
    let mut damage = Damage::default();
    if let Err(error) = (format.read)(&database, &mut recorder) {
        damage.refusal = Some(error.to_string());
    }
    let mut contents = outcome::conclude(file, recorder, &damage, "row");
    let bad_rows = database.bad_rows();
    if let Some(first) = bad_rows.first() {
        let rows = plural(bad_rows.len(), "row");
        let notice = file.notice(&format!("invalid JSON in {rows}, first in {first}"));
        contents
            .notices
            .problems
            .push(notice.losing(bad_rows.len()));
    }
    Ok(contents)
}
