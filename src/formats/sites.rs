//! A built site as an input, in a folder or in a ZIP. The archive knows how to read it; this only
//! hands over its files.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use super::reading::{LogFile, Reading};
use crate::archive::Contents;
use crate::archive::import::read_site;
use crate::input::container::{self, Archive, Member, Opened};
use crate::input::discover::InputFile;
use crate::layout::SiteFolders;
use crate::model::Map;

/// The sites in a ZIP by their folders, and the files of each by their names inside it.
pub type ZippedSites = BTreeMap<String, Map<String, Member>>;

pub fn read_folder(site: &InputFile, reading: &Reading) -> Contents {
    let read = |name: &str| file_of_site(&site.path, name);
    read_site(&site.name, &read, reading.redactor, &reading.writer)
}

/// Unpacked, if it is in zstd.
pub fn file_of_site(folder: &Path, name: &str) -> io::Result<Vec<u8>> {
    let path = folder.join(name);
    let metadata = path.metadata()?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let opened = container::open(&path, metadata.len())?;
    whole(opened)
}

/// Takes out the members that are part of a site, and leaves those that lie beside them.
pub fn take_zipped(members: &mut Vec<Member>) -> ZippedSites {
    let folders = SiteFolders::among(members.iter().map(|member| &*member.name));
    let mut sites = ZippedSites::new();
    for member in std::mem::take(members) {
        let Some(folder) = folders.owner(&member.name) else {
            members.push(member);
            continue;
        };
        let inside = member.name[folder.len()..].to_owned();
        let files = sites.entry(folder.to_owned()).or_default();
        files.insert(inside, member);
    }
    sites
}

pub fn read_zipped(zip: &LogFile, archive: &Archive, sites: &ZippedSites) -> Contents {
    let reading = zip.reading;
    let mut contents = Contents::default();
    for (folder, files) in sites {
        let read = |name: &str| match files.get(name) {
            Some(member) => archive.open(member, whole),
            None => Err(io::ErrorKind::NotFound.into()),
        };
        let name = format!("{}/{folder}", zip.name);
        let name = name.trim_end_matches('/');
        contents.absorb(read_site(name, &read, reading.redactor, &reading.writer));
    }
    contents
}

fn whole(opened: Opened) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    opened.into_stream()?.reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}
