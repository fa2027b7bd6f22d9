//! Runs the real binary for the integration tests, and reads what it writes.

#![allow(dead_code, reason = "each test file uses its own part")]

pub mod latent;
pub mod models;
mod server;

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

#[allow(unused_imports)]
pub use server::{Reply, Server};

/// Long enough for a first fetch of the runtime on a busy machine. Passing tests never wait for it.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// Files by relative name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The binary with those arguments, on the CPU, and deaf to the developer's own settings.
pub fn ridgesmith(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ridgesmith"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("RIDGESMITH_") && name != "RIDGESMITH_CACHE_DIR" {
            command.env_remove(name);
        }
    }
    command.env("RIDGESMITH_DEVICE", "cpu").env_remove("RUST_LOG").args(arguments.split_whitespace());
    command
}

/// The command, started by a shell after `prelude`, such as a `ulimit`.
pub fn after(prelude: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!(r#"{prelude} && exec "$0" "$@""#));
    shell.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell
}

/// The path of the ONNX Runtime library that the binary would load.
pub fn runtime_library() -> String {
    let path = std::env::var("ORT_DYLIB_PATH").unwrap_or_else(|_| succeed(&mut ridgesmith("setup")));
    path.trim_end().into()
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{status}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Runs a command that must exit with that code and say those words.
#[track_caller]
pub fn fail(command: &mut Command, code: i32, words: &str) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(code) && message.contains(words), "{status}: {message}");
}

/// Sends SIGTERM to a child of the test.
pub fn terminate(child: &std::process::Child) {
    signal(child, "TERM");
}

/// Sends the signal with that name to a child of the test.
pub fn signal(child: &std::process::Child, name: &str) {
    succeed(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]));
}

/// Polls until the condition holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A compressed zip of those files, whatever their names.
pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, contents) in files {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn unzip(bytes: &[u8]) -> zip::result::ZipResult<Files> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let count = archive.len();
    let read = |index| {
        let (mut entry, mut contents) = (archive.by_index(index)?, Vec::new());
        entry.read_to_end(&mut contents)?;
        Ok((String::from_utf8_lossy(entry.name_raw()).into_owned(), contents))
    };
    (0..count).map(read).collect()
}

pub fn read_folder(folder: &Path) -> Files {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let read = |path: &Path| {
        let name = path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
        (name, std::fs::read(path).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| read(entry.path())).collect()
}

pub fn names(files: &Files) -> Vec<&str> {
    files.keys().map(String::as_str).collect()
}

pub fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// A PNG of one flat colour, in which there is no finger.
pub fn blank_png() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(256, 256, [90, 120, 200].into())
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    file.into_inner()
}
