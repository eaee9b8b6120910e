//! How a file finds its reader, and what is mended on the way.

use serde_json::json;
use zip::CompressionMethod::Deflated;

use crate::support::*;

/// The size of the first block that is read of a file.
const FIRST_BLOCK: usize = 32 << 10;

fn good(id: &str) -> String {
    steps(id, json!({}), &[chat(100, 10)])
}

/// A trace with one more key, whose value starts at this byte of the file.
fn with_value_at(offset: usize, value: &str) -> String {
    let start = good("t").trim_end().strip_suffix('}').unwrap().to_owned() + r#","padding":""#;
    let key = r#"","extra":["#;
    let padding = "x".repeat(offset - start.len() - key.len());
    format!(r#"{start}{padding}{key}{value}],"after":"enough to fill another block"}}"#)
}

#[test]
fn a_site_in_a_zip_is_read_beside_other_members() {
    let earlier = Project::with_file("t.json", good("from-site"));
    earlier.build();
    let mut contents = Vec::from_iter(files(&earlier.path("site")));
    contents.push(("more.json".into(), good("from-log").into_bytes()));
    let members: Vec<(&str, &[u8])> = contents
        .iter()
        .map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
        .collect();

    let summary = Project::with_file("all.zip", zip(&members, Deflated)).build();
    assert_eq!(summary["runs"].as_array().unwrap().len(), 2);
    assert_has(&summary, json!({"problems": [], "skipped": []}));
}

#[test]
fn an_eval_file_that_is_no_archive_or_has_no_samples_is_named() {
    let header = json!({"version": 2, "eval": {"task": "t"}}).to_string();
    let project = Project::with_file("good.json", good("t"));
    project.write("traces/text.eval", "hello");
    project.write(
        "traces/unstarted.eval",
        zip(&[("header.json", header.as_bytes())], Deflated),
    );

    let problem =
        json!({"file": "text.eval", "message": "not a ZIP archive, as an Inspect log is"});
    let skipped = json!({"file": "unstarted.eval", "message": "an archive with no trace"});
    assert_has(
        &project.build(),
        json!({"problems": [problem], "skipped": [skipped]}),
    );
}

#[test]
fn a_number_is_read_wherever_a_block_ends_in_it() {
    let project = Project::new();
    for (index, number) in ["NaN", "Infinity", "-Infinity", "-1.5e-3"]
        .iter()
        .enumerate()
    {
        for offset in FIRST_BLOCK - 24..FIRST_BLOCK {
            let name = format!("traces/{index}-{offset}.json");
            project.write(&name, with_value_at(offset, number));
        }
    }
    assert_eq!(project.build()["problems"], json!([]));
}

#[test]
fn a_fault_in_a_record_of_many_lines_is_named_by_the_line_of_the_file() {
    let record = "{\n \"type\": \"user\",\n \"sessionId\": \"s\",\n \"a\": NaN,\n \"b\": oops\n}\n";
    let project = Project::with_file("good.json", good("t"));
    project.write("traces/s.json", format!("\n\n{record}"));
    assert_eq!(
        project.build()["problems"],
        json!([{"file": "s.json", "message": "line 7: invalid JSON: expected value"}])
    );
}
