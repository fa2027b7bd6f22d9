//! What each route answers to a good request.

mod common;

use std::io::Cursor;

use common::{Reply, Server, contains, models, names, ridgesmith, unzip};
use image::ColorType;
use serde_json::{Value, json};

#[test]
fn a_batch_of_prints_has_the_documented_shape_and_defaults() {
    let batch = Server::start("").batch("fingerprints", json!({"seed": 7, "count": 2}));
    assert_eq!((&batch["model"], &batch["seed"]), (&json!("guided-print"), &json!(7)));
    let [first, second] = &batch["samples"].as_array().unwrap()[..] else { panic!("two samples") };
    let facts = ["seed", "finger", "impression", "width", "height", "ppi"].map(|name| second[name].clone());
    assert_eq!(json!(facts), json!([8, "right_index", 0, 128, 128, 200]));
    assert_eq!(first["images"].as_object().unwrap().len(), 1);
    let [first, second] =
        [first, second].map(|sample| image::load_from_memory(&Reply::file_of(sample, "raw")).unwrap());
    assert_eq!((first.width(), first.height(), first.color()), (128, 128, ColorType::L8));
    assert!(first != second);
}

#[test]
fn photos_come_with_clahe_and_report_their_conditions() {
    let options = json!({"seed": 1, "skin_tone": 9, "roll": -12.5, "pattern": "tented_arch"});
    let sample = &Server::start("").batch("fingerphotos", options)["samples"][0];
    let colour = |variant| image::load_from_memory(&Reply::file_of(sample, variant)).unwrap().color();
    assert_eq!((colour("raw"), colour("clahe")), (ColorType::Rgb8, ColorType::L8));
    assert_eq!(
        json!([sample["skin_tone"], sample["pattern"], sample["width"]]),
        json!([9, "tented_arch", 512])
    );
    assert!(sample["conditions"]["roll"] == -12.5 && sample["conditions"]["blur"].is_number());
}

#[test]
fn a_seed_is_drawn_and_reported() {
    let server = Server::start("");
    let [first, second] = [(); 2].map(|()| server.post("/v1/fingerprints", "").ok().json());
    assert_ne!(first["seed"], second["seed"]);
    assert_eq!(server.batch("fingerprints", json!({"seed": first["seed"]})), first);
}

#[test]
fn a_sample_is_the_same_whatever_the_route_company_threads_or_cache() {
    let (many, one) = (Server::start("--workers 3"), Server::start("--workers 1 --cache-mb 0"));
    let options = json!({"seed": 40, "count": 2, "fingers": ["left_ring", "right_thumb"], "impressions": 5});
    let batch = many.batch("fingerprints", options.clone());
    assert!(batch == many.batch("fingerprints", options), "cached");
    let zip =
        one.get("/v1/datasets/fingerprints.zip?seed=41&fingers=right_thumb&first_impression=3&impressions=2");
    let last = &batch["samples"][19];
    assert_eq!(json!([last["seed"], last["finger"], last["impression"]]), json!([41, "right_thumb", 4]));
    assert!(unzip(&zip.ok().body).unwrap()["raw/41_01_4.png"] == Reply::file_of(last, "raw"));
    for sample in batch["samples"].as_array().unwrap().iter().rev().step_by(3) {
        let finger = sample["finger"].as_str().unwrap();
        let path = format!(
            "/v1/fingerprints/{}?finger={finger}&impression={}",
            sample["seed"], sample["impression"]
        );
        assert!(one.get(&path).ok().body == Reply::file_of(sample, "raw"), "{path}");
    }
}

#[test]
fn every_option_changes_the_pixels_and_none_is_confused_in_the_cache() {
    let server = Server::start("");
    let shared = "finger=left_index impression=1 quality=low rotation=90 shift=7 moisture=1 blur=4 roll=40 \
                  clahe_clip=1 clahe_tiles=2 format=jpeg pattern=whorl pattern=arch";
    for (kind, own) in
        [("fingerprints", "size=512 distortion=1"), ("fingerphotos", "skin_tone=1 skin_tone=10 mirror=true")]
    {
        let mut seen = Vec::new();
        for option in shared.split(' ').chain(own.split(' ')) {
            let image = server.get(&format!("/v1/{kind}/5?variant=clahe&{option}")).ok().image();
            assert!(!seen.contains(&image), "{kind} {option}");
            seen.push(image);
        }
        // At most one of the two patterns, and one of the two skin tones, is the person's own.
        let plain = server.get(&format!("/v1/{kind}/5?variant=clahe")).ok().image();
        let mut options = shared.split(' ').chain(own.split(' ')).zip(&seen);
        assert!(options.all(|(option, image)| *image != plain
            || option.starts_with("pattern")
            || option.starts_with("skin")));
    }
}

#[test]
fn processed_photos_are_white_off_the_mask_and_only_they_are_mirrored() {
    let server = Server::start("");
    let get = |query: &str| server.get(&format!("/v1/fingerphotos/3?{query}")).ok().image();
    let (mask, clahe) = (get("variant=mask"), get("variant=clahe"));
    assert!(mask.as_bytes().contains(&0) && mask.as_bytes().iter().all(|level| [0, 255].contains(level)));
    assert!(
        mask.as_bytes().iter().zip(clahe.as_bytes()).all(|(&inside, &level)| inside != 0 || level == 255)
    );
    assert!(get("variant=clahe&mirror=true") == clahe.fliph());
    assert!(get("variant=mask&mirror=true") == mask && get("mirror=true") == get(""));
}

#[test]
fn every_file_states_its_resolution_and_that_it_is_synthetic() {
    let server = Server::start("");
    let version = server.get("/v1/models").ok().json()["models"][0]["version"].as_str().unwrap().to_owned();
    let marks = ["Synthetic", "model=guided-print", &format!("model_version={version}"), "seed=123456 "];
    for (query, ppi) in [("size=128&variant=mask", 200_u16), ("size=512", 500), ("variant=grayscale", 200)] {
        let png = server.get(&format!("/v1/fingerprints/123456?{query}")).ok();
        let per_metre =
            png::Decoder::new(Cursor::new(&png.body)).read_info().unwrap().info().pixel_dims.unwrap().xppu;
        assert_eq!(
            (png.header("content-type"), (f64::from(per_metre) * 0.0254).round()),
            ("image/png", ppi.into())
        );
        let jpeg = server.get(&format!("/v1/fingerprints/123456?{query}&format=jpeg")).ok();
        // JFIF's unit (1 is the inch) and horizontal density.
        assert_eq!(
            (jpeg.header("content-type"), &jpeg.body[13..16]),
            ("image/jpeg", &[1, (ppi >> 8) as u8, ppi as u8][..])
        );
        assert!(marks.iter().all(|mark| contains(&png.body, mark) && contains(&jpeg.body, mark)), "{query}");
        assert_eq!(serde_json::from_str::<Value>(png.header("ridgesmith-sample")).unwrap()["ppi"], ppi);
    }
}

#[test]
fn a_zip_has_the_layout_and_a_row_for_each_image() {
    let server = Server::start("");
    let zip = server
        .get("/v1/datasets/fingerphotos.zip?seed=7&fingers=right_index&fingers=left_little&blur=0.1")
        .ok();
    assert_eq!(zip.header("content-disposition"), "attachment; filename=\"fingerphotos-7.zip\"");
    let files = unzip(&zip.body).unwrap();
    let images = ["raw/7_02_0.png", "clahe/7_02_0.png", "raw/7_10_0.png", "clahe/7_10_0.png"];
    let [raw, clahe] = [[images[0], images[2]], [images[1], images[3]]];
    let expected = [&["SHA256SUMS"][..], &clahe, &["metadata.csv", "pairs.csv"], &raw, &["request.json"]];
    assert_eq!(names(&files), expected.concat());

    type Row = std::collections::BTreeMap<String, String>;
    let rows: Vec<Row> =
        csv::Reader::from_reader(&files["metadata.csv"][..]).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.iter().map(|row| &row["file_name"]).collect::<Vec<_>>(), images);
    let sample = &server.batch("fingerphotos", json!({"seed": 7, "fingers": "left_little", "blur": 0.1}))["samples"]
        [0];
    for (name, value) in sample["conditions"].as_object().unwrap() {
        assert_eq!(rows[3][name].parse::<f64>().ok(), value.as_f64(), "{name}");
    }
    assert_eq!([&rows[3]["blur"], &rows[3]["skin_tone"]], ["0.1", &sample["skin_tone"].to_string()]);
    assert!(rows.iter().flatten().all(|(_, value)| !value.is_empty()));
}

#[test]
fn request_json_makes_the_same_data_again() {
    let server = Server::start("");
    for (kind, query) in
        [("fingerprints", "moisture=-0.3&format=jpeg"), ("fingerphotos", "enhance=grayscale&mirror=true")]
    {
        let files = unzip(&server.get(&format!("/v1/datasets/{kind}.zip?{query}")).ok().body).unwrap();
        let mut options: serde_json::Map<_, _> = serde_json::from_slice(&files["request.json"]).unwrap();
        assert_eq!(options.remove("dataset_format").unwrap(), 2);
        assert_eq!(options.remove("release").unwrap(), env!("CARGO_PKG_VERSION"));
        assert_eq!(options.remove("modality").unwrap(), kind.trim_end_matches('s'));
        assert!(options.contains_key("model_version"));
        let sample = &server.batch(kind, options.into())["samples"][0];
        let again =
            sample["images"].as_object().unwrap().keys().map(|variant| Reply::file_of(sample, variant));
        assert!(again.eq(files.iter().filter(|(name, _)| name.contains('/')).map(|(_, file)| file.clone())));
    }
}

#[test]
fn an_upload_is_enhanced_and_keeps_none_of_its_metadata() {
    let server = Server::start("");
    let photo = server.get("/v1/fingerphotos/11?quality=high&format=jpeg").ok().body;
    let plain = server.post("/v1/enhance?pipeline=clahe", &photo).ok();
    assert_eq!((plain.image().width(), plain.image().color()), (512, ColorType::L8));
    assert!(
        contains(&photo, "seed=11")
            && !contains(&plain.body, "seed=11")
            && !contains(&plain.body, "Synthetic")
    );
    assert!(server.post("/v1/enhance?mirror=true", &photo).ok().image() == plain.image().fliph());
    assert!(server.post("/v1/enhance?pipeline=grayscale", &photo).ok().image() != plain.image());
}

#[test]
fn blurred_and_rolled_uploads_keep_their_whole_finger() {
    let server = Server::start("");
    let blurred = (1..4).map(|seed| format!("{seed}?blur=4"));
    let rolled = (1..9).map(|seed| format!("{seed}?roll=30&finger=right_thumb"));
    for query in blurred.chain(rolled) {
        let photo = server.get(&format!("/v1/fingerphotos/{query}")).ok().body;
        let truth = server.get(&format!("/v1/fingerphotos/{query}&variant=mask")).ok().image();
        let found = server.post("/v1/enhance?pipeline=grayscale", &photo).ok().image();
        let pixels = || truth.as_bytes().iter().zip(found.as_bytes()).map(|(&a, &b)| (a > 0, b < 255));
        let (both, either) =
            (pixels().filter(|&(a, b)| a && b).count(), pixels().filter(|&(a, b)| a || b).count());
        assert!(both as f32 > 0.88 * either as f32, "{query}: {both} of {either}");
    }
}

#[test]
fn a_users_models_are_served_beside_the_shipped_ones() {
    let folder = models::folder(&[
        ("a.onnx", models::flat("dark", -0.6)),
        ("b.ONNX", models::flat("same-weights", -0.6)),
        ("retrained.onnx", models::flat("guided-print", 0.6)),
        ("._a.onnx", b"left by a file browser".into()),
    ]);
    let server = Server::spawn(ridgesmith("serve --models").arg(folder.path()));
    let listed = server.get("/v1/models").ok().json();
    let column =
        |name| Value::from_iter(listed["models"].as_array().unwrap().iter().map(|model| model[name].clone()));
    assert_eq!(
        column("name"),
        json!(["guided-print", "guided-photo", "eadc-gan", "dark", "same-weights", "retrained"])
    );
    assert_eq!(column("default"), json!([true, true, false, false, false, false]));
    let versions = column("version");
    assert!(versions[3] == versions[4] && versions[3] != versions[5], "the graph alone decides: {versions}");
    for (model, level) in [("dark", 51), ("retrained", 204)] {
        let image = server.get(&format!("/v1/fingerprints/1?model={model}")).ok().image();
        assert!(image.as_bytes().iter().all(|&found| found == level), "{model}");
    }
}

#[test]
fn the_spec_is_current_and_every_operation_in_it_answers() {
    let server = Server::start("");
    let served = server.get("/openapi.json").ok();
    let stored = include_str!("../openapi/openapi.json");
    assert!(served.body == stored.as_bytes(), "run `ridgesmith openapi > openapi/openapi.json`");
    let (spec, photo) = (served.json(), server.get("/v1/fingerphotos/11?quality=high").body);
    for (path, item) in spec["paths"].as_object().unwrap() {
        let (operation, reply) = match (item.get("get"), path.as_str()) {
            (Some(operation), _) => (operation, server.get(&path.replace("{seed}", "1"))),
            (None, "/v1/enhance") => (&item["post"], server.post(path, &photo)),
            (None, _) => (&item["post"], server.post(path, "{}")),
        };
        let reply = reply.ok();
        let media_type = reply.header("content-type").split(';').next().unwrap();
        assert!(operation["responses"]["200"]["content"][media_type].is_object(), "{path}");
    }
    for name in stored.split("\"#/components/schemas/").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(spec["components"]["schemas"][name].is_object(), "{name} is referred to");
    }
}
