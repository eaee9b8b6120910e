//! Where caches are kept: one folder for each site, in the user's own cache folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

const UNUSED_FOR: Duration = Duration::from_secs(30 * 86_400);
const MOST_SITES: usize = 32;

/// The files of one site's cache.
pub const INDEX: &str = "index";
pub const STORE: &str = "store";
pub const NEW_STORE: &str = "store.new";
/// Holds the site's path.
const SITE: &str = "site";

/// Where all of this user's caches are.
pub fn home() -> Option<PathBuf> {
    if let Some(chosen) = std::env::var_os("TRACESITE_CACHE") {
        return Some(chosen.into());
    }
    Some(dirs::cache_dir()?.join("tracesite"))
}

/// The site's own cache folder, which is made if it is new.
pub fn of_site(site: &Path) -> Option<PathBuf> {
    let home = home()?;
    let site = site.canonicalize().ok()?;
    let folder = home.join(format!(
        "{:016x}",
        xxh3_64(site.as_os_str().as_encoded_bytes())
    ));
    if !folder.join(SITE).exists() {
        evict(&home);
        make_private(&folder).ok()?;
        fs::write(folder.join(SITE), site.to_string_lossy().as_bytes()).ok()?;
    }
    Some(folder)
}

pub fn make_private(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Makes room for one more cache: removes those of sites that are gone or long unchanged, and the
/// oldest of too many.
fn evict(home: &Path) {
    let Ok(entries) = home.read_dir() else {
        return;
    };
    let mut caches = Vec::new();
    for entry in entries.flatten() {
        if let Some(age) = age(&entry.path()) {
            caches.push((age, entry.path()));
        }
    }
    caches.sort();
    for (younger, (age, folder)) in caches.iter().enumerate() {
        if younger + 1 >= MOST_SITES || *age > UNUSED_FOR {
            remove(folder);
        }
    }
}

/// How long ago a cache was last changed. `None` for a folder that is no cache.
fn age(folder: &Path) -> Option<Duration> {
    let site = fs::read_to_string(folder.join(SITE)).ok()?;
    if folder.file_name()?.len() != 16 || site.is_empty() {
        return None;
    }
    let modified = folder.join(STORE).metadata().ok()?.modified().ok()?;
    if !Path::new(&site).exists() {
        return Some(Duration::MAX);
    }
    Some(modified.elapsed().unwrap_or_default())
}

fn remove(folder: &Path) {
    for file in [INDEX, STORE, NEW_STORE, SITE] {
        let _ = fs::remove_file(folder.join(file));
    }
    let _ = fs::remove_dir(folder);
}

/// A value's bytes with their checksum.
pub fn seal(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_stdvec(value).unwrap_or_default();
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

pub fn unseal<T: DeserializeOwned>(sealed: &[u8]) -> Option<T> {
    let (bytes, checksum) = sealed.split_last_chunk()?;
    if xxh3_64(bytes).to_le_bytes() != *checksum {
        return None;
    }
    postcard::from_bytes(bytes).ok()
}
