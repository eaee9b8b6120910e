//! pytest's output. The rows of its summary name the tests. Their messages are cut to the width of
//! the terminal, so those come from the sections above. A pane may have lost its start.

use super::output::TestResult;
use crate::model::Map;

#[derive(Default)]
pub struct Session<'t> {
    pub tests: Vec<TestResult<'t>>,
    /// Why a file of tests could not be imported.
    pub collection_error: Option<String>,
}

pub fn read(output: &str) -> Session<'_> {
    let mut session = Session::default();
    let mut sections = Map::<&str, Vec<&str>>::default();
    let mut title = None;
    let mut is_in_summary = false;
    let mut rows = Map::<&str, usize>::default();
    for line in output.lines().map(str::trim_end) {
        if let Some(heading) = between(line, '=') {
            is_in_summary = heading == "short test summary info";
            title = None;
        } else if let Some(heading) = between(line, '_').filter(|heading| !heading.starts_with('_'))
        {
            title = Some(subject_of(heading));
            sections.insert(subject_of(heading), Vec::new());
        } else if between(line, '-').is_some_and(|heading| heading.starts_with("Captured")) {
            title = None;
        } else if let Some(title) = title {
            sections.entry(title).or_default().push(line);
        } else if let Some(row) = Row::of(line, is_in_summary) {
            row.record(&sections, &mut rows, &mut session);
        }
    }
    session
}

/// The words of a line such as `=== words ===`.
fn between(line: &str, mark: char) -> Option<&str> {
    let inside = line
        .strip_prefix(mark)?
        .strip_suffix(mark)?
        .trim_matches(mark);
    let words = inside.strip_prefix(' ')?.strip_suffix(' ')?;
    (!words.is_empty()).then_some(words)
}

fn subject_of(heading: &str) -> &str {
    if heading.starts_with("ERROR collecting ") {
        return COLLECTING;
    }
    let prefixes = ["ERROR at setup of ", "ERROR at teardown of "];
    let mut subjects = prefixes
        .iter()
        .filter_map(|prefix| heading.strip_prefix(prefix));
    subjects.next().unwrap_or(heading)
}

/// Stands for the title of any section on a file that could not be imported.
const COLLECTING: &str = "collecting";

struct Row<'t> {
    /// As `file::class::name[parameters]`, or only a file.
    id: &'t str,
    passed: bool,
    message: &'t str,
}

impl<'t> Row<'t> {
    /// `FAILED id - message` in the summary, or `id PASSED [ 50%]` while the tests run.
    fn of(line: &'t str, is_in_summary: bool) -> Option<Self> {
        let (status, rest) = if is_in_summary {
            line.split_once(' ')?
        } else {
            let (id, _) = line.split_once(" PASSED")?;
            id.contains(".py::").then_some(("PASSED", id))?
        };
        let passed = match status {
            "PASSED" => true,
            "FAILED" | "ERROR" => false,
            _ => return None,
        };
        // Parameters may have dashes of their own.
        let open = rest.find(" - ").filter(|&dash| rest[..dash].contains('['));
        let from = open.and_then(|_| rest.find("] - ")).unwrap_or(0);
        let end = rest[from..]
            .find(" - ")
            .map_or(rest.len(), |dash| from + dash);
        Some(Self {
            id: rest[..end].trim_end_matches(" -"),
            passed,
            message: rest[end..].trim_start_matches(" - "),
        })
    }

    /// `rows` has the position of each test so far. One that is run again has its last result.
    fn record(
        self,
        sections: &Map<&str, Vec<&str>>,
        rows: &mut Map<&'t str, usize>,
        session: &mut Session<'t>,
    ) {
        let test = self.id.split_once("::");
        let title = test.map_or(COLLECTING.into(), |(_, name)| name.replacen("::", ".", 1));
        let mut message = match sections.get(&*title) {
            Some(traceback) if !self.passed => last_exception(traceback),
            _ => String::new(),
        };
        if message.is_empty() {
            message = self.message.to_owned();
        }
        let Some((file, _)) = test else {
            if self.id.ends_with(".py") && !self.passed {
                session.collection_error.get_or_insert(message);
            }
            return;
        };

        let result = TestResult {
            name: &self.id[file.rfind("../").map_or(0, |up| up + 3)..],
            passed: self.passed,
            message,
        };
        match rows.get(result.name) {
            Some(&row) => session.tests[row] = result,
            None => {
                rows.insert(result.name, session.tests.len());
                session.tests.push(result);
            }
        }
    }
}

/// The `E` lines of the last exception of a chain.
pub fn last_exception(traceback: &[&str]) -> String {
    let is_link = |line: &&str| {
        line.starts_with("During handling of the above")
            || line.starts_with("The above exception was")
    };
    let start = traceback.iter().rposition(is_link).unwrap_or(0);
    let marked: Vec<&str> = traceback[start..]
        .iter()
        .filter_map(|line| marked(line))
        .collect();
    let first = marked.first().copied().unwrap_or_default();
    let indent = first.len() - first.trim_start_matches(' ').len();

    let mut lines = Vec::new();
    for line in marked {
        let spaces = line.len() - line.trim_start_matches(' ').len();
        lines.push(&line[spaces.min(indent)..]);
    }
    lines.join("\n")
}

fn marked(line: &str) -> Option<&str> {
    line.strip_prefix('E')
        .filter(|rest| rest.is_empty() || rest.starts_with("  "))
}
