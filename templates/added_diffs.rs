//! The index's list of the diffs that `diff -o` has added.

use maud::{Markup, html};

use crate::archive::AddedDiff;

/// Trace text is escaped, so it cannot hold either of these.
const OPENING: &str = "<section id=\"added\"";
const CLOSING: &str = "</section>";

/// Every index has it, so that `diff -o` finds where to put a new one.
pub fn section(diffs: &[AddedDiff]) -> Markup {
    html! {
        section #added hidden[diffs.is_empty()] {
            h2 { "Added diffs" }
            ul.findings {
                @for diff in diffs {
                    li.plain {
                        b { a href=(diff.page) { "Diff" } }
                        span {
                            a.run href=(diff.a.page) title=(diff.a.name) { (diff.a.name) }
                            " against "
                            a.run href=(diff.b.page) title=(diff.b.name) { (diff.b.name) }
                        }
                    }
                }
            }
        }
    }
}

/// An index with this list in place of its own.
pub fn put_into(index: &str, diffs: &[AddedDiff]) -> Option<String> {
    let (before, rest) = index.split_once(OPENING)?;
    let (_, after) = rest.split_once(CLOSING)?;
    Some(format!("{before}{}{after}", section(diffs).into_string()))
}
