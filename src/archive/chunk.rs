//! Chunks: compressed data in a script, since a script is all that a page on `file://` may load.
//! They are in zlib because browsers cannot unpack zstd.

use std::cell::RefCell;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::{Simd, general_purpose};
use libdeflater::{CompressionLvl, Compressor};

use crate::model::ChunkName;

/// Every script with data begins so.
pub const MARK: &str = "tracesite(\"";

/// A chunk is sealed long before this, unless it holds the largest record that can be read.
const LARGEST: u64 = 1 << 30;

/// Puts a chunk in the site, given its name and its content.
pub type WriteChunk<'a> = &'a (dyn Fn(ChunkName, &str) + Sync);

thread_local! {
    static COMPRESSOR: RefCell<Compressor> = {
        let fastest = CompressionLvl::new(1).expect("1 is a level");
        RefCell::new(Compressor::new(fastest))
    };
}

/// Names a chunk by its content, and writes it.
pub fn write(content: &str, write: WriteChunk) -> ChunkName {
    let name = ChunkName::of(content);
    write(name, content);
    name
}

/// The script that hands this content to a page, under this name.
pub fn script(name: &str, content: &str) -> String {
    let mut script = format!("{MARK}{name}\",");
    append_packed(content, &mut script);
    script + ")\n"
}

/// Appends a JSON string that holds the content as zlib in base64.
pub fn append_packed(content: &str, out: &mut String) {
    let packed = COMPRESSOR.with_borrow_mut(|compressor| compress(compressor, content));
    out.reserve(packed.len() / 3 * 4 + 16);
    out.push('"');
    Simd::standard(general_purpose::PAD).encode_string(packed, out);
    out.push('"');
}

fn compress(compressor: &mut Compressor, content: &str) -> Vec<u8> {
    let mut packed = vec![0; compressor.zlib_compress_bound(content.len())];
    let length = compressor
        .zlib_compress(content.as_bytes(), &mut packed)
        .expect("the bound is enough");
    packed.truncate(length);
    packed
}

/// The content of a chunk's script, which is checked against its name.
pub fn unpack(name: ChunkName, script: &[u8]) -> Result<String> {
    // The name is the first string of the script, and the data the second.
    let encoded = script.split(|&byte| byte == b'"').nth(3);
    let packed = Simd::standard(general_purpose::PAD)
        .decode(encoded.context("is not a chunk")?)
        .context("is not a chunk")?;

    let mut content = String::with_capacity(packed.len() * 4);
    flate2::bufread::ZlibDecoder::new(&*packed)
        .take(LARGEST)
        .read_to_string(&mut content)
        .context("cannot be unpacked")?;
    ensure!(ChunkName::of(&content) == name, "has been changed");
    Ok(content)
}
