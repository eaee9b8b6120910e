//! One open file with a position for each reader, so that the members of an archive are read in
//! parallel.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Clone)]
pub struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    pub fn new(file: File) -> Self {
        Self {
            file: Arc::new(Mutex::new(file)),
            position: 0,
        }
    }

    fn at_own_position(&self) -> io::Result<MutexGuard<'_, File>> {
        let mut file = crate::lock(&self.file);
        file.seek(SeekFrom::Start(self.position))?;
        Ok(file)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.at_own_position()?.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = self.at_own_position()?.seek(to)?;
        self.position = position;
        Ok(position)
    }
}
