//! The list prices that earlier commands looked up. Decoding the whole list takes some 40 ms, which is most of a small
//! command's time, so the few entries that a user's traces need are kept in the cache folder.

use std::io::Write;

use super::cache;
use crate::analysis::prices::Listed;

const FILE: &str = "prices";
const MOST_ENTRIES: usize = 2000;

/// `program` tells this build of tracesite, and so its price list, from others.
pub fn load(program: u64) -> Listed {
    let read = || cache::unseal::<(u64, Listed)>(&std::fs::read(cache::home()?.join(FILE)).ok()?);
    read()
        .filter(|(written_by, _)| *written_by == program)
        .map(|(_, listed)| listed)
        .unwrap_or_default()
}

pub fn save(program: u64, mut listed: Listed) -> Option<()> {
    listed.sort_by_key(|((.., slot), _)| std::cmp::Reverse(*slot));
    listed.truncate(MOST_ENTRIES);
    let home = cache::home().filter(|home| cache::make_private_folder(home).is_ok())?;
    let mut file = tempfile::NamedTempFile::new_in(&home).ok()?;
    file.write_all(&cache::seal(&(program, listed))).ok()?;
    file.persist(home.join(FILE)).ok().map(drop)
}
