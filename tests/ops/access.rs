//! Keys, browsers, and what the server keeps to itself.

use crate::common::{Server, after, contains, fail, ridgesmith, succeed};
use crate::{WORK, shims};

const KEY: &str = "-s3cret/KEY+of.the_test=";

#[test]
fn another_address_than_loopback_needs_a_key_or_a_waiver() {
    assert!(Server::start("").log.contains("listening on http://127.0.0.1:"));
    fail(&mut ridgesmith("serve --port 0 --host 0.0.0.0"), 2, "--api-key");
    let mut not_waived = ridgesmith("serve --port 0 --host 0.0.0.0");
    fail(not_waived.env("RIDGESMITH_ALLOW_ANONYMOUS", "0"), 2, "--allow-anonymous");
    Server::start(&format!("--host 0.0.0.0 --api-key {KEY}")).get("/v1/models").is_problem(401, None);
    let waived = Server::start("--host 0.0.0.0 --allow-anonymous");
    waived.ask("GET /v1/models", &[("host", "lab.test"), ("accept-language", "en")]).ok();
    assert!(waived.log.contains("anyone who can reach"));
}

#[test]
fn a_key_guards_work_models_and_metrics_and_nothing_else() {
    // As a secret's file gives it.
    let server = Server::spawn(ridgesmith("serve").env("RIDGESMITH_API_KEY", format!("{KEY}\r\n")));
    let wrong = [KEY.into(), "Bearer".into(), format!("Basic {KEY}"), format!("Bearer {KEY}x")];
    let near = [&KEY[1..], &KEY.to_lowercase()].map(|key| format!("Bearer {key}"));
    for route in WORK.into_iter().chain(["GET /v1/models", "GET /metrics"]) {
        let refusal = server.ask(route, &[]);
        refusal.is_problem(401, None);
        assert_eq!(refusal.header("www-authenticate"), "Bearer");
        for value in wrong.iter().chain(&near) {
            server.ask(route, &[("authorization", value)]).is_problem(401, None);
        }
        let status = server.ask(route, &[("authorization", &format!("bearer {KEY}"))]).status;
        assert_eq!(status, if route.ends_with("enhance") { 415 } else { 200 }, "{route}");
    }
    assert_eq!(server.ask("HEAD /v1/fingerprints/1", &[]).status, 401);
    for path in ["/", "/docs", "/health/live", "/health/ready", "/openapi.json"] {
        server.get(path).ok();
    }
}

#[test]
fn a_client_that_is_still_sending_gets_its_refusal() {
    Server::start("--api-key k").post("/v1/enhance", vec![0; 30 << 20]).is_problem(401, None);
    Server::start("").post("/v1/enhance", vec![0; 40 << 20]).is_problem(413, Some("body"));
}

#[test]
fn a_key_is_never_printed() {
    let server = Server::spawn(ridgesmith("serve --api-key").arg(KEY).env("RUST_LOG", "trace"));
    server.ask("GET /v1/fingerprints/1", &[("authorization", &format!("Bearer {KEY}"))]).ok();
    let misplaced = server.ask(&format!("GET /v1/models?key={KEY}"), &[("authorization", KEY)]);
    assert!(!server.logged("status=401").contains(KEY) && !contains(&misplaced.body, KEY));

    assert!(!succeed(ridgesmith("serve --help").env("RIDGESMITH_API_KEY", KEY)).contains(KEY));
    for unusable in [String::new(), format!("{KEY} é")] {
        let refusal = ridgesmith("serve --port 0").env("RIDGESMITH_API_KEY", unusable).output().unwrap();
        assert_eq!(refusal.status.code(), Some(2));
        assert!(contains(&refusal.stderr, "--api-key") && !contains(&refusal.stderr, KEY));
    }
}

#[test]
fn cors_is_closed_until_an_origin_is_named() {
    let from = |server: &Server, route: &str, origin: &str| {
        let asking =
            [("access-control-request-method", "POST"), ("access-control-request-headers", "authorization")];
        server.ask(route, &[[("origin", origin)].as_slice(), &asking].concat())
    };
    let (closed, open) = (Server::start(""), Server::start("--api-key k --cors-origin https://App.test/"));
    for route in ["OPTIONS /v1/fingerprints", "GET /v1/models", "GET /health/live"] {
        for (server, origin) in [(&closed, "https://app.test"), (&open, "https://other.test")] {
            assert!(!from(server, route, origin).headers.contains_key("access-control-allow-origin"));
        }
        assert_eq!(
            from(&open, route, "https://app.test").header("access-control-allow-origin"),
            "https://app.test"
        );
    }
    let preflight = from(&open, "OPTIONS /v1/fingerprints", "https://app.test").ok();
    assert_eq!(preflight.header("access-control-allow-headers"), "authorization");
}

#[test]
fn without_a_key_other_sites_pages_are_refused_and_programs_and_proxies_are_not() {
    let server = Server::start("--cors-origin https://app.test");
    let (own, browser) = (format!("http://{}", server.address), ("accept-language", "en"));
    for (status, headers) in [
        (403, vec![("origin", "https://other.test"), ("sec-fetch-site", "cross-site")]),
        (403, vec![("origin", "null")]),
        (403, vec![browser, ("host", "rebound.test:8080"), ("origin", "http://rebound.test:8080")]),
        (403, vec![browser, ("host", "localhost.rebound.test")]),
        (200, vec![browser, ("origin", &own)]),
        (200, vec![browser, ("origin", "https://app.test")]),
        (200, vec![browser, ("host", "LocalHost:8080")]),
        (200, vec![browser, ("host", "[::1]:8080")]),
        (200, vec![("host", "proxy.test")]),
        (200, vec![browser, ("host", "proxy.test"), ("sec-fetch-mode", "cors")]),
        (200, vec![browser, ("origin", "https://proxy.test"), ("sec-fetch-site", "same-origin")]),
    ] {
        assert_eq!(server.ask("POST /v1/fingerprints", &headers).status, status, "{headers:?}");
    }
    server.ask("GET /v1/models", &[browser, ("host", "rebound.test")]).is_problem(403, None);
}

#[test]
fn an_upload_is_neither_stored_cached_nor_logged_and_its_exif_goes_nowhere() {
    const SECRET: &str = "Taken by Ada at home";
    // The first byte written to any file would kill it.
    let mut command = after("ulimit -f 0", ridgesmith("serve").env("RUST_LOG", "trace"));
    let server = Server::spawn(command.env("ORT_DYLIB_PATH", crate::common::runtime_library()));
    let photo = server.get("/v1/fingerphotos/11?quality=high&format=jpeg").ok().body;
    let cached = server.metric("cache_bytes");
    // An APP1 segment whose one tag is `Artist`.
    let tag = [
        b"Exif\0\0II*\0\x08\0\0\0\x01\0\x3b\x01\x02\0\x15\0\0\0\x1a\0\0\0\0\0\0\0",
        SECRET.as_bytes(),
        b"\0",
    ]
    .concat();
    let tagged = [&photo[..2], &[0xff, 0xe1, 0, tag.len() as u8 + 2], &tag, &photo[2..]].concat();
    for format in ["png", "jpeg"] {
        let enhance = |photo| server.post(&format!("/v1/enhance?format={format}"), photo).ok();
        let result = enhance(&tagged);
        assert!(result.body == enhance(&photo).body && result.header("cache-control") == "no-store");
    }
    server.post("/v1/enhance", &tagged[..100]).is_problem(422, Some("body"));
    assert!(!server.logged("status=422").contains(SECRET));
    assert_eq!(server.metric("cache_bytes"), cached);
}

#[test]
fn the_only_socket_that_the_server_makes_is_its_listener() {
    let shim = shims::Shim::build("count_sockets.c", &[]);
    let mut command = ridgesmith("serve");
    command.env("ORT_DYLIB_PATH", crate::common::runtime_library()).env_remove("ORT_DISABLE_TELEMETRY");
    let mut server = Server::spawn(command.env("LD_PRELOAD", shim.library()));
    WORK.into_iter().for_each(|route| _ = server.ask(route, &[]));
    crate::common::terminate(&server.process);
    assert!(server.process.wait().unwrap().success());
    assert_eq!(std::fs::read_to_string(shim.note()).unwrap(), "socket\n");
}

#[test]
fn text_from_users_and_cards_stays_text() {
    use crate::common::models;
    let card = br#"{"description": "<script>alert(1)</script>\r\nSet-Cookie: a=b", "licence": "=1+1"}"#;
    let folder = models::folder(&[("a.onnx", models::flat("plain", 0.0)), ("a.json", card.into())]);
    let server = Server::spawn(ridgesmith("serve --models").arg(folder.path()));
    for path in ["/v1/fingerprints/1?model=plain", "/v1/datasets/fingerprints.zip?model=plain", "/metrics"] {
        let reply = server.get(path).ok();
        let whole = format!("{:?}{}", reply.headers, reply.text());
        assert!(!whole.contains("alert(1)") && !whole.contains("=1+1"), "{path}");
    }
    for reply in [server.get("/v1/models"), server.get("/v1/fingerprints/1?model=%3Cscript%3E%0d%0aa:b")] {
        assert!(reply.text().contains("<script>") && !reply.headers.contains_key("a"));
        assert!(reply.header("content-type").ends_with("json"));
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
    }
    // A model's name does reach CSV cells and metrics, so it cannot be a formula or hold a quote.
    for name in ["=1+1", "a\"b", "a\nb"] {
        let folder = models::folder(&[("a.onnx", models::flat(name, 0.0))]);
        fail(ridgesmith("serve --port 0 --models").arg(folder.path()), 1, "cannot name a model");
    }
}
