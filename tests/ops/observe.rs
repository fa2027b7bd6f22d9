//! Logs and metrics.

use serde_json::{Value, json};

use crate::common::{Server, models, ridgesmith};

#[test]
fn every_response_and_its_log_line_share_an_id() {
    let server = Server::start("");
    let id = |route, given: &[(&str, &str)]| server.ask(route, given).header("x-request-id").to_owned();
    let drawn = id("GET /v1/fingerprints/1", &[]);
    assert!(server.logged(&drawn).lines().any(|line| line.contains(&drawn) && line.contains("status=200")));
    assert_ne!(id("GET /nowhere", &[]), drawn);
    assert_eq!(id("GET /v1/models", &[("x-request-id", "job-7.a")]), "job-7.a");
    for unsafe_id in ["a status=200", &"a".repeat(65)] {
        assert_eq!(id("GET /v1/models", &[("x-request-id", unsafe_id)]).len(), drawn.len());
    }
}

#[test]
fn a_json_log_is_json_throughout_and_a_failure_midway_has_its_requests_id() {
    let folder = models::folder(&[("unreliable.onnx", models::unreliable("unreliable"))]);
    let server = Server::spawn(ridgesmith("serve --log-format json --models").arg(folder.path()));
    let download = |seed| format!("GET /v1/datasets/fingerprints.zip?model=unreliable&seed={seed}&count=200");
    let began = |seed: &u32| server.open(&download(*seed), "").0.contains("200");
    let broken = server.ask(&download((0..).find(began).unwrap()), &[("x-request-id", "mine")]);
    assert!(!broken.complete);
    server.ask("GET /v1/models", &[("x-request-id", "last")]).ok();

    let log = server.logged(r#""id":"last""#);
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).expect(line));
    let mine: Vec<_> = lines.filter(|line| line["span"]["id"] == "mine").collect();
    assert_eq!((&mine[0]["status"], &mine[1]["level"]), (&json!(200), &json!("ERROR")), "{log}");
    assert_eq!(mine[0]["span"]["path"], "/v1/datasets/fingerprints.zip");
}

#[test]
fn metrics_count_what_happened() {
    let server = Server::start("--workers 1");
    server.batch("fingerphotos", json!({"seed": 1, "count": 3}));
    for path in ["/v1/fingerprints/1", "/v1/fingerprints/1", "/v1/fingerprints/x", "/no/such", "/nor/this"] {
        server.get(path);
    }
    for (series, expected) in [
        (r#"requests_total{route="/v1/fingerprints/{seed}",status="200"}"#, 2),
        (r#"requests_total{route="/v1/fingerprints/{seed}",status="422"}"#, 1),
        (r#"requests_total{route="other",status="404"}"#, 2),
        (r#"request_seconds_count{route="/v1/fingerphotos"}"#, 1),
        (r#"images_total{model="guided-photo"}"#, 6),
        (r#"images_total{model="guided-print"}"#, 1),
        (r#"stage_seconds_count{stage="queue"}"#, 4),
        (r#"stage_seconds_count{stage="grow"}"#, 4),
        (r#"stage_seconds_count{stage="capture"}"#, 4),
        (r#"stage_seconds_count{stage="render"}"#, 4),
        (r#"stage_seconds_count{stage="enhance"}"#, 3),
        (r#"stage_seconds_count{stage="encode"}"#, 7),
        ("batch_size_sum", 4),
        (r#"cache_lookups_total{outcome="hit"}"#, 1),
        (r#"cache_lookups_total{outcome="miss"}"#, 4),
        ("lane_room_pixels", 24_000_000),
    ] {
        assert_eq!(server.metric(series), f64::from(expected), "{series}");
    }
    assert!(server.metric("cache_bytes") > 500_000.0);
    let (_, mut download) = server.open(crate::ENDLESS, "");
    std::thread::spawn(move || std::io::copy(&mut download, &mut std::io::sink()));
    crate::common::wait_until("a sample waits", || server.metric("queue_depth") > 0.0);
}
