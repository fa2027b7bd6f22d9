//! Where the spec and the server could part ways. `.ci/checks/clients` searches for more with schemathesis.

mod common;

use common::Server;
use serde_json::{Value, json};

#[test]
fn a_batch_takes_all_that_its_schema_allows() {
    let server = Server::start("");
    let plain = server.batch("fingerprints", json!({"seed": 7, "count": 2}));
    assert_eq!(server.batch("fingerprints", json!({"seed": 7.0, "count": 2.0, "pattern": null})), plain);
    // A float this large may not be the number that its writer meant.
    server.post("/v1/fingerprints", r#"{"seed": 9007199254740991.0}"#).is_problem(422, Some("seed"));
    server.post("/v1/fingerprints", r#"{"seed": 7.0, "seed": 8}"#).is_problem(400, Some("body"));
}

#[test]
fn a_zip_has_the_parameters_of_its_modality_and_their_examples_work_together() {
    let server = Server::start("");
    let (spec, models) = (server.get("/openapi.json").json(), server.get("/v1/models").json());
    for model in models["models"].as_array().unwrap().iter().filter(|model| model["default"] == true) {
        let path = format!("/v1/datasets/{}s.zip", model["modality"].as_str().unwrap());
        let parameters = spec["paths"][&path]["get"]["parameters"].as_array().unwrap();
        let names =
            parameters.iter().map(|parameter| &parameter["name"]).filter(|&name| name != "truncation");
        assert!(names.eq(model["options"].as_array().unwrap()), "{path}");

        let pair = |parameter: &Value| Some(format!("{}={}", parameter["name"], parameter.get("example")?));
        let query = parameters.iter().filter_map(pair).collect::<Vec<_>>().join("&");
        assert!(query.contains("seed"), "{query}");
        server.get(&format!("{path}?{}", query.replace(['"', '[', ']'], ""))).ok();
    }
}
