//! Takes the imports, the exports and the comments out of an ES module.
//!
//! This is no parser of JavaScript. It reads lines as Biome formats them, where a statement at the
//! top level starts in the first column, and it refuses every import or export that it does not
//! know. It would take the lines of a string that spans several for code, so write no such string.

/// `export let` is left out: its importers would get a copy, and not see it change.
const EXPORTABLE: [&str; 4] = ["function ", "async function ", "class ", "const "];

const IMPORT_FORM: &str = r#"an import must be of the form `import { a, b } from "./file.js";`"#;
const EXPORT_FORM: &str =
    "`export` must come before `function`, `async function`, `class` or `const`, and a name";
const MODULE_ONLY: &str = "`import()` and `import.meta` do not work in the joined script";

#[derive(Default)]
pub struct Module {
    pub imports: Vec<Import>,
    pub exports: Vec<String>,
    /// The source without its imports, its `export` keywords and its lines of comment.
    pub body: String,
}

pub struct Import {
    /// From the folder that holds all the modules.
    pub path: String,
    pub names: Vec<String>,
    pub line: usize,
}

impl Module {
    pub fn parse(path: &str, source: &str) -> Result<Self, String> {
        let mut module = Self::default();
        let mut lines = code_lines(source).into_iter();

        while let Some((line, text)) = lines.next() {
            if first_word(text) == "import" {
                let mut statement = text.to_string();
                while !statement.contains(';')
                    && let Some((_, more)) = lines.next()
                {
                    statement += more;
                }
                let Some(import) = parse_import(&statement, path, line) else {
                    return Err(format!("{path}:{line}: {IMPORT_FORM}"));
                };
                module.imports.push(import);
            } else if let Err(message) = module.add_line(text) {
                return Err(format!("{path}:{line}: {message}"));
            }
        }
        Ok(module)
    }

    fn add_line(&mut self, line: &str) -> Result<(), &'static str> {
        if line.contains("import(") || line.contains("import.meta") {
            return Err(MODULE_ONLY);
        }

        let mut code = line;
        if first_word(line) == "export" {
            code = line.strip_prefix("export ").ok_or(EXPORT_FORM)?;
            let name = declared_name(code).ok_or(EXPORT_FORM)?;
            self.exports.push(name.to_string());
        }
        self.body.push_str(code);
        self.body.push('\n');
        Ok(())
    }
}

/// Each line that has code, with its number. Comments and types are a quarter of the compressed
/// source, and a browser has no use for them.
fn code_lines(source: &str) -> Vec<(usize, &str)> {
    let mut lines = Vec::new();
    let mut is_in_comment = false;
    for (index, mut text) in source.lines().enumerate() {
        if is_in_comment || text.trim_start().starts_with("/*") {
            let Some((_, after_comment)) = text.split_once("*/") else {
                is_in_comment = true;
                continue;
            };
            is_in_comment = false;
            text = after_comment.trim_start();
        }

        if !text.is_empty() && !text.trim_start().starts_with("//") {
            lines.push((index + 1, text));
        }
    }
    lines
}

fn parse_import(statement: &str, importer: &str, line: usize) -> Option<Import> {
    let inner = statement.strip_prefix("import {")?.strip_suffix("\";")?;
    let (list, specifier) = inner.split_once("} from \"")?;

    let mut names = Vec::new();
    for name in list.trim().split_terminator(',').map(str::trim) {
        if first_word(name) != name {
            return None;
        }
        names.push(name.to_string());
    }

    let path = resolve(specifier, importer)?;
    Some(Import { path, names, line })
}

/// The path that a specifier means, unless it names a package or leads out of the folder.
fn resolve(specifier: &str, importer: &str) -> Option<String> {
    if !specifier.starts_with("./") && !specifier.starts_with("../") {
        return None;
    }

    let mut segments: Vec<&str> = importer.split('/').collect();
    segments.pop();
    for segment in specifier.split('/') {
        if segment == ".." {
            segments.pop()?;
        } else if segment != "." {
            segments.push(segment);
        }
    }
    Some(segments.join("/"))
}

fn declared_name(declaration: &str) -> Option<&str> {
    let rest = EXPORTABLE
        .iter()
        .find_map(|keyword| declaration.strip_prefix(keyword))?;
    let name = first_word(rest);
    if name.is_empty() { None } else { Some(name) }
}

/// The identifier or keyword at the very start of the text. It may be empty.
fn first_word(text: &str) -> &str {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter));
    &text[..end.unwrap_or(text.len())]
}
