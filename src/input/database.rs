//! Opens an SQLite database without changing it, or anything in its folder.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, Params, Row};
use serde::de::IgnoredAny;
use tempfile::{NamedTempFile, TempDir};

use super::container::Stream;

pub struct Database {
    connection: Connection,
    tables: Vec<String>,
    /// The ids of the rows whose JSON could not be read.
    bad_rows: RefCell<Vec<String>>,
    /// It is deleted when this is dropped, after the connection.
    _copies: Option<Copies>,
}

/// SQLite writes beside a database to read its write-ahead log, so it is given copies of both.
struct Copies {
    database: NamedTempFile,
    _log: Option<NamedTempFile>,
    _folder: TempDir,
}

impl Database {
    pub fn recognise(opening: &[u8]) -> bool {
        opening.starts_with(b"SQLite format 3\0")
    }

    /// `log` is its `-wal` file, which has what a live or killed program wrote last.
    pub fn open(stream: Stream, log: Option<Stream>) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let mut copies = None;
        let address = match stream.path {
            Some(path) if log.is_none() => format!("{}?immutable=1", address_of(path)),
            _ => address_of(copies.insert(Copies::of(stream, log)?).database.path()),
        };
        let mut database = Self {
            connection: Connection::open_with_flags(address, flags)?,
            tables: Vec::new(),
            bad_rows: RefCell::default(),
            _copies: copies,
        };
        database.tables = database.list_tables()?;
        Ok(database)
    }

    /// Only plain tables count, since a view or a virtual table could show any other's rows.
    fn list_tables(&self) -> Result<Vec<String>> {
        let mut tables = Vec::new();
        let query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0";
        self.each_row(query, [], |row| {
            tables.push(row.get(0)?);
            Ok(())
        })?;
        Ok(tables)
    }

    pub fn has(&self, tables: &[&str]) -> bool {
        tables
            .iter()
            .all(|table| self.tables.iter().any(|own| own == table))
    }

    pub fn each_row(
        &self,
        query: &str,
        parameters: impl Params,
        mut read: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(query)?;
        let mut rows = statement.query(parameters)?;
        while let Some(row) = rows.next()? {
            read(row)?;
        }
        Ok(())
    }

    /// Notes the row as lost if it is not.
    pub fn is_json(&self, row_id: &str, text: &str) -> bool {
        let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
        if !is_json {
            self.bad_rows.borrow_mut().push(row_id.to_owned());
        }
        is_json
    }

    pub fn bad_rows(&self) -> Vec<String> {
        self.bad_rows.take()
    }
}

fn address_of(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    format!("file:{}", percent_encode(bytes, NON_ALPHANUMERIC))
}

impl Copies {
    fn of(stream: Stream, log: Option<Stream>) -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        let copy = |name: &str, mut stream: Stream| -> io::Result<NamedTempFile> {
            let mut builder = tempfile::Builder::new();
            let mut file = builder.prefix(name).rand_bytes(0).tempfile_in(&folder)?;
            io::copy(&mut stream.reader, &mut file)?;
            Ok(file)
        };
        Ok(Self {
            database: copy("copy", stream)?,
            _log: log.map(|log| copy("copy-wal", log)).transpose()?,
            _folder: folder,
        })
    }
}
