//! Reading the models again on SIGHUP.

use std::fs;
use std::io::Read;

use crate::common::{Server, models, ridgesmith, signal, unzip};

fn shade(server: &Server, model: &str) -> u8 {
    server.get(&format!("/v1/fingerprints/1?model={model}")).ok().image().as_bytes()[0]
}

#[test]
fn new_requests_get_the_new_models_and_a_running_download_keeps_its_own() {
    let folder =
        models::folder(&[("a.onnx", models::flat("flat", -1.0)), ("b.onnx", models::flat("gone", 0.0))]);
    let server = Server::spawn(ridgesmith("serve --workers 1 --models").arg(folder.path()));
    let version = server.batch("fingerprints", serde_json::json!({"model": "flat"}))["model_version"].clone();
    assert_eq!(shade(&server, "flat"), 0);

    let url = format!("http://{}/v1/datasets/fingerprints.zip?model=flat&impressions=150", server.address);
    let download = ureq::get(url).config().proxy(None).build().call().unwrap();
    fs::write(folder.path().join("a.onnx"), models::flat("flat", 1.0)).unwrap();
    fs::write(folder.path().join("b.onnx"), models::flat("new", 1.0)).unwrap();
    signal(&server.process, "HUP");
    server.logged("reloaded");
    assert_eq!([shade(&server, "flat"), shade(&server, "new")], [255; 2]);
    assert!(server.metric(r#"admitted_pixels{lane="bulk"}"#) > 0.0, "the download is still running");
    server.get("/v1/fingerprints/1?model=gone").is_problem(422, Some("model"));
    let pinned = format!("/v1/fingerprints/1?model=flat&model_version={}", version.as_str().unwrap());
    server.get(&pinned).is_problem(409, Some("model_version"));

    let mut zip = Vec::new();
    download.into_body().into_reader().read_to_end(&mut zip).unwrap();
    let images = unzip(&zip).unwrap().into_iter().filter(|(name, _)| name.starts_with("raw/"));
    let shades: Vec<_> =
        images.map(|(_, file)| image::load_from_memory(&file).unwrap().as_bytes()[0]).collect();
    assert_eq!(shades, [0; 150]);
}

#[test]
fn a_file_that_cannot_be_read_or_run_keeps_the_old_models() {
    let folder = models::folder(&[("a.onnx", models::flat("flat", -1.0))]);
    let server = Server::spawn(ridgesmith("serve --cache-mb 0 --models").arg(folder.path()));
    for (bytes, cause) in [(b"half a file".into(), "truncated"), (models::misshapen("flat"), "shape")] {
        fs::write::<_, Vec<u8>>(folder.path().join("a.onnx"), bytes).unwrap();
        signal(&server.process, "HUP");
        assert!(server.logged(cause).contains("keeping the models"));
        assert_eq!(shade(&server, "flat"), 0);
        server.get("/health/ready").ok();
    }
}
