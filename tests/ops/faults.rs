//! Stopping, and what happens when the runtime, a model, the port, the disk or the log fails.

use std::io::{BufRead, BufReader, Read, Write};
use std::mem::offset_of;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use ort::sys::OrtApi;

use crate::common::{self, PATIENCE, Server, after, models, ridgesmith, terminate};
use crate::shims::Shim;
use crate::{ENDLESS, WORK};

/// A server whose ONNX Runtime fails as `failing_runtime.c` says.
fn fragile_server(flags: &str) -> (Server, Shim) {
    let macros = [
        ("REAL", format!("{:?}", common::runtime_library())),
        ("SIZE", size_of::<OrtApi>().to_string()),
        ("STATUS", offset_of!(OrtApi, CreateStatus).to_string()),
        ("RUN", offset_of!(OrtApi, Run).to_string()),
    ];
    let shim = Shim::build("failing_runtime.c", &macros);
    let mut command = ridgesmith(&format!("serve --workers 1 {flags}"));
    (Server::spawn(command.env("ORT_DYLIB_PATH", shim.library())), shim)
}

/// Asserts that a command fails with one line of error, which holds those words.
#[track_caller]
pub fn says_once(command: &mut Command, words: &[&str]) {
    let output = command.env("RUST_LOG", "warn").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn sigterm_fails_readiness_and_refuses_new_work_while_it_drains() {
    let mut server = Server::start("--workers 1 --drain 600");
    let (_idle, download) = (server.open("GET /health/ready", ""), server.open(ENDLESS, ""));
    terminate(&server.process);
    server.logged("stopping");
    for route in WORK.into_iter().chain(["GET /health/ready"]) {
        let refusal = server.ask(route, &[]);
        refusal.is_problem(503, None);
        assert_eq!(refusal.header("retry-after"), "1");
    }
    server.get("/health/live").ok();
    // An idle connection does not keep it.
    drop(download);
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_download_that_outlasts_the_deadline_is_cut_and_the_exit_is_still_clean() {
    let mut server = Server::start("--workers 1 --drain 1");
    let ((_, mut download), mut received) = (server.open(ENDLESS, ""), Vec::new());
    terminate(&server.process);
    download.read_to_end(&mut received).ok();
    assert!(!received.ends_with(b"\r\n0\r\n\r\n") && server.process.wait().unwrap().success());
    server.logged("cutting off");
}

#[test]
fn a_panic_in_the_only_worker_fails_only_its_request() {
    let (server, runtime) = fragile_server("--cache-mb 0");
    let before = server.get("/v1/fingerprints/1").ok().body;
    std::fs::write(runtime.note(), "panic").unwrap();
    server.get("/v1/fingerprints/2").is_problem(500, None);
    std::fs::remove_file(runtime.note()).unwrap();
    assert!(server.get("/v1/fingerprints/1").ok().body == before);
    server.get("/health/ready").ok();
    assert_eq!(server.metric(r#"sample_failures_total{kind="panic"}"#), 1.0);
    server.logged("panicked");
}

#[test]
fn a_dead_device_fails_readiness_and_ends_the_process() {
    let (mut server, runtime) = fragile_server("--drain 600");
    // A request that is under way keeps the process long enough to be probed.
    let upload = server.open("POST /v1/enhance", "Content-Length: 9\r\nExpect: 100-continue\r\n");
    std::fs::write(runtime.note(), "dead").unwrap();
    server.get("/v1/fingerprints/1").is_problem(500, None);
    server.logged("stopping");
    server.get("/health/ready").is_problem(503, None);
    drop(upload);
    assert_eq!(server.process.wait().unwrap().code(), Some(1));
    assert!(server.logged("error: the device cpu has stopped working").ends_with("fallen off the bus\n"));
}

#[test]
fn a_corrupt_model_a_missing_runtime_and_a_busy_port_each_give_one_message() {
    let whole = models::flat("flat", 0.0);
    for bytes in
        [vec![], whole[..whole.len() / 2].into(), b"version https://git-lfs".into(), models::misshapen("bad")]
    {
        let folder = models::folder(&[("bad.onnx", bytes)]);
        says_once(ridgesmith("serve --port 0 --models").arg(folder.path()), &["bad"]);
    }
    let mut no_runtime = ridgesmith("serve --port 0");
    says_once(no_runtime.env("ORT_DYLIB_PATH", "/nowhere/ort.so"), &["/nowhere/ort.so", "No such file"]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    says_once(ridgesmith("serve --port").arg(&port), &[&port, "in use"]);
}

#[test]
fn a_disk_that_takes_no_more_gives_one_message_and_no_half_file() {
    let folder = tempfile::tempdir().unwrap();
    let photo = folder.path().join("photo.png");
    std::fs::write(&photo, Server::start("").get("/v1/fingerphotos/11?quality=high").ok().body).unwrap();
    let enhance = format!("enhance {}", photo.display());
    for (number, job) in ["generate fingerphotos", &enhance].into_iter().enumerate() {
        for out in [format!("out{number}"), format!("out{number}.zip")] {
            let mut command = ridgesmith(job);
            command
                .arg("--out")
                .arg(folder.path().join(&out))
                .env("ORT_DYLIB_PATH", common::runtime_library());
            // Past this size, writes fail as they do on a full disk.
            says_once(&mut after("trap '' XFSZ && ulimit -f 16", &command), &[&out, "File too large"]);
        }
    }
    let left = common::read_folder(folder.path());
    let images =
        common::names(&left).into_iter().filter(|name| name.ends_with(".png") || name.ends_with(".zip"));
    assert_eq!(images.collect::<Vec<_>>(), ["photo.png"]);
}

#[test]
fn a_log_that_nobody_reads_does_not_stop_the_server() {
    let mut process = ridgesmith("serve --port 0").stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = Server::address_in(&log.find(|line| line.contains("listening")).unwrap());
    let mut connection = TcpStream::connect(address).unwrap();
    connection.set_read_timeout(Some(PATIENCE)).unwrap();
    // Each is logged with its path: together several times what a pipe holds.
    let request = format!("GET /v1/fingerprints/{} HTTP/1.1\r\n\r\n", "x".repeat(4_000));
    let answered = (0..100).try_for_each(|_| {
        connection.write_all(request.as_bytes())?;
        BufReader::new(&connection).read_until(b'}', &mut vec![]).map(drop)
    });
    terminate(&process);
    assert!(process.wait().unwrap().success() && answered.is_ok());
}
