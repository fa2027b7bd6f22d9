//! Latent models from `--models`, over HTTP and from the command line.

mod common;

use common::latent::{CLASSES, Graphic, mirror, with_outside_psi};
use common::{Reply, Server, contains, fail, models, names, read_folder, ridgesmith, succeed, unzip};
use ridgesmith::runtime::latent_vector;
use ridgesmith::types::Finger;
use serde_json::{Value, json};

fn serve(files: &[(&str, Vec<u8>)]) -> Server {
    let folder = models::folder(files);
    Server::spawn(ridgesmith("serve --models").arg(folder.path()))
}

fn classed() -> Vec<(&'static str, Vec<u8>)> {
    let card = json!({"classes": CLASSES, "ppi": 200});
    vec![("gan.onnx", mirror(true).foreign()), ("gan.json", card.to_string().into())]
}

/// What [`mirror`] draws.
fn levels(seed: u32, finger: Option<Finger>, psi: f32) -> Vec<u8> {
    let shift =
        CLASSES.iter().position(|&class| Some(class) == finger).map_or(0.0, |class| class as f32 / 4.0);
    let level = |z: f32| ((z * psi + shift) * 127.5 + 127.5).round_ties_even() as u8;
    latent_vector(seed.into(), finger, 64).into_iter().map(level).collect()
}

fn pixels(sample: &Value, variant: &str) -> Vec<u8> {
    image::load_from_memory(&Reply::file_of(sample, variant)).unwrap().into_bytes()
}

#[test]
fn seed_class_and_truncation_reach_the_graph() {
    let server = serve(&classed());
    let options = json!({"model": "gan", "seed": 5, "count": 2, "fingers": "all", "truncation": 0.25});
    let batch = server.batch("fingerprints", options);
    let fingers = [Finger::RightMiddle, Finger::LeftIndex, Finger::LeftRing];
    assert_eq!(batch["samples"].as_array().unwrap().len(), 6);
    for (index, sample) in batch["samples"].as_array().unwrap().iter().enumerate() {
        let finger = fingers[index % 3];
        assert_eq!(
            json!([sample["finger"], sample["ppi"], sample["truncation"]]),
            json!([finger, 200, 0.25])
        );
        assert_eq!(pixels(sample, "raw"), levels(5 + index as u32 / 3, Some(finger), 0.25));
    }
    let single = server.get("/v1/fingerprints/6?model=gan&finger=left_ring&truncation=0.25").ok();
    assert!(single.body == Reply::file_of(&batch["samples"][5], "raw") && contains(&single.body, "pHYs"));
    let plain = server.get("/v1/fingerprints/6?model=gan").ok().image();
    assert_eq!(plain.as_bytes(), levels(6, Some(Finger::RightMiddle), 1.0), "no right index, and psi 1");
}

#[test]
fn a_bare_graph_is_served_without_finger_or_resolution_and_its_request_repeats() {
    let folder = models::folder(&[("bare.onnx", mirror(false).foreign())]);
    let server = Server::spawn(ridgesmith("serve --models").arg(folder.path()));
    let files =
        unzip(&server.get("/v1/datasets/fingerprints.zip?model=bare&seed=3&count=2").ok().body).unwrap();
    assert_eq!(
        names(&files)[1..],
        ["metadata.csv", "pairs.csv", "raw/3_00_0.png", "raw/4_00_0.png", "request.json"]
    );
    assert!(contains(&files["metadata.csv"], "\nraw/4_00_0.png,raw,4,,0,0,8,8,,bare,"));
    assert!(!contains(&files["raw/4_00_0.png"], "pHYs"));

    let mut again: Value = serde_json::from_slice(&files["request.json"]).unwrap();
    again
        .as_object_mut()
        .unwrap()
        .retain(|name, _| !["dataset_format", "release", "modality"].contains(&name.as_str()));
    let sample = &server.batch("fingerprints", again)["samples"][1];
    assert!(sample["finger"].is_null() && sample["ppi"].is_null());
    assert_eq!(pixels(sample, "raw"), levels(4, None, 1.0));

    let mut generate =
        ridgesmith("generate fingerprints --model bare --seed 3 --count 2 --models . --out made");
    succeed(generate.current_dir(&folder));
    assert!(read_folder(&folder.path().join("made")) == files);
}

#[test]
fn what_a_latent_model_cannot_honour_is_an_error() {
    let server = serve(&[classed(), vec![("bare.onnx", mirror(false).foreign())]].concat());
    let both = "impressions=2 first_impression=1 size=128 pattern=whorl quality=typical skin_tone=3 rotation=0 \
                shift=0 distortion=0 moisture=0 blur=0 roll=0 mirror=true fingers=right_index";
    let own = [
        "truncation=2.5&model=gan",
        "truncation=NaN&model=gan",
        "truncation=1&model=bare",
        "fingers=all&model=bare",
    ];
    let shared =
        both.split(' ').flat_map(|option| ["gan", "bare"].map(|model| format!("{option}&model={model}")));
    for query in shared.chain(own.map(String::from)) {
        server
            .get(&format!("/v1/datasets/fingerprints.zip?{query}"))
            .is_problem(422, query.split('=').next());
    }
    for query in ["finger=left_thumb&model=gan", "finger=right_index&model=bare", "impression=1&model=gan"] {
        server.get(&format!("/v1/fingerprints/1?{query}")).is_problem(422, query.split('=').next());
    }
    server
        .batch("fingerprints", json!({"model": "bare", "impressions": 1, "first_impression": 0, "size": 8}));
    let options =
        &server.get("/v1/models").json()["models"].as_array().unwrap().last().unwrap()["options"].clone();
    let expected =
        "clahe_clip clahe_tiles count enhance fingers format model model_version raw seed truncation";
    assert_eq!(options, &json!(expected.split(' ').collect::<Vec<_>>()));
}

#[test]
fn a_fixed_batch_and_an_unstated_oblong_picture_are_served() {
    let graphic = Graphic { batch: Some(3), picture: vec![1, 4, 16], stated: false, ..mirror(false) };
    let image = serve(&[("odd.onnx", graphic.foreign())]).get("/v1/fingerprints/9?model=odd").ok().image();
    assert_eq!((image.width(), image.height(), image.into_bytes()), (16, 4, levels(9, None, 1.0)));
}

#[test]
fn weights_beside_the_graph_are_used_and_versioned_and_none_elsewhere_is_read() {
    let files = |location, psi: f32| {
        let mut files = classed();
        files[0].1 = with_outside_psi(&files[0].1, location);
        [files, vec![("gan.data", psi.to_le_bytes().into())]].concat()
    };
    let [quarter, half] = [0.25, 0.5]
        .map(|psi| serve(&files("gan.data", psi)).batch("fingerprints", json!({"model": "gan", "seed": 1})));
    assert_eq!(pixels(&quarter["samples"][0], "raw"), levels(1, Some(Finger::RightMiddle), 0.25));
    assert_ne!(quarter["model_version"], half["model_version"]);
    for (location, words) in [("../gan.data", "outside its folder"), ("lost.data", r#"are in "lost.data": "#)]
    {
        fail(ridgesmith("models --models").arg(models::folder(&files(location, 1.0)).path()), 1, words);
    }
}

#[test]
fn a_picture_without_a_finger_keeps_its_whole_frame_and_fails_nothing() {
    let blank =
        |channels| Graphic { z: vec![channels * 1024], picture: vec![channels, 32, 32], ..mirror(true) };
    let card = || json!({"classes": CLASSES}).to_string().into_bytes();
    let files = [
        ("a.onnx", blank(1).foreign()),
        ("a.json", card()),
        ("b.onnx", blank(3).foreign()),
        ("b.json", card()),
    ];
    let server = serve(&files);
    for (kind, model) in [("fingerprints", "a"), ("fingerphotos", "b")] {
        let zip =
            server.get(&format!("/v1/datasets/{kind}.zip?model={model}&count=2&truncation=0&enhance=clahe"));
        let files = unzip(&zip.ok().body).unwrap();
        assert!(files.len() == 8 && contains(&files["metadata.csv"], ",0.0,false,"));
        let mask = server.get(&format!("/v1/{kind}/1?model={model}&truncation=0&variant=mask")).ok();
        assert!(mask.image().into_bytes() == [255; 1024]);
        assert!(mask.header("ridgesmith-sample").contains(r#""finger_found":false"#));
    }
}

#[test]
fn a_mask_from_the_pixels_is_near_the_true_one() {
    let guided = Server::start("");
    for (kind, size) in [("fingerprints", "size=128"), ("fingerprints", "size=512"), ("fingerphotos", "")] {
        let get = |variant| {
            guided.get(&format!("/v1/{kind}/11?{size}&quality=high&variant={variant}")).ok().image()
        };
        let copy = serve(&[("copy.onnx", common::latent::constant(&get("raw")))]);
        let found = copy.get(&format!("/v1/{kind}/0?model=copy&variant=mask")).ok().image().into_bytes();
        let truth = get("mask").into_bytes();
        let count =
            |rule: fn(u8, u8) -> u8| found.iter().zip(&truth).filter(|&(&a, &b)| rule(a, b) > 0).count();
        let overlap = count(u8::min) as f32 / count(u8::max) as f32;
        assert!(overlap > 0.8 && found.contains(&0), "{kind} {size}: {overlap}");
    }
}

#[test]
fn the_version_follows_the_order_of_the_classes_and_not_the_wording() {
    let version = |card: Value| {
        let folder =
            models::folder(&[("gan.onnx", mirror(true).foreign()), ("gan.json", card.to_string().into())]);
        let list = succeed(ridgesmith("models --models").arg(folder.path()));
        list.lines().last().unwrap().split_whitespace().nth(2).unwrap().to_owned()
    };
    let first = version(json!({"classes": CLASSES}));
    assert_eq!(first, version(json!({"classes": CLASSES, "name": "mine", "licence": "MIT"})));
    assert_ne!(first, version(json!({"classes": [CLASSES[1], CLASSES[0], CLASSES[2]]})));
}

#[test]
fn a_graph_that_does_not_fit_is_refused_with_the_tensor_at_fault() {
    let plain = || mirror(false);
    let twice = json!({"classes": ["left_ring", "left_ring", "left_index"]});
    for (graphic, card, words) in [
        (Graphic { z: vec![64, 1, 1], ..plain() }, json!({}), "`z` [?, 64, 1, 1] has to have two axes"),
        (Graphic { names: ["input", "image"], ..plain() }, json!({}), "it takes `input` [?, 64]"),
        (Graphic { names: ["z", "out"], ..plain() }, json!({}), "it returns `out` [?, 1, 8, 8]"),
        (Graphic { picture: vec![8, 8, 1], ..plain() }, json!({}), "`image` [?, 8, 8, 1]"),
        (Graphic { picture: vec![64], stated: false, ..plain() }, json!({}), "pictures of [64]"),
        (Graphic { operator: "RandomNormalLike", ..plain() }, json!({}), "draws its own random numbers"),
        (Graphic { operator: "Sqrt", ..plain() }, json!({}), "`image` holds NaN"),
        (mirror(true), json!({}), "`c` [N, 3], and nothing says which finger each class is; write m.json"),
        (mirror(true), json!({"classes": ["left_ring"]}), "1 `classes`, and its graph takes `c` [?, 3]"),
        (mirror(true), twice, "name a finger twice"),
        (plain(), json!({"z": 100}), "a `z` of 100, and its graph takes `z` [?, 64]"),
        (plain(), json!({"side": 128}), "a `side` of 128"),
        (plain(), json!({"truncation": true}), "takes no `psi`"),
        (plain(), json!({"dpi": 500}), "m.json: `dpi`"),
        (plain(), json!({"modality": "face"}), "m.json: `modality`"),
    ] {
        let folder = models::folder(&[("m.onnx", graphic.foreign()), ("m.json", card.to_string().into())]);
        fail(ridgesmith("generate fingerprints --models . --out made").current_dir(&folder), 1, words);
    }
}
