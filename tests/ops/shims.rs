//! Small C libraries that stand between the binary and what it loads, so that it needs no hooks for tests.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::common::succeed;

/// A compiled library, and the file through which it talks with the test.
pub struct Shim(TempDir);

impl Shim {
    /// Compiles a file beside this one, with those macros and with `NOTE`.
    pub fn build(source: &str, macros: &[(&str, String)]) -> Shim {
        let shim = Shim(TempDir::new().unwrap());
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", &format!("-DNOTE={:?}", shim.note()), "-o"]).arg(shim.library());
        compile.args(macros.iter().map(|(name, value)| format!("-D{name}={value}")));
        succeed(compile.arg(format!("{}/tests/ops/{source}", env!("CARGO_MANIFEST_DIR"))).arg("-ldl"));
        shim
    }

    pub fn library(&self) -> PathBuf {
        self.0.path().join("shim.so")
    }

    pub fn note(&self) -> PathBuf {
        self.0.path().join("note")
    }
}
