//! Bad input gets a problem document that names the field.

mod common;

use common::{Server, blank_png};
use ridgesmith::generate::Options;
use ridgesmith::imaging::Random;
use serde_json::{Map, Value, json};

/// The same options as a query, for values that need no escaping.
fn query(options: &Value) -> String {
    let pair = |(name, value): (&String, &Value)| {
        format!("{name}={}", value.to_string().replace(['"', '[', ']'], ""))
    };
    options.as_object().unwrap().iter().map(pair).collect::<Vec<_>>().join("&")
}

#[test]
fn a_bad_option_is_named_in_json_and_in_a_query() {
    let server = Server::start("");
    let anywhere = [
        ("colour", json!({"colour": 1})),
        ("seed", json!({"seed": -1})),
        ("seed", json!({"seed": 1.5})),
        ("seed", json!({"seed": 1_u64 << 53})),
        ("count", json!({"count": 0})),
        ("count", json!({"count": 1_000_000})),
        ("count", json!({"seed": (1_u64 << 53) - 1, "count": 2})),
        ("fingers", json!({"fingers": []})),
        ("fingers", json!({"fingers": ["right_index", "toe"]})),
        ("impressions", json!({"impressions": 0})),
        ("impressions", json!({"impressions": 1_000_000})),
        ("first_impression", json!({"first_impression": u32::MAX})),
        ("quality", json!({"quality": 3})),
        ("rotation", json!({"rotation": "NaN"})),
        ("blur", json!({"blur": -0.5})),
        ("truncation", json!({"truncation": 0.7})),
        ("truncation", json!({"truncation": "NaN"})),
        ("truncation", json!({"truncation": 1e60})),
        ("enhance", json!({"enhance": ["none", "clahe"]})),
        ("clahe_clip", json!({"enhance": "grayscale", "clahe_clip": 2})),
        ("clahe_tiles", json!({"enhance": "clahe", "clahe_tiles": 0})),
        ("format", json!({"format": "gif"})),
        ("model", json!({"model": "missing"})),
    ];
    let prints = [
        ("size", json!({"size": 256})),
        ("skin_tone", json!({"skin_tone": 3})),
        ("mirror", json!({"enhance": "clahe", "mirror": true})),
        ("model", json!({"model": "guided-photo"})),
    ];
    let photos = [
        ("size", json!({"size": 512})),
        ("distortion", json!({"distortion": 0})),
        ("skin_tone", json!({"skin_tone": 0})),
        ("mirror", json!({"enhance": "none", "mirror": true})),
    ];
    for (kind, own) in [("fingerprints", prints), ("fingerphotos", photos)] {
        for (field, options) in anywhere.iter().chain(&own) {
            println!("{kind} {options}");
            server.post(&format!("/v1/{kind}"), options.to_string()).is_problem(422, Some(field));
            server.get(&format!("/v1/datasets/{kind}.zip?{}", query(options))).is_problem(422, Some(field));
        }
    }
}

#[test]
fn a_version_that_is_not_loaded_is_a_conflict() {
    Server::start("").get("/v1/fingerprints/1?model_version=0123").is_problem(409, Some("model_version"));
}

#[test]
fn one_image_takes_no_batch_options() {
    let server = Server::start("");
    for option in [
        "seed=1",
        "count=1",
        "fingers=all",
        "enhance=clahe",
        "variant=x",
        "finger=all",
        "impression=-1",
        "x=1",
    ] {
        server.get(&format!("/v1/fingerphotos/1?{option}")).is_problem(422, option.split('=').next());
    }
    for seed in ["x", "-1", "9007199254740992", "%FF"] {
        server.get(&format!("/v1/fingerprints/{seed}")).is_problem(422, Some("seed"));
    }
}

#[test]
fn bad_bodies_routes_and_methods_get_problems_too() {
    let server = Server::start("");
    for body in ["{", "[]", "null", "{} {}", r#"{"seed": 1, "seed": 2}"#, &"[".repeat(5_000)] {
        server.post("/v1/fingerprints", body).is_problem(400, Some("body"));
    }
    server.post("/v1/fingerprints", "\u{feff}{}\r\n").ok();
    server.post("/v1/fingerprints?size=512", "{}").is_problem(422, Some("size"));
    server.get("/v2").is_problem(404, None);
    let wrong_method = server.get("/v1/fingerprints");
    wrong_method.is_problem(405, None);
    assert_eq!(wrong_method.header("allow"), "POST");
}

#[test]
fn oversized_bodies_are_refused_whether_stated_or_chunked() {
    let server = Server::start("");
    for (path, limit) in [("/v1/fingerprints", 64 << 10), ("/v1/enhance", 32 << 20)] {
        let (status, _) = server.open(&format!("POST {path}"), &format!("Content-Length: {}\r\n", limit + 1));
        assert!(status.contains("413"), "{status}");
    }
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n10001\r\n{}", " ".repeat(0x10001));
    assert!(server.open("POST /v1/fingerprints", &chunked).0.contains("413"));
}

#[test]
fn an_unusable_upload_says_why() {
    let (server, blank) = (Server::start(""), blank_png());
    server.post("/v1/enhance", "not a picture").is_problem(415, Some("body"));
    server.post("/v1/enhance", &blank[..blank.len() / 2]).is_problem(422, Some("body"));
    server.post("/v1/enhance", "P5 60000 60000 255 ").is_problem(413, Some("body"));
    server.post("/v1/enhance?pipeline=sharpen", &blank).is_problem(422, Some("pipeline"));
    server.post("/v1/enhance?pipeline=grayscale&clahe_clip=2", &blank).is_problem(422, Some("clahe_clip"));
    let no_finger = server.post("/v1/enhance", &blank);
    no_finger.is_problem(422, Some("body"));
    assert!(no_finger.json()["detail"].as_str().unwrap().contains("finger"));
}

#[test]
fn random_options_give_samples_or_blame_one_of_them() {
    let (server, names, mut random) = (Server::start(""), Options::names(), Random::new("options", &[]));
    let values = json!([
        0,
        1,
        2,
        -1,
        0.5,
        180,
        512,
        1e300,
        u64::MAX,
        true,
        null,
        "",
        "all",
        "none",
        "é\0\r\n",
        [],
        [[]],
        {}
    ]);
    let values = values.as_array().unwrap();
    let mut accepted = 0;
    for _ in 0..300 {
        let mut pick =
            || (names[random.below(names.len())].clone(), values[random.below(values.len())].clone());
        let mut options: Map<_, _> = [pick(), pick()].into_iter().collect();
        // Large requests are good ones, but slow.
        options.retain(|name, value| {
            !["count", "impressions"].contains(&&**name) || (*value != 180 && *value != 512)
        });
        let kind = if random.chance(0.5) { "/v1/fingerprints" } else { "/v1/fingerphotos" };
        let reply = server.post(kind, json!(options).to_string());
        let blamed = reply.json()["field"].as_str().is_some_and(|field| options.contains_key(field));
        assert!(reply.status == 200 || [409, 422].contains(&reply.status) && blamed, "{options:?}");
        accepted += usize::from(reply.status == 200);
    }
    assert!((5..150).contains(&accepted), "{accepted} accepted: both outcomes should be tried");
}
