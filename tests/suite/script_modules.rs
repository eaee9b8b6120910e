//! The build script, which joins the JavaScript's modules into one classic script.

#[path = "../../templates/build/join.rs"]
mod join;
#[path = "../../templates/build/module.rs"]
mod module;

use std::fs;

/// Joins these files, each a path and its source, from `main.js`.
fn joined(files: &[(&str, &str)]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, source) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, source).unwrap();
    }
    join::script(folder.path(), "main.js")
}

fn error_for(main: &str) -> String {
    joined(&[("main.js", main), ("a.js", "export const a = 1;")]).unwrap_err()
}

#[test]
fn each_module_comes_once_in_its_own_scope_after_those_it_imports() {
    let main = "import { Box } from \"./ui/box.js\";\r\n\
        import {\r\n  load,\r\n  SIZE,\r\n} from \"./data.js\";\r\n\
        load(new Box(SIZE));\r\n";
    let ui_box = "import { SIZE } from \"../data.js\";\nexport class Box {}";
    let data = "export const SIZE = 1;\nconst exported = 2;\nexport async function load() {}";

    let script = joined(&[
        ("main.js", main),
        ("ui/box.js", ui_box),
        ("data.js", data),
        ("unused.js", "export default 1;"),
    ]);

    insta::assert_snapshot!(script.unwrap(), @r#"
    (() => {
    "use strict";
    const $modules = {};
    $modules["data.js"] = (() => {
    const SIZE = 1;
    const exported = 2;
    async function load() {}
    return { SIZE, load };
    })();
    $modules["ui/box.js"] = (() => {
    const { SIZE } = $modules["data.js"];
    class Box {}
    return { Box };
    })();
    $modules["main.js"] = (() => {
    const { Box } = $modules["ui/box.js"];
    const { load, SIZE } = $modules["data.js"];
    load(new Box(SIZE));
    return {  };
    })();
    })();
    "#);
}

#[test]
fn lines_of_comment_are_left_out_and_code_beside_a_comment_stays() {
    let main = "// Starts.\n\
        /**\n * @param {import(\"./a.js\").A} a\n */\n\
        start(\"//\");\n\
        /** @type {B} */ (b).stop();";

    let script = joined(&[("main.js", main)]).unwrap();

    let body = "(() => {\nstart(\"//\");\n(b).stop();\nreturn";
    assert!(script.contains(body), "{script}");
}

#[test]
fn a_circle_of_imports_is_named() {
    let script = joined(&[
        ("main.js", r#"import { a } from "./a.js";"#),
        ("a.js", r#"import { b } from "./b.js";"#),
        ("b.js", r#"import { a } from "./a.js";"#),
    ]);

    assert_eq!(
        script.unwrap_err(),
        "b.js:1: the imports make a circle: a.js -> b.js -> a.js"
    );
}

#[test]
fn an_import_must_exist() {
    assert_eq!(
        error_for(r#"import { b } from "./b.js";"#),
        "main.js:1: there is no b.js"
    );
    assert_eq!(
        error_for(r#"import { b } from "./a.js";"#),
        "main.js:1: a.js does not export b"
    );
}

#[test]
fn other_forms_of_import_are_refused() {
    for statement in [
        r#"import a from "./a.js";"#,
        r#"import * as a from "./a.js";"#,
        r#"import { a as b } from "./a.js";"#,
        r#"import "./a.js";"#,
        r#"import { a } from "a";"#,
        r#"import { a } from "../a.js";"#,
        r#"import { a } from "./a.js""#,
    ] {
        let error = error_for(statement);
        assert!(error.starts_with("main.js:1: an import must"), "{error}");
    }

    for statement in [r#"const a = import("./a.js");"#, "show(import.meta.url);"] {
        let error = error_for(statement);
        assert!(error.contains("do not work in the joined"), "{error}");
    }
}

#[test]
fn other_forms_of_export_are_refused() {
    for statement in [
        "export default function a() {}",
        "export let a = 1;",
        "export const { a } = b;",
        "export { a };",
        r#"export * from "./a.js";"#,
    ] {
        let error = error_for(&format!("// A comment.\n{statement}"));
        assert!(error.starts_with("main.js:2: `export` must"), "{error}");
    }
}
