//! The failures in the output of Python's `unittest`, and so of Django's tests.

use super::output::TestResult;

pub fn read(output: &str) -> Vec<TestResult<'_>> {
    let lines: Vec<&str> = output.lines().collect();
    let mut tests = Vec::new();
    for section in lines.split(|line| is_rule(line, '=')).skip(1) {
        let Some((heading, rest)) = section.split_first() else {
            continue;
        };
        let name = heading
            .strip_prefix("FAIL: ")
            .or(heading.strip_prefix("ERROR: "));
        let traceback = rest.split(|line| is_rule(line, '-')).nth(1);
        if let (Some(name), Some(traceback)) = (name, traceback) {
            tests.push(TestResult {
                name: name.trim(),
                passed: false,
                message: exception(traceback),
            });
        }
    }
    tests
}

fn is_rule(line: &str, mark: char) -> bool {
    line.len() == 70 && line.chars().all(|character| character == mark)
}

/// What follows the last frame and its source, which are indented.
fn exception(traceback: &[&str]) -> String {
    let last_frame = traceback
        .iter()
        .rposition(|line| line.starts_with("  File \""));
    let after = traceback[last_frame.unwrap_or(0)..].iter().copied();
    let lines: Vec<&str> = after.skip_while(|line| line.starts_with(' ')).collect();
    lines.join("\n")
}
