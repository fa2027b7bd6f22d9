//! Ten times the load that the server can take, on every kind of route at once.
//!
//! Requests arrive by the clock, whether or not earlier ones have been answered.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::common::{PATIENCE, Server, wait_until};

const OVERLOAD: f64 = 10.0;
const PROBE_EVERY: Duration = Duration::from_millis(100);

/// What a flood showed.
#[derive(Debug)]
struct Figures {
    photos_a_second_before: f64,
    photos_a_second_after: f64,
    /// By status: how many, and the longest time that one took.
    answers: BTreeMap<u16, (usize, Duration)>,
    slowest_probe: Duration,
    peak_mb: u64,
}

/// The status of a request on a connection of its own, and the time until the response had ended.
async fn exchange(address: String, route: String, body: Vec<u8>) -> (u16, Duration) {
    let (start, mut response) = (Instant::now(), Vec::new());
    let mut connection = TcpStream::connect(address).await.unwrap();
    let head = format!("{route} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    connection.write_all(&[head.as_bytes(), &body].concat()).await.unwrap();
    tokio::time::timeout(PATIENCE, connection.read_to_end(&mut response)).await.expect("no hang").unwrap();
    let is_chunked = crate::common::contains(&response[..response.len().min(500)], "chunked");
    assert!(!is_chunked || response.ends_with(b"\r\n0\r\n\r\n"), "{route} broke off");
    (str::from_utf8(&response[9..12]).unwrap().parse().unwrap(), start.elapsed())
}

/// Mostly single photos. Each of the others is at least as much work.
fn request(number: usize, photo: &[u8]) -> (String, Vec<u8>) {
    match number % 40 {
        0 => ("GET /v1/datasets/fingerprints.zip?count=11".into(), vec![]),
        1 => ("POST /v1/enhance".into(), photo.into()),
        2..6 => ("POST /v1/fingerphotos".into(), br#"{"count": 2}"#.into()),
        _ => (format!("GET /v1/fingerphotos/{number}?variant=clahe"), vec![]),
    }
}

fn photos_a_second(server: &Server, count: u32) -> f64 {
    let start = Instant::now();
    server.get(&format!("/v1/datasets/fingerphotos.zip?count={count}")).ok();
    f64::from(count) / start.elapsed().as_secs_f64()
}

/// Floods a server of one worker, and checks all that does not depend on the machine's speed.
async fn flood(flags: &str, length: Duration, timed_photos: u32) -> Figures {
    let server = Server::start(&format!("--workers 1 {flags}"));
    let photo = server.get("/v1/fingerphotos/11?quality=high&format=jpeg").ok().body;
    let photos_a_second_before = photos_a_second(&server, timed_photos);

    let (start, mut requests, mut probes) = (Instant::now(), JoinSet::new(), JoinSet::new());
    let mut arrivals =
        tokio::time::interval(Duration::from_secs_f64(1.0 / (OVERLOAD * photos_a_second_before)));
    let mut probing = tokio::time::interval(PROBE_EVERY);
    while start.elapsed() < length {
        let address = server.address.clone();
        tokio::select! {
            _ = probing.tick() => probes.spawn(exchange(address, "GET /health/ready".into(), vec![])),
            _ = arrivals.tick() => {
                let (route, body) = request(requests.len(), &photo);
                requests.spawn(exchange(address, route, body))
            }
        };
    }
    let mut answers = BTreeMap::<_, (usize, Duration)>::new();
    for (status, time) in requests.join_all().await {
        let (count, longest) = answers.entry(status).or_default();
        (*count, *longest) = (*count + 1, time.max(*longest));
    }
    let probes = probes.join_all().await;
    let figures = Figures {
        photos_a_second_before,
        photos_a_second_after: photos_a_second(&server, timed_photos),
        answers,
        slowest_probe: probes.iter().map(|&(_, time)| time).max().unwrap(),
        peak_mb: server.peak_mb(),
    };
    println!("{figures:#?}");
    assert!(figures.answers.keys().eq(&[200, 429]) && probes.iter().all(|&(status, _)| status == 200));
    assert!(figures.peak_mb < 400);
    let held = |lane| server.metric(&format!(r#"admitted_pixels{{lane="{lane}"}}"#));
    wait_until("every lane is empty", || ["small", "bulk", "upload"].map(held) == [0.0; 3]);
    figures
}

#[tokio::test]
async fn a_short_flood_gets_only_answers_and_refusals() {
    flood("--lane-megapixels 2", Duration::from_secs(2), 5).await;
}

#[tokio::test]
#[ignore = "takes over two minutes, and its times need an idle machine"]
async fn two_minutes_at_ten_times_capacity() {
    let figures = flood("", Duration::from_secs(120), 200).await;
    assert!(figures.slowest_probe < Duration::from_millis(100));
    assert!(figures.photos_a_second_after > 0.9 * figures.photos_a_second_before);
}
