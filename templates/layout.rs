//! What every page has: the content security policy, the assets, and the frame.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::model::hash;
use crate::payload::Embedded;

pub const PAGE_MARK: &str = r#"<!DOCTYPE html><html lang="en" data-generator="tracesite">"#;
pub const ASSET_MARK: &str = "/* tracesite */";

/// The files share one scope, as they do for the type checker. A file comes after those that it uses as it loads.
macro_rules! joined {
    ($($file:literal),+) => { concat!($(include_str!(concat!("assets/", $file))),+) };
}

const LOADER: &str = include_str!("assets/loader.js");
const STYLE: &str = concat!(
    "/* tracesite */\n",
    joined!("base.css", "lists.css", "index.css", "run.css", "diff.css")
);
const SCRIPT: &str = concat!(
    "/* tracesite */\n(() => {\n\"use strict\";\n",
    joined!(
        "dom.js",
        "units.js",
        "state.js",
        "data.js",
        "search.js",
        "list.js",
        "grid.js",
        "text.js",
        "parts.js",
        "strip.js",
        "waterfall.js",
        "details.js",
        "transcript.js",
        "costs.js",
        "run.js",
        "marks.js",
        "diff.js",
        "index.js",
        "live.js",
        "main.js"
    ),
    "})();\n"
);
const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Cpath d='M1 2h9v3H1z' fill='%233b78e7'/%3E%3Cpath d='M5 6.500h7v3H5z' fill='%232da36b'/%3E%3Cpath d='M9 11h6v3H9z' fill='%233b78e7'/%3E%3C/svg%3E";

pub struct Asset {
    pub path: String,
    pub content: &'static str,
}

/// The style sheet and the script, named by their content so that no browser keeps an old one.
pub fn assets() -> &'static [Asset; 2] {
    static ASSETS: LazyLock<[Asset; 2]> = LazyLock::new(|| {
        [(STYLE, "css"), (SCRIPT, "js")].map(|(content, ending)| Asset {
            path: format!("assets/{:016x}.{ending}", hash(content)),
            content,
        })
    });
    &ASSETS
}

/// Only the loader may run, and it alone can add scripts. `'self'` would admit any script on the reader's disk.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    format!(
        "default-src 'none'; script-src 'sha256-{}' 'strict-dynamic'; style-src 'self'; img-src data:; base-uri 'none'; \
         form-action 'none'; require-trusted-types-for 'script'; trusted-types tracesite",
        BASE64_STANDARD.encode(Sha256::digest(loader()))
    )
});

/// Without comments, since every page holds it, and with the line ends that a browser hashes.
fn loader() -> &'static str {
    static CODE: LazyLock<String> = LazyLock::new(|| {
        LOADER
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with(['/', '*']))
            .collect()
    });
    &CODE
}

pub struct Page {
    pub html: String,
    /// A hash of the content, by which an open page tells that it is out of date.
    pub stamp: u64,
}

/// `path` is the page's own, from the top of the site.
pub fn page(path: &str, title: &str, content: &Markup, data: &Embedded) -> Page {
    let (root, stamp) = (
        if path.contains('/') { "../" } else { "" },
        hash((&content.0, data)),
    );
    let [style, script] = assets();
    let html = html! {
        (PreEscaped(PAGE_MARK))
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(*POLICY);
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta name="referrer" content="no-referrer";
            title { (title) " · tracesite" }
            link rel="icon" href=(ICON);
            link rel="stylesheet" href={ (root) (style.path) };
        }
        body data-root=(root) data-script=(script.path) data-page=(path) data-stamp=(format!("{stamp:016x}")) {
            nav.top {
                a.brand href={ (root) "index.html" } { "tracesite" }
                @if !root.is_empty() { span.crumb { (if path.starts_with("runs") { "Run" } else { "Diff" }) } }
                span #live.pill.live hidden { "live" }
                button #help-button.quiet type="button" { "Keys" }
            }
            (content)
            noscript { p.empty { "The lists on this page need JavaScript. summary.json and the CSV files have the same figures." } }
            script #data type="application/json" { (data) }
            script { (PreEscaped(loader())) }
        }
        (PreEscaped("</html>"))
    };
    Page {
        html: html.0,
        stamp,
    }
}
