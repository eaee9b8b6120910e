//! Generates the JavaScript's view of `src/payload/`: a type for each object, and for each row a
//! class that names its cells.

use std::collections::BTreeMap;
use std::{env, fs};

use tracesite::payload::diff::DiffData;
use tracesite::payload::index::IndexData;
use tracesite::payload::live::LiveData;
use tracesite::payload::related::Related;
use tracesite::payload::run::RunData;
use tracesite::payload::schema::{Data, Field, Struct, Type};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/templates/assets/payload.js");

const PREAMBLE: &str = "\
// The data that src/payload/ writes. Times are microseconds unless they say otherwise.
// This file is generated: `INSTA_UPDATE=always cargo test payload_types` writes it anew.
// Do that before you import a new class from it, or the build will refuse the import.

/**
 * Tells the type checker which rows some data holds. The property is never there.
 * @template R
 * @typedef {{holds?: R}} Holding
 */

/**
 * A row as it is written. It stays an array, with the names on its class: a million objects of
 * twenty fields are slow to make.
 * @template R
 * @typedef {any[] & Holding<R>} Cells
 */
";

#[test]
fn the_javascript_has_the_types_that_rust_writes() {
    let generated = generate();
    // Git may have changed the line ends.
    let committed = fs::read_to_string(PATH).unwrap_or_default();
    if committed.lines().eq(generated.lines()) {
        return;
    }

    assert!(
        env::var("INSTA_UPDATE").is_ok_and(|value| value == "always"),
        "templates/assets/payload.js is out of date. Run \
         `INSTA_UPDATE=always cargo test payload_types`, and then `.ci/run`, \
         whose type checker shows the JavaScript that has to follow."
    );
    fs::write(PATH, generated).unwrap();
}

fn generate() -> String {
    let roots = [
        RunData::describe(),
        DiffData::describe(),
        IndexData::describe(),
        Related::describe(),
        LiveData::describe(),
    ];
    let mut declarations = Declarations::default();
    for root in &roots {
        declarations.type_name(root);
    }

    let mut script = PREAMBLE.to_string();
    for declaration in declarations.by_name.values() {
        script += &format!("\n{declaration}");
    }
    script
}

#[derive(Default)]
struct Declarations {
    by_name: BTreeMap<&'static str, String>,
}

impl Declarations {
    /// How a type is written in JSDoc. Whatever that mentions is declared.
    fn type_name(&mut self, described: &Type) -> String {
        match described {
            Type::Boolean => "boolean".into(),
            Type::Number => "number".into(),
            Type::String => "string".into(),
            Type::Unknown => "unknown".into(),
            Type::Optional(value) => format!("{} | null", self.type_name(value)),
            Type::List(item) => format!("Array<{}>", self.type_name(item)),
            Type::Map(value) => format!("Record<string, {}>", self.type_name(value)),
            Type::Words { name, words } => self.declare_words(name, words),
            Type::Object(object) => self.declare_object(object),
            Type::Row(row) => format!("Cells<{}>", self.declare_row(row)),
            Type::Holding { holder, row } => {
                let Type::Row(row) = &**row else {
                    panic!("a table must hold rows");
                };
                let holder = self.type_name(holder);
                format!("{holder} & Holding<{}>", self.declare_row(row))
            }
        }
    }

    fn declare_words(&mut self, name: &'static str, words: &[String]) -> String {
        if let [word] = words {
            return format!("{word:?}");
        }

        let mut lines = vec!["@typedef {(".to_string()];
        for word in words {
            lines.push(format!("  | {word:?}"));
        }
        lines.push(format!(")}} {name}"));
        self.declare(name, comment("", &lines))
    }

    fn declare_object(&mut self, object: &Struct) -> String {
        let mut lines = doc_lines(object.docs);
        lines.push(format!("@typedef {{object}} {}", object.name));
        for field in &object.fields {
            let type_name = self.type_name(&field.value);
            lines.push(format!("@property {{{type_name}}} {}", field.name));
            for line in doc_lines(field.docs) {
                lines.push(format!("  {line}"));
            }
        }
        self.declare(object.name, comment("", &lines))
    }

    fn declare_row(&mut self, row: &Struct) -> String {
        let name = row.name;
        let mut class = comment("", &doc_lines(row.docs));
        class += &format!("export class {name} {{\n  #cells;\n\n");
        class += &format!("  /** @param {{Cells<{name}>}} cells */\n");
        class += "  constructor(cells) {\n    this.#cells = cells;\n  }\n";
        for (column, field) in row.fields.iter().enumerate() {
            class += &self.getter(field, column);
        }
        self.declare(name, class + "}\n")
    }

    fn getter(&mut self, field: &Field, column: usize) -> String {
        let cell = format!("this.#cells[{column}]");
        // The `null` and `false` at the end of a row are left out.
        let value = match &field.value {
            Type::Boolean => format!("{cell} ?? false"),
            Type::Row(row) => format!("new {}({cell})", row.name),
            Type::Optional(value) => match &**value {
                Type::Row(row) => format!("{cell} ? new {}({cell}) : null", row.name),
                _ => format!("{cell} ?? null"),
            },
            _ => cell,
        };

        let mut lines = doc_lines(field.docs);
        lines.push(format!("@returns {{{}}}", self.getter_type(&field.value)));
        let comment = comment("  ", &lines);
        let name = field.name;
        format!("\n{comment}  get {name}() {{\n    return {value};\n  }}\n")
    }

    /// A row within a row is returned as its class, and not as its cells.
    fn getter_type(&mut self, described: &Type) -> String {
        match described {
            Type::Row(row) => self.declare_row(row),
            Type::Optional(value) => format!("{} | null", self.getter_type(value)),
            _ => self.type_name(described),
        }
    }

    /// Returns the name.
    fn declare(&mut self, name: &'static str, declaration: String) -> String {
        if let Some(earlier) = self.by_name.get(name) {
            assert_eq!(*earlier, declaration, "two types are named {name}");
        }
        self.by_name.insert(name, declaration);
        name.to_string()
    }
}

fn doc_lines(docs: &[&str]) -> Vec<String> {
    docs.iter().map(|line| line.trim().to_string()).collect()
}

fn comment(indent: &str, lines: &[String]) -> String {
    match lines {
        [] => String::new(),
        [line] => format!("{indent}/** {line} */\n"),
        _ => {
            let mut comment = format!("{indent}/**\n");
            for line in lines {
                comment += &format!("{indent} * {line}\n");
            }
            comment + indent + " */\n"
        }
    }
}
