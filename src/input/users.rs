//! Who the users are whose home folders the folders of projects are named after.
//!
//! In `-home-ada-lovelace-shop`, only the logs inside can tell where the name ends.

use std::collections::BTreeSet;
use std::io::Read;

use super::container;
use super::discover::InputFile;
use crate::layout::split_folder;
use crate::model::Map;
use crate::redact::home;

/// A log gives its working folder near its start.
const OPENING_BYTES: u64 = 64 << 10;
const MOST_TRIES: usize = 8;

/// Only those whose names have several words.
pub fn of_projects(files: &[InputFile]) -> BTreeSet<String> {
    let mut tries_left = Map::default();
    let mut users = BTreeSet::new();
    for file in files {
        let mut folders = file.path.iter().filter_map(|name| name.to_str());
        let Some(project) = folders.rfind(|name| home::names_a_project(name)) else {
            continue;
        };
        let tries = tries_left.entry(project).or_insert(MOST_TRIES);
        if *tries == 0 {
            continue;
        }
        *tries -= 1;
        if let Some(user) = first_user(file)
            && project.contains(&user)
        {
            *tries = 0;
            users.insert(user);
        }
    }
    users.retain(|user| user.contains('-'));
    users
}

/// Gemini CLI names a project's folder after the last part of its path, which it keeps in a file
/// there. One that is a home folder is called `~` instead.
pub fn rename_home_projects(files: &mut [InputFile]) {
    let mut homes = Vec::new();
    for file in files
        .iter()
        .filter(|file| file.name.ends_with("/.project_root"))
    {
        let (folder, _) = split_folder(&file.name);
        let (above, name) = split_folder(folder.trim_end_matches('/'));
        let root = super::read_text(&file.path).unwrap_or_default();
        if home::first_user(root.trim()).is_some_and(|user| user.eq_ignore_ascii_case(name)) {
            homes.push((file.input, folder.to_owned(), format!("{above}~/")));
        }
    }
    for (input, folder, renamed) in homes {
        for file in files.iter_mut().filter(|file| file.input == input) {
            if let Some(rest) = file.name.strip_prefix(&folder) {
                file.name = format!("{renamed}{rest}");
            }
        }
    }
}

fn first_user(file: &InputFile) -> Option<String> {
    let stream = container::open(&file.path, file.size)
        .ok()?
        .into_stream()
        .ok()?;
    let mut opening = Vec::new();
    stream
        .reader
        .take(OPENING_BYTES)
        .read_to_end(&mut opening)
        .ok()?;
    home::first_user(&super::decode(&opening))
}
