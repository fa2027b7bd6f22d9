//! Admission, and clients that are slow.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

use crate::ENDLESS;
use crate::common::{PATIENCE, Reply, Server, blank_png, wait_until};

fn held(server: &Server, lane: &str) -> f64 {
    server.metric(&format!(r#"admitted_pixels{{lane="{lane}"}}"#))
}

#[track_caller]
fn is_busy(reply: Reply) {
    reply.is_problem(429, None);
    assert_eq!(reply.header("retry-after"), "1");
}

#[test]
fn a_full_lane_refuses_its_own_kind_alone_until_a_client_leaves() {
    let server = Server::start("--workers 1 --lane-megapixels 1");
    let downloads = [(); 2].map(|()| server.open(ENDLESS, ""));
    is_busy(server.get("/v1/datasets/fingerprints.zip?count=11"));
    is_busy(server.post("/v1/fingerphotos", r#"{"count": 11}"#));
    server.get("/v1/datasets/fingerprints.zip?count=0").is_problem(422, Some("count"));
    server.post("/v1/enhance", blank_png()).is_problem(422, Some("body"));

    let announce = || server.open("POST /v1/enhance", "Content-Length: 900000\r\nExpect: 100-continue\r\n");
    let uploads = [announce(), announce()];
    is_busy(server.post("/v1/enhance", vec![0; 20 << 20]));
    server.get("/v1/fingerprints/1").ok();

    drop((downloads, uploads));
    wait_until("the lanes are empty", || held(&server, "bulk") + held(&server, "upload") == 0.0);
    server.get("/v1/datasets/fingerprints.zip?count=11").ok();
}

#[test]
fn a_request_weighs_the_pixels_that_it_has_in_hand() {
    let server = Server::start("--workers 1 --lane-megapixels 4");
    let weight = |query: &str| {
        wait_until("the lane is empty", || held(&server, "bulk") == 0.0);
        let _download = server.open(&format!("GET /v1/datasets/{query}"), "");
        held(&server, "bulk")
    };
    let prints = weight("fingerprints.zip?count=10000&size=512");
    assert_eq!(prints, 2.0 * 512.0 * 512.0);
    assert_eq!(weight("fingerphotos.zip?count=100000"), 2.0 * prints);
    assert!(weight("fingerprints.zip?count=10000") < prints);
}

#[test]
fn thirty_two_clients_of_single_images_meet_no_refusal_even_on_one_worker() {
    let server = Server::start("--workers 1");
    std::thread::scope(|scope| {
        for seed in 0..32 {
            let server = &server;
            scope.spawn(move || {
                server.get(&format!("/v1/fingerphotos/{seed}?variant=clahe")).ok();
                server.batch("fingerphotos", json!({"seed": seed}));
            });
        }
    });
}

#[test]
fn the_samples_of_clients_that_leave_the_queue_are_never_made() {
    let server = Server::start("--workers 1");
    let ask = |seed| {
        let mut connection = TcpStream::connect(&server.address).unwrap();
        write!(connection, "GET /v1/fingerphotos/{seed}?variant=clahe_denoise HTTP/1.1\r\n\r\n").unwrap();
        connection
    };
    let clients: Vec<_> = (0..80).map(ask).collect();
    wait_until("they are queued", || server.metric("queue_depth") > 40.0);
    drop(clients);
    wait_until("the queue is empty", || server.metric("queue_depth") + held(&server, "small") == 0.0);
    assert!(server.metric(r#"images_total{model="guided-photo"}"#) < 60.0);
}

#[test]
fn readers_that_stall_or_trickle_time_out_and_give_their_place_back() {
    let server = Server::start("--workers 1 --timeout 1");
    let [(_, mut stalled), (_, trickling)] = [(); 2].map(|()| server.open(ENDLESS, ""));
    let mut trickling = trickling.into_inner();
    wait_until("both are cut off", || {
        trickling.read_exact(&mut [0; 10]).ok();
        held(&server, "bulk") == 0.0
    });
    server.logged("read too little");
    let mut received = Vec::new();
    stalled.read_to_end(&mut received).ok();
    assert!(!received.ends_with(b"\r\n0\r\n\r\n"));
}

#[test]
fn senders_that_stall_or_trickle_time_out() {
    let server = Server::start("--timeout 1");
    for path in ["/v1/enhance", "/v1/fingerprints"] {
        let (status, _) = server.open(&format!("POST {path}"), "Content-Length: 100\r\n");
        assert!(status.contains("408"), "{status}");
    }
    let mut silent = TcpStream::connect(&server.address).unwrap();
    silent.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut trickling = TcpStream::connect(&server.address).unwrap();
    trickling.write_all(b"GET /health/live HTTP/1.1\r\nPadding: ").unwrap();
    wait_until("the endless head is cut off", || {
        std::thread::sleep(Duration::from_millis(50));
        trickling.write_all(b"a").is_err()
    });
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);

    // It is refused long before it has all been sent.
    let padding = format!("Padding: {}\r\n", "a".repeat(20 << 20));
    assert!(server.open("GET /health/live", &padding).0.contains("431"));
}
