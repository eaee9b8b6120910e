//! The user's name in the path of a home folder.

use std::ops::Range;

use super::scan::{Secret, head, is_one_of, is_word_start, line_so_far, tail, take_while};
use super::search::Rule;

/// What the mark calls it.
pub(super) const KIND: &str = "user";
const LONGEST_NAME: usize = 40;

/// After a backslash, a slash is as some writers of JSON spell it.
#[rustfmt::skip]
const IN_PATH: [&str; 10] = [
    "/home/", "/Users/", "/home\\", "/Users\\", "\\home\\", "\\Users\\", "\\users\\", "%2Fhome%2F",
    "%2FUsers%2F", "%5CUsers%5C",
];
/// Coding agents name a project's folder after its path, with a dash for every sign in that.
const IN_FOLDER_NAME: [&str; 2] = ["-home-", "-Users-"];
/// Gemini CLI names it after the last part of its path, which may be the home folder.
const IN_GEMINI_FOLDER: &str = "/.gemini/tmp/";

/// Where other systems' disks are mounted.
const DRIVES: [&str; 3] = ["/mnt", "/Volumes", "/cygdrive"];
/// What stands before an absolute path in the URLs of editors and development servers.
const BEFORE_ROOT: [&str; 2] = ["/@fs", "://file"];
/// Top folders whose `home` is a part of a program.
const PROJECTS: [&str; 3] = ["app", "src", "api"];

/// Accounts that are nobody's, and what follows `home` in an option or a route.
#[rustfmt::skip]
const NOBODY: &[&str] = &[
    "user", "username", "you", "me", "root", "admin", "administrator", "default", "public",
    "shared", "guest", "agent", "app", "dev", "node", "ubuntu", "ec2-user", "runner",
    "runneradmin", "vscode", "codespace", "sandbox", "jenkins", "linuxbrew", "dir", "directory",
    "folder", "page", "path", "url", "index", "about", "feed", "settings", "profile", "dashboard",
];

pub(super) fn triggers() -> impl Iterator<Item = (&'static str, Rule)> {
    let in_path = IN_PATH.map(|trigger| (trigger, Rule::Anywhere(in_path)));
    let in_name = IN_FOLDER_NAME.map(|trigger| (trigger, Rule::Anywhere(in_folder_name)));
    let in_gemini = (IN_GEMINI_FOLDER, Rule::Anywhere(in_gemini_folder));
    in_path.into_iter().chain(in_name).chain([in_gemini])
}

fn in_gemini_folder(text: &str, hit: Range<usize>) -> Option<Secret> {
    let name = take_while(head(&text[hit.end..], LONGEST_NAME), is_in_name);
    let home = text[..hit.start].strip_suffix(name)?;
    if !home.ends_with("/home/") && !home.ends_with("/Users/") {
        return None;
    }
    named(text, name)
}

fn in_path(text: &str, hit: Range<usize>) -> Option<Secret> {
    let before = &text[..hit.start];
    let rest = head(
        text[hit.end..].trim_start_matches(['\\', '/']),
        LONGEST_NAME,
    );
    let name = take_while(rest, is_in_name).trim_end_matches('.');
    let after_name = rest[name.len()..].trim_start_matches('\\');

    let is_on_windows = before.ends_with(':') || text[hit.clone()].contains("\\Users");
    let is_home = match &text[hit.clone()] {
        "\\home\\" => line_so_far(before).contains("\\wsl"),
        "\\users\\" | "%5CUsers%5C" => true,
        "/home\\" | "/Users\\" if !before.ends_with('\\') => false,
        "/Users/" if before.ends_with("../..") => true,
        _ => {
            is_on_windows
                || is_near_root(before.trim_end_matches('\\'), after_name.starts_with('/'))
        }
    };
    if !is_home {
        return None;
    }

    let with_spaces = take_while(rest, |byte| is_in_name(byte) || byte == b' ');
    let is_folder =
        rest[with_spaces.len()..].starts_with(['\\', '/']) && !with_spaces.ends_with(' ');
    if is_on_windows && is_folder && with_spaces.split(' ').count() == 2 {
        return named(text, with_spaces);
    }
    named(text, name)
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"._-@".contains(&byte) || !byte.is_ascii()
}

/// Tells `/home/…` and `/mnt/c/Users/…` from `src/pages/home/…` and from the paths of URLs.
fn is_near_root(before: &str, has_more_below: bool) -> bool {
    // A diff's sides are `a` and `b`, and a compiler's options go on with their paths.
    let is_after_side_or_option = matches!(
        before.as_bytes(),
        [.., b' ', b'a' | b'b'] | [.., b' ', b'-', _]
    );
    let is_in_url = BEFORE_ROOT.iter().any(|start| before.ends_with(start));
    if may_start_path(before) || is_after_side_or_option || is_in_url {
        return true;
    }
    let Some((above, folder)) = tail(before, 100).rsplit_once('/') else {
        return false;
    };
    let is_drive = DRIVES.iter().any(|drives| above.ends_with(drives));
    let is_mount = may_start_path(above) && !above.ends_with('/') && !PROJECTS.contains(&folder);
    has_more_below && folder.bytes().all(is_in_name) && (is_drive || is_mount)
}

fn may_start_path(before: &str) -> bool {
    let before = before.strip_suffix('-').unwrap_or(before);
    is_word_start(before) && !before.ends_with(['.', '_', ')', ']', '}', '@', '~'])
}

fn in_folder_name(text: &str, hit: Range<usize>) -> Option<Secret> {
    let before = &text[..hit.start];
    if !is_word_start(before) && !before.ends_with("-mnt-c") {
        return None;
    }
    let rest = head(&text[hit.end..], LONGEST_NAME);
    let name = take_while(rest, |byte| is_in_name(byte) && byte != b'-');

    // A style sheet's `--home-colour` has a colon or a bracket after it.
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    if before.ends_with('-') && after.starts_with([':', ')']) {
        return None;
    }
    named(text, name)
}

fn named(text: &str, name: &str) -> Option<Secret> {
    let is_number = name.len() < 6 && name.parse::<u32>().is_ok();
    if !name.starts_with(char::is_alphanumeric) || is_number || is_one_of(name, NOBODY) {
        return None;
    }
    Some(Secret::by_shape(text, name, KIND))
}

/// Whether a folder is named after a path in a home folder.
pub fn names_a_project(folder: &str) -> bool {
    IN_FOLDER_NAME
        .iter()
        .any(|trigger| folder.contains(trigger))
}

/// The first user whose home folder a text has, as the name of a project's folder spells it.
pub fn first_user(text: &str) -> Option<String> {
    for trigger in IN_PATH {
        for (start, _) in text.match_indices(trigger) {
            if let Some(found) = in_path(text, start..start + trigger.len()) {
                return Some(text[found.range].replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
            }
        }
    }
    None
}

/// In a project's folder, nothing shows where a name such as `ada-lovelace` ends. This extends
/// what was found there to all of one of the `users`.
pub(super) fn complete(found: &mut Secret, text: &str, users: &[String]) {
    let rest = &text[found.range.start..];
    for user in users {
        if rest
            .strip_prefix(user)
            .is_some_and(|after| !after.starts_with(char::is_alphanumeric))
        {
            found.range.end = found.range.end.max(found.range.start + user.len());
        }
    }
}
