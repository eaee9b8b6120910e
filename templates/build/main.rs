//! The Cargo build script. Pages open from `file://`, where a browser will not load ES modules, so
//! this joins the modules of `templates/assets/` into one classic script.

mod join;
mod module;

use std::path::Path;
use std::{env, fs};

const ASSETS: &str = "templates/assets";

fn main() {
    println!("cargo::rerun-if-changed={ASSETS}");

    match join::script(Path::new(ASSETS), "main.js") {
        Ok(script) => {
            let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
            let path = Path::new(&folder).join("script.js");
            fs::write(path, script).expect("OUT_DIR can be written to");
        }
        Err(message) => println!("cargo::error={ASSETS}/{message}"),
    }
}
