//! `diff -o` adds pages to a site, and they stay.

use std::fs;

use serde_json::json;

use crate::support::*;

/// A built site, and the pages that a diff of one of its runs with another then added.
fn site_with_added_diff() -> (Project, Vec<String>) {
    let project = Project::with_file("a.json", steps("a", json!({}), &[bash("ls", "one")]));
    project.build();
    let before = project.site();

    let other = steps("other", json!({}), &[bash("ls", "marker-4411")]);
    project.write("other.json", other);
    project.ok("diff traces/a.json other.json -o site");
    fs::remove_file(project.path("other.json")).unwrap();

    let after = project.site();
    for (name, bytes) in &before {
        let lists_pages = ["tracesite-manifest.txt", "index.html"].contains(&name.as_str());
        assert!(lists_pages || after[name] == *bytes, "{name}");
    }
    let pages = after.into_keys().filter(|name| name.ends_with(".html"));
    let added = pages.filter(|name| !before.contains_key(name)).collect();
    (project, added)
}

#[track_caller]
fn assert_is_linked(project: &Project, pages: &[String]) {
    assert_eq!(pages.len(), 2);
    for page in pages {
        assert!(project.path(&format!("site/{page}")).exists(), "{page}");
        assert!(
            project
                .read("site/index.html")
                .contains(&format!("href=\"{page}\""))
        );
    }
}

#[test]
fn the_index_links_to_them_at_once_and_builds_keep_them() {
    let (project, pages) = site_with_added_diff();
    assert_is_linked(&project, &pages);

    project.write("traces/a.json", steps("b", json!({}), &[]));
    assert_eq!(each(&project.build()["runs"], "id"), json!(["b"]));
    assert_is_linked(&project, &pages);
    assert!(project.all_text("site").contains("marker-4411"));

    let settled = project.site();
    fs::remove_dir_all(project.path("cache")).unwrap();
    project.build();
    project.build();
    assert!(project.site() == settled);
}

#[test]
fn they_follow_the_patterns_and_the_content_of_each_build() {
    let (project, pages) = site_with_added_diff();

    project.write("tracesite.toml", "[redact]\npatterns = ['4411']");
    project.build();
    assert!(
        project
            .all_text("site")
            .contains("marker-[redacted:custom]")
    );
    assert!(!project.all_text("site").contains("marker-4411"));

    project.ok("build --content none");
    assert!(!project.all_text("site").contains("marker-"));
    assert_is_linked(&project, &pages);
}

#[test]
fn deleting_a_diffs_page_removes_all_that_it_added() {
    let (project, pages) = site_with_added_diff();
    fs::remove_file(project.path(&format!("site/{}", pages[0]))).unwrap();

    project.build();
    project.ok("build -o clean");
    assert!(project.site() == files(&project.path("clean")));
}

#[test]
fn a_damaged_one_is_dropped_with_a_warning() {
    let (project, _) = site_with_added_diff();
    fs::remove_dir_all(project.path("site/archive")).unwrap();

    let ran = project.run("build --strict");
    assert_eq!(ran.code, 0);
    assert!(
        ran.err.contains("what `diff -o` added is dropped"),
        "{ran:?}"
    );
}
