//! Long responses: readers that stall or leave, failures midway, and stopping.

mod common;

use std::io::{Read, copy, sink};

use common::{Server, fail, models, ridgesmith, unzip};

/// Minutes of work, which no test waits for.
const ENDLESS: &str = "GET /v1/datasets/fingerphotos.zip?count=100000";

/// Waits until the server uses next to no CPU time for half a second.
#[cfg(target_os = "linux")]
fn wait_until_idle(server: &Server) {
    let ticks = || -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", server.process.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    };
    common::wait_until("the server is idle", || {
        let before = ticks();
        std::thread::sleep(std::time::Duration::from_millis(500));
        ticks() - before <= 1
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_client_that_leaves_stops_costing_work() {
    let server = Server::start("");
    let (status, download) = server.open(ENDLESS, "");
    assert!(status.contains("200"));
    copy(&mut download.take(2_000_000), &mut sink()).unwrap();
    wait_until_idle(&server);
}

#[cfg(target_os = "linux")]
#[test]
fn stalled_readers_hold_no_worker_and_can_carry_on() {
    let server = Server::start("--workers 1");
    let downloads = [(); 2].map(|()| server.open(ENDLESS, "").1);
    wait_until_idle(&server);
    server.get("/v1/fingerprints/1").ok();
    // More than the sockets' buffers and the samples made ahead can hold.
    let [download, _] = downloads;
    assert_eq!(copy(&mut download.take(20_000_000), &mut sink()).unwrap(), 20_000_000);
}

#[test]
fn small_requests_are_answered_during_a_download() {
    let server = Server::start("--workers 1");
    let (_, mut download) = server.open(ENDLESS, "");
    let reader = std::thread::spawn(move || copy(&mut download, &mut sink()));
    for seed in 0..5 {
        server.get(&format!("/v1/fingerprints/{seed}")).ok();
    }
    assert!(!reader.is_finished());
}

#[test]
fn a_failure_midway_never_looks_complete_and_fails_nothing_else() {
    let folder = models::folder(&[("unreliable.onnx", models::unreliable("unreliable"))]);
    let server = Server::spawn(ridgesmith("serve --workers 1 --models").arg(folder.path()));
    let single = |seed: u32| server.get(&format!("/v1/fingerprints/{seed}?model=unreliable"));
    let bad = (1..200).find(|&seed| single(seed).status != 200 && single(seed - 1).status == 200).unwrap();
    let good = bad - 1;
    single(bad).is_problem(500, None);

    let zip =
        |seed| server.get(&format!("/v1/datasets/fingerprints.zip?model=unreliable&seed={seed}&count=2"));
    zip(bad).is_problem(500, None);
    let broken = zip(good);
    assert!(!broken.complete && unzip(&broken.body).is_err());
    let broken =
        server.post("/v1/fingerprints", format!(r#"{{"model": "unreliable", "seed": {good}, "count": 2}}"#));
    assert!(!broken.complete && serde_json::from_slice::<serde_json::Value>(&broken.body).is_err());
    server.get("/v1/fingerprints/1").ok();

    let out = tempfile::tempdir().unwrap();
    for name in ["a.zip", "folder"] {
        let mut generate =
            ridgesmith(&format!("generate fingerprints --model unreliable --seed {good} --count 2"));
        fail(
            generate.arg("--models").arg(folder.path()).arg("--out").arg(out.path().join(name)),
            1,
            "not complete",
        );
    }
    let left = common::read_folder(out.path());
    let visible: Vec<_> = left.keys().filter(|name| !name.starts_with('.') && !name.contains("/.")).collect();
    assert_eq!(visible, [&format!("folder/raw/{good}_02_0.png"), "folder/request.json"]);
}

#[cfg(unix)]
#[test]
fn sigterm_lets_a_download_finish_and_exits_cleanly() {
    let mut server = Server::start("--workers 1");
    let (_, mut download) = server.open("GET /v1/datasets/fingerprints.zip?count=20", "");
    common::terminate(&server.process);
    let mut rest = Vec::new();
    download.read_to_end(&mut rest).unwrap();
    assert!(rest.ends_with(b"\r\n0\r\n\r\n"), "the last chunk arrived");
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn uploads_wait_for_room_without_holding_up_samples() {
    let server = Server::start("");
    // The server says "continue" once it starts to read a body, which it does only when it has room.
    let announce = || server.open("POST /v1/enhance", "Content-Length: 30000000\r\nExpect: 100-continue\r\n");
    let (status, first) = announce();
    assert!(status.contains("100"), "{status}");
    std::thread::scope(|scope| {
        let second = scope.spawn(announce);
        server.get("/v1/fingerphotos/1").ok();
        std::thread::sleep(std::time::Duration::from_millis(300));
        assert!(!second.is_finished());
        drop(first);
        assert!(second.join().unwrap().0.contains("100"));
    });
}
