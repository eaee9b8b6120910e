//! Takes any bytes as a built site, and on through the analysis to a page.
//!
//! A site's files are named by their hashes, which a fuzzer cannot guess. So an input is the JSON
//! of a pack and the contents of its chunks, with a form feed between them, and the pack calls the
//! chunks `CHUNK0`, `CHUNK1` and so on. An input with no form feed stands for a damaged file.
#![no_main]

mod common;

use std::collections::BTreeMap;
use std::io;

use tracesite::archive::{chunk, export, import};
use tracesite::layout::{self, ARCHIVE_INDEX};
use tracesite::model::ChunkName;
use tracesite::output::store::Store;
use tracesite::redact::Redactor;

libfuzzer_sys::fuzz_target!(init: common::use_one_thread(), |bytes: &[u8]| fuzz(bytes));

fn fuzz(bytes: &[u8]) {
    let files = site(&String::from_utf8_lossy(bytes));
    let read = |path: &str| match files.get(path) {
        Some(text) => Ok(text.clone().into_bytes()),
        None => Err(io::ErrorKind::NotFound.into()),
    };
    let store = Store::default();
    let contents = common::read_into(&store, bytes, |writer| {
        import::read_site("site", &read, &Redactor::default(), &writer)
    });
    common::publish(contents, &store);
    let _ = chunk::unpack(ChunkName(0), bytes);
}

/// The files of the site, by path.
fn site(input: &str) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let Some((pack, chunks)) = input.split_once('\x0c') else {
        files.insert(ARCHIVE_INDEX.into(), input.into());
        return files;
    };
    let mut pack = pack.to_owned();
    for (number, content) in chunks.split('\x0c').enumerate() {
        let name = ChunkName::of(content);
        pack = pack.replace(&format!("CHUNK{number}"), &name.to_string());
        files.insert(
            layout::chunk(name),
            chunk::script(&name.to_string(), content),
        );
    }
    let name = ChunkName::of(&pack);
    files.insert(ARCHIVE_INDEX.into(), export::index(&[name]));
    files.insert(layout::pack(name), pack);
    files
}
