//! A built site as an input, in a folder or in a ZIP. The archive knows how to read it; this only
//! hands over its files.

use std::collections::BTreeMap;
use std::io::{self, Read};

use super::Reading;
use crate::archive::Contents;
use crate::archive::import::read_site;
use crate::input::container::{self, Archive, Opened};
use crate::input::discover::InputFile;
use crate::layout::SiteFolders;
use crate::model::Map;

pub fn read_folder(site: &InputFile, reading: &Reading) -> Contents {
    let read = |name: &str| {
        let path = site.path.join(name);
        let metadata = path.metadata()?;
        // Opening a pipe would wait for ever.
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        whole(container::open(&path, metadata.len())?)
    };
    read_site(&site.name, &read, reading.redactor, &reading.writer)
}

/// `members` are the names and indexes of the files that are part of a site.
pub fn read_zipped(
    zip_name: &str,
    zip: &Archive,
    members: &[(String, usize)],
    folders: &SiteFolders,
    reading: &Reading,
) -> Contents {
    let mut sites = BTreeMap::<&str, Map<&str, usize>>::new();
    for (name, index) in members {
        let folder = folders.owner(name).unwrap_or_default();
        sites
            .entry(folder)
            .or_default()
            .insert(&name[folder.len()..], *index);
    }
    let mut contents = Contents::default();
    for (folder, files) in sites {
        let read = |name: &str| {
            let index = files.get(name).ok_or(io::ErrorKind::NotFound)?;
            zip.open(*index, whole)?
        };
        let name = format!("{zip_name}/{folder}");
        let name = name.trim_end_matches('/');
        contents.absorb(read_site(name, &read, reading.redactor, &reading.writer));
    }
    contents
}

fn whole(opened: Opened) -> io::Result<Vec<u8>> {
    let Opened::Stream(mut stream) = opened else {
        return Err(io::Error::other("a ZIP archive"));
    };
    let mut bytes = Vec::new();
    stream.reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}
