//! Follows the imports from one module, and writes each module after those that it imports.
//!
//! A module becomes a function that is called at once, so that it has a scope of its own:
//!
//! ```js
//! $modules["greet.js"] = (() => {
//! const { shout } = $modules["text.js"];
//! function greet() { … }
//! return { greet };
//! })();
//! ```

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::module::{Import, Module};

/// `entry` and the paths in an error are relative to `folder`.
pub fn script(folder: &Path, entry: &str) -> Result<String, String> {
    let mut joiner = Joiner {
        folder,
        importers: Vec::new(),
        exports: HashMap::new(),
        code: String::new(),
    };
    joiner.add(entry)?;

    let code = joiner.code;
    Ok(format!(
        "(() => {{\n\"use strict\";\nconst $modules = {{}};\n{code}}})();\n"
    ))
}

struct Joiner<'a> {
    folder: &'a Path,
    /// The chain of modules from the entry to the one being added.
    importers: Vec<String>,
    /// What each module that is already in `code` exports.
    exports: HashMap<String, Vec<String>>,
    code: String,
}

impl Joiner<'_> {
    fn add(&mut self, path: &str) -> Result<(), String> {
        let source = fs::read_to_string(self.folder.join(path))
            .map_err(|error| format!("{path}: {error}"))?;
        let module = Module::parse(path, &source)?;

        self.importers.push(path.to_string());
        for import in &module.imports {
            self.add_imported(path, import)?;
        }
        self.importers.pop();

        self.write(path, &module);
        self.exports.insert(path.to_string(), module.exports);
        Ok(())
    }

    fn add_imported(&mut self, importer: &str, import: &Import) -> Result<(), String> {
        let Import { path, names, line } = import;

        if let Some(start) = self.importers.iter().position(|other| other == path) {
            let circle = self.importers[start..].join(" -> ");
            return Err(format!(
                "{importer}:{line}: the imports make a circle: {circle} -> {path}"
            ));
        }
        if !self.folder.join(path).is_file() {
            return Err(format!("{importer}:{line}: there is no {path}"));
        }
        if !self.exports.contains_key(path) {
            self.add(path)?;
        }

        for name in names {
            if !self.exports[path].contains(name) {
                return Err(format!("{importer}:{line}: {path} does not export {name}"));
            }
        }
        Ok(())
    }

    fn write(&mut self, path: &str, module: &Module) {
        self.code += &format!("$modules[\"{path}\"] = (() => {{\n");
        for import in &module.imports {
            let names = import.names.join(", ");
            self.code += &format!("const {{ {names} }} = $modules[\"{}\"];\n", import.path);
        }
        self.code += &module.body;
        self.code += &format!("return {{ {} }};\n}})();\n", module.exports.join(", "));
    }
}
