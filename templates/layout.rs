//! What every page has: the content security policy, the assets, and the frame.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::hash::hash;
use crate::payload::Embedded;

pub const PAGE_MARK: &str = r#"<!DOCTYPE html><html lang="en" data-generator="tracesite">"#;
pub const ASSET_MARK: &str = "/* tracesite */";

macro_rules! style_sheets {
    ($($name:literal),+) => { concat!($(include_str!(concat!("assets/style/", $name, ".css"))),+) };
}

/// In the order of the cascade: of two rules that are as specific, the later wins.
const STYLE: &str = style_sheets!(
    "theme",
    "elements",
    "frame",
    "summary",
    "text",
    "lists",
    "index",
    "cards",
    "run",
    "waterfall",
    "panel",
    "transcript",
    "costs",
    "diff"
);

/// The modules of `assets/`, as `build/main.rs` has joined them.
const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/script.js"));

const LOADER: &str = include_str!("assets/loader.js");

const ICON: &str = "data:image/svg+xml,\
    %3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Cpath d='M1 2h9v3H1z' fill='%233b78e7'/%3E\
    %3Cpath d='M5 6.500h7v3H5z' fill='%232da36b'/%3E\
    %3Cpath d='M9 11h6v3H9z' fill='%233b78e7'/%3E\
    %3C/svg%3E";

pub struct Asset {
    pub path: String,
    pub content: &'static str,
}

impl Asset {
    /// An asset is named by its content, so that no browser keeps an old one.
    fn new(code: &str, extension: &str) -> Self {
        let content: &str = format!("{ASSET_MARK}\n{code}").leak();
        let path = format!("assets/{:016x}.{extension}", hash(content));
        Self { path, content }
    }
}

/// The style sheet and the script.
pub fn assets() -> &'static [Asset; 2] {
    static ASSETS: LazyLock<[Asset; 2]> =
        LazyLock::new(|| [Asset::new(STYLE, "css"), Asset::new(SCRIPT, "js")]);
    &ASSETS
}

/// Only the loader may run, and it alone can add scripts. `'self'` would admit any script on the
/// reader's disk.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let loader_hash = BASE64_STANDARD.encode(Sha256::digest(&*INLINE_LOADER));
    format!(
        "default-src 'none'; script-src 'sha256-{loader_hash}' 'strict-dynamic'; \
         style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'; trusted-types tracesite"
    )
});

/// The loader on one line. It loses its comments because every page holds it, and its line ends
/// because a browser may change them before it hashes the script.
static INLINE_LOADER: LazyLock<String> = LazyLock::new(|| {
    LOADER
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with(['/', '*']))
        .collect()
});

pub struct Page {
    pub html: String,
    /// A hash of the content, by which an open page tells that it is out of date.
    pub stamp: u64,
}

/// `path` is the page's own, from the top of the site.
pub fn page(path: &str, title: &str, content: &Markup, data: &Embedded) -> Page {
    let root = if path.contains('/') { "../" } else { "" };
    let stamp = hash((&content.0, data));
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
        body
            data-root=(root)
            data-script=(script.path)
            data-page=(path)
            data-stamp=(format!("{stamp:016x}"))
        {
            (top_bar(path, root))
            (content)
            noscript {
                p.empty {
                    "The lists on this page need JavaScript. "
                    "summary.json and the CSV files have the same figures."
                }
            }
            script #data type="application/json" { (data) }
            script { (PreEscaped(&*INLINE_LOADER)) }
        }
        (PreEscaped("</html>"))
    };
    Page {
        html: html.0,
        stamp,
    }
}

fn top_bar(path: &str, root: &str) -> Markup {
    html! {
        nav.top {
            a.brand href={ (root) "index.html" } { "tracesite" }
            @if path.starts_with("runs/") {
                span.crumb { "Run" }
            } @else if !root.is_empty() {
                span.crumb { "Diff" }
            }
            span #live.pill.live hidden { "live" }
            button #help-button.quiet type="button" { "Keys" }
        }
    }
}
