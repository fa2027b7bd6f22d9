//! `ridgesmith evaluate`, on generated prints. Other seeds stand in for real people.

#[path = "../common/mod.rs"]
mod common;
mod exchange;
mod runs;
mod verdicts;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use common::{Files, read_folder, ridgesmith, succeed};
use serde_json::Value;
use tempfile::TempDir;

/// The measures that need a network connection.
const OFFLINE: &str = "--skip nfiq2,fid --sample 4";

/// Two impressions each of the people 1 to 12.
static PRINTS: LazyLock<Files> = LazyLock::new(|| {
    let scratch = Scratch::new();
    succeed(&mut scratch.command(
        "generate fingerprints --seed 1 --count 12 --impressions 2 --size 512 --quality high --out all",
    ));
    read_folder(&scratch.path("all/raw"))
});

fn print(person: u32, impression: u32) -> &'static [u8] {
    &PRINTS[&format!("{person}_02_{impression}.png")]
}

/// A folder that commands run in.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    /// With the people 1 to 6 in `fake`, and 7 to 12 in `real`.
    fn with_sets() -> Scratch {
        let scratch = Scratch::new();
        for (person, impression) in (1..=12).flat_map(|person| [(person, 0), (person, 1)]) {
            let set = if person <= 6 { "fake" } else { "real" };
            scratch.put(&format!("{set}/{person}_02_{impression}.png"), print(person, impression));
        }
        scratch
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = ridgesmith(arguments);
        command.current_dir(&self.0);
        command
    }

    /// Evaluates into `out`, and returns `report.json`.
    #[track_caller]
    fn report(&self, arguments: &str) -> Value {
        succeed(&mut self.command(&format!("evaluate {arguments} --out out {OFFLINE}")));
        serde_json::from_str(&self.text("out/report.json")).unwrap()
    }
}

fn status<'a>(report: &'a Value, question: &str) -> &'a str {
    report["verdict"][question]["status"].as_str().unwrap()
}
