//! Writing one file so that no reader sees half of it, and only if it differs.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use super::ownership::file_size;

/// Ends the name of a file that is being written beside its place.
pub const TEMPORARY: &str = ".tracesite-tmp";

/// Writes a file's content. It may be called twice: to compare, and then to write.
pub type Render<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Writes a file that nothing links to yet.
pub fn create(path: &Path, render: Render) -> io::Result<()> {
    let mut file = create_new(path)?;
    let written = render(&mut file);
    drop(file);
    remove_if_failed(path, written)
}

/// Writes a file that a reader could be looking at: beside its place, and then moved there.
pub fn replace(path: &Path, render: Render) -> io::Result<()> {
    let mut temporary = path.as_os_str().to_owned();
    temporary.push(TEMPORARY);
    let temporary = Path::new(&temporary);
    create(temporary, &|file| {
        let mut buffered = BufWriter::with_capacity(256 << 10, file);
        render(&mut buffered)?;
        buffered.flush()
    })?;
    remove_if_failed(temporary, fs::rename(temporary, path))
}

/// The folder is nearly always there, so it is made only if that turns out to be needed.
fn create_new(path: &Path) -> io::Result<File> {
    if let Ok(file) = File::create_new(path) {
        return Ok(file);
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create_new(path)
}

fn remove_if_failed(path: &Path, outcome: io::Result<()>) -> io::Result<()> {
    if outcome.is_err() {
        let _ = fs::remove_file(path);
    }
    outcome
}

pub fn has_content(path: &Path, render: Render) -> bool {
    file_size(path).is_some() && compare(path, render).unwrap_or(false)
}

fn compare(path: &Path, render: Render) -> io::Result<bool> {
    let mut comparer = Comparer(BufReader::with_capacity(64 << 10, File::open(path)?));
    render(&mut comparer)?;
    let rest = comparer.0.fill_buf()?;
    Ok(rest.is_empty())
}

/// Fails at the first byte that differs from the file's.
struct Comparer(BufReader<File>);

impl Write for Comparer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let old = self.0.fill_buf()?;
        let length = old.len().min(bytes.len());
        if old[..length] != bytes[..length] {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.0.consume(length);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
