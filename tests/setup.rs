//! Fetching and finding ONNX Runtime, and choosing a device. Nothing here needs a network once the
//! runtime is in the developer's own cache.

#![cfg(unix)]

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use common::{Server, fail, ridgesmith, succeed};
use tempfile::TempDir;

/// An empty cache, and a `python3` that stands in for pip.
struct Machine(TempDir);

impl Machine {
    /// Its pip counts its calls, writes a part of the bundle, runs `then`, and adds a working library.
    fn new(then: &str) -> Machine {
        let machine = Machine(TempDir::new().unwrap());
        machine.set_pip(then);
        machine
    }

    fn set_pip(&self, then: &str) {
        let script = format!(
            r#"#!/bin/sh
            echo call >> calls
            for target; do :; done
            mkdir -p "$target/onnxruntime/capi"
            {then}
            for name in libonnxruntime.so.1.30.0 libonnxruntime.1.30.0.dylib; do
                ln -s '{}' "$target/onnxruntime/capi/$name"
            done"#,
            common::runtime_library()
        );
        fs::write(self.path("python3"), script).unwrap();
        fs::set_permissions(self.path("python3"), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = ridgesmith(arguments);
        command.env_remove("ORT_DYLIB_PATH").env("RIDGESMITH_CACHE_DIR", self.path("cache"));
        command.env("PATH", format!("{}:/usr/bin:/bin", self.0.path().display())).current_dir(&self.0);
        command
    }

    fn pip_calls(&self) -> usize {
        fs::read_to_string(self.path("calls")).map_or(0, |calls| calls.lines().count())
    }
}

#[test]
fn the_first_start_fetches_and_says_so_and_the_second_does_not() {
    let machine = Machine::new("");
    let first = Server::spawn(&mut machine.run("serve"));
    first.get("/v1/fingerprints/1").ok();
    assert!(first.log.contains("fetching onnxruntime"), "{}", first.log);
    assert!(!Server::spawn(&mut machine.run("serve")).log.contains("fetching"));
    assert_eq!(machine.pip_calls(), 1);
}

#[test]
fn concurrent_first_starts_share_one_download() {
    let machine = Machine::new("sleep 1");
    let starts = [(); 4].map(|()| machine.run("setup").stdout(Stdio::piped()).spawn().unwrap());
    for start in starts {
        let printed = String::from_utf8(start.wait_with_output().unwrap().stdout).unwrap();
        assert!(Path::new(printed.trim_end()).is_file(), "{printed}");
    }
    assert_eq!(machine.pip_calls(), 1);
}

#[test]
fn a_failed_or_killed_fetch_leaves_no_broken_cache() {
    let machine = Machine::new("echo no route to the index >&2; exit 1");
    fail(&mut machine.run("setup"), 1, "no route to the index");
    machine.set_pip("kill -KILL $PPID; exit");
    assert_eq!(machine.run("setup").status().unwrap().code(), None);
    machine.set_pip("");
    succeed(&mut machine.run("generate fingerprints --out data"));
    assert_eq!(fs::read_dir(machine.path("cache/unfinished")).unwrap().count(), 0);
}

#[test]
fn real_pip_refuses_a_wheel_with_another_hash() {
    let here = TempDir::new().unwrap();
    fs::write(here.path().join("onnxruntime-1.30.0-py3-none-any.whl"), "not the pinned wheel").unwrap();
    let mut setup = ridgesmith("setup");
    setup
        .env("RIDGESMITH_CACHE_DIR", here.path())
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", here.path());
    fail(&mut setup, 1, "DO NOT MATCH THE HASHES");
}

#[test]
fn a_missing_python_or_library_names_the_way_out() {
    let machine = Machine::new("");
    fail(machine.run("setup").env("PATH", machine.path("nowhere")), 1, "ORT_DYLIB_PATH");
    let library = machine.path("missing.so");
    fail(
        machine.run("serve --port 0").env("ORT_DYLIB_PATH", &library),
        1,
        &format!("cannot load {}", library.display()),
    );
    assert_eq!(machine.pip_calls(), 0);
}

#[test]
fn cuda_fails_with_its_cause_and_auto_logs_why_it_took_the_cpu() {
    let machine = Machine::new("");
    let cuda = "generate fingerprints --device cuda --out data";
    fail(&mut machine.run(cuda), 1, "ridgesmith setup --cuda");
    assert_eq!(machine.pip_calls(), 0);
    let auto = Server::spawn(&mut machine.run("serve --device auto"));
    assert!(
        auto.log.contains("using the CPU") && auto.log.contains("ridgesmith setup --cuda"),
        "{}",
        auto.log
    );

    // This pip's CUDA bundle lacks NVIDIA's libraries.
    succeed(&mut machine.run("setup --cuda"));
    fail(&mut machine.run(cuda), 1, "libcudart");
    let auto = Server::spawn(&mut machine.run("serve --device auto"));
    assert!(auto.log.contains("libcudart"), "{}", auto.log);
    assert_eq!(auto.get("/health/ready").ok().json()["device"], "cpu");
    assert!(!machine.path("data").exists());
}
