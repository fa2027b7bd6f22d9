//! Formats, ground truth and ETags, on every route. Other people's readers are in `.ci/checks/formats`.

mod common;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use common::{Reply, Server, contains, latent, models, names, ridgesmith, unzip};
use serde_json::{Value, json};

#[test]
fn each_format_is_marked_and_the_same_from_every_route() {
    let server = Server::start("");
    for (format, name, start) in [
        ("jp2", "raw/7_02_0.jp2", "\0\0\0\x0cjP"),
        ("wsq", "raw/7_02_0.wsq", "NIST_COM"),
        ("iso19794_4", "raw/7_02_0.fir", "FIR\0"),
        ("an2", "raw/7_0.an2", "1.001:"),
    ] {
        let single = server.get(&format!("/v1/fingerprints/7?format={format}")).ok().body;
        assert!(contains(&single[..16], start) && contains(&single, "Synthetic fingerprint"), "{format}");
        let batch = server.batch("fingerprints", json!({"seed": 7, "format": format}));
        assert!(Reply::file_of(&batch["samples"][0], "raw") == single, "{format}");
        let zip = server.get(&format!("/v1/datasets/fingerprints.zip?seed=7&format={format}")).ok();
        assert!(unzip(&zip.body).unwrap()[name] == single, "{format}");
    }
}

#[test]
fn grey_formats_refuse_colour_and_take_processed_photos_as_contactless() {
    let server = Server::start("");
    for format in ["wsq", "iso19794_4", "an2"] {
        let refused = server.post("/v1/fingerphotos", json!({"format": format}).to_string());
        refused.is_problem(422, Some("format"));
        assert!(contains(&refused.body, "colour") && contains(&refused.body, "raw=false"));
        server
            .get(&format!("/v1/fingerprints/1?variant=mask&format={format}"))
            .is_problem(422, Some("format"));
    }
    let batch = server.batch("fingerphotos", json!({"seed": 1, "format": "an2", "raw": false}));
    assert_eq!(batch["samples"][0]["images"].as_object().unwrap().len(), 1);
    assert!(contains(&Reply::file_of(&batch["samples"][0], "clahe"), "14.003:24\x1d"));
    server.post("/v1/fingerprints", r#"{"raw": false}"#).is_problem(422, Some("raw"));

    let photo = server.get("/v1/fingerphotos/11?quality=high&format=jp2").ok().body;
    let enhanced = server.post("/v1/enhance?format=an2", &photo).ok().body;
    assert!(contains(&enhanced, "14.003:24\x1d") && contains(&enhanced, "14.008:0\x1d"));
    assert!(!contains(&enhanced, "Synthetic"));
    server.post("/v1/enhance?format=iso19794_4", &photo).is_problem(422, Some("format"));
}

#[test]
fn truth_is_the_same_from_every_route_and_changes_no_pixel() {
    let server = Server::start("");
    let options = "size=512&format=wsq&truth=true";
    let batch = server.batch("fingerprints", json!({"seed": 7, "size": 512, "format": "wsq", "truth": true}));
    let (sample, truth) = (&batch["samples"][0], &batch["samples"][0]["truth"]);
    let minutiae = truth["minutiae"].as_array().unwrap();
    assert!(minutiae.len() > 10);
    let files = unzip(&server.get(&format!("/v1/datasets/fingerprints.zip?seed=7&{options}")).ok().body);
    let files = files.unwrap();
    assert_eq!(names(&files).iter().filter(|name| name.contains("7_02_0")).count(), 5);
    let stored: Value = serde_json::from_slice(&files["truth/7_02_0.json"]).unwrap();
    assert!(truth.as_object().unwrap().iter().all(|(name, value)| stored[name] == *value));

    let single = |query: &str| server.get(&format!("/v1/fingerprints/7?size=512&{query}")).ok();
    let described = |reply: Reply| serde_json::from_str::<Value>(reply.header("ridgesmith-sample")).unwrap();
    assert_eq!(described(single("truth=true"))["truth"], *truth);
    assert!(described(single("variant=xyt")).get("truth").is_none());
    assert!(single("format=wsq").body == files["raw/7_02_0.wsq"]);
    let mask = single("variant=mask").body;
    assert!(mask == files["mask/7_02_0.png"] && mask == Reply::file_of(sample, "mask"));
    for (variant, name) in [("iso19794_2", "truth/7_02_0.fmr"), ("xyt", "truth/7_02_0.xyt")] {
        let in_batch = BASE64_STANDARD.decode(sample["templates"][variant].as_str().unwrap()).unwrap();
        assert!(in_batch == files[name] && single(&format!("variant={variant}")).body == in_batch);
    }
    assert_eq!(files["truth/7_02_0.xyt"].iter().filter(|&&byte| byte == b'\n').count(), minutiae.len());
    server.get("/v1/fingerprints/7?variant=xyt&format=png").is_problem(422, Some("format"));
}

#[test]
fn a_latent_model_has_no_truth_and_only_the_formats_that_fit_it() {
    let folder = models::folder(&[("bare.onnx", latent::mirror(false).foreign())]);
    let server = Server::spawn(ridgesmith("serve --models").arg(folder.path()));
    let get = |query: &str| server.get(&format!("/v1/fingerprints/1?model=bare&{query}"));
    get("truth=true").is_problem(422, Some("truth"));
    get("variant=xyt").is_problem(422, Some("variant"));
    get("format=wsq").is_problem(422, Some("format"));
    get("format=iso19794_4").is_problem(422, Some("format"));
    get("truth=false&format=jp2").ok();
}

#[test]
fn an_etag_gives_304_for_its_own_image_alone() {
    let server = Server::start("");
    let path = "/v1/fingerprints/7?finger=left_ring";
    let tag = server.get(path).ok().header("etag").to_owned();
    let is_unchanged = |path: &str, known: &str| {
        server.open(&format!("GET {path}"), &format!("If-None-Match: {known}\r\n")).0.contains("304")
    };
    assert!(is_unchanged(path, &tag) && is_unchanged(path, "*") && !is_unchanged(path, "\"other\""));
    assert!(is_unchanged(path, &format!("\"other\", {}", tag.trim_start_matches("W/"))));
    for change in ["impression=1", "variant=mask", "format=jpeg", "blur=1", "truth=true", "quality=low"] {
        assert!(!is_unchanged(&format!("{path}&{change}"), &tag), "{change}");
    }
    for other in ["fingerprints/8?finger=left_ring", "fingerprints/7", "fingerphotos/7?finger=left_ring"] {
        assert!(!is_unchanged(&format!("/v1/{other}"), &tag), "{other}");
    }
}
