//! From a folder of images to a served model.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::{ColorType, DynamicImage};
use ridgesmith::imaging::Plane;
use ridgesmith::onnx::{ModelFile, int8, read_card};

use crate::support::{Background, Lab, figures, fit, photo, print};

/// Serves the lab's `models` folder, and fetches one image.
fn served(lab: &Lab, path: &str) -> DynamicImage {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ridgesmith"));
    command.args(["serve", "--host", "127.0.0.1", "--port", "0", "--device", "cpu", "--models"]);
    command.arg(lab.path("models")).env("NO_COLOR", "1").stderr(Stdio::piped());
    let mut server = Background(command.spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = |line: String| Some(line.split_once("listening on ")?.1.split(' ').next()?.to_owned());
    let address = log.find_map(address).expect("the server starts");
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let bytes = agent.get(format!("{address}{path}")).call().unwrap().body_mut().read_to_vec().unwrap();
    image::load_from_memory(&bytes).unwrap()
}

#[test]
fn a_print_renderer_learns_and_is_served_in_the_look_of_its_images() {
    let lab = Lab::with_prints();
    lab.write("card.json", r#"{"licence": "CC0-1.0", "figures": {"eer": 0.5}}"#);
    lab.succeed(&fit("guided-print", "--out run --steps 200 --save-every 20 --fidelity 20 --name lab"));
    let lines = figures(&lab.path("run/figures.jsonl"));
    let error = |line: usize| lines[line]["l1"].as_f64().unwrap();
    assert!(error(9) < 0.8 * error(0), "{lines:?}");

    std::fs::create_dir(lab.path("models")).unwrap();
    lab.succeed("export run/checkpoint.safetensors --out models/lab.onnx --half --card card.json");
    let model = lab.read("models/lab.onnx");
    // Its 9,700 weights take two bytes less each. Both files carry an int8 form.
    assert!(model.len() + 18_000 < lab.read("run/model.onnx").len());
    assert!(int8::form(&ModelFile::parse(&*model).unwrap()).unwrap().is_some());
    let card = read_card(&model).unwrap();
    assert_eq!([card.name, card.licence], ["lab", "CC0-1.0"]);
    assert_eq!(
        ["eer", "training_images", "training_steps"].map(|name| card.figures[name]),
        [0.5, 3.0, 200.0]
    );

    let image = served(&lab, "/v1/fingerprints/7?model=lab&size=512");
    assert_eq!((image.width(), image.height(), image.color()), (512, 512, ColorType::L8));
    let grey = Plane::from_channel(&image.to_luma8(), 0);
    assert!((grey.quantile(1.0) - 0.9).abs() < 0.01, "the paper is the training images'");
    assert!(grey.quantile(0.02) < 0.7, "there is ink");
}

#[test]
fn a_photo_renderer_is_served() {
    let lab = Lab::with((0..3).map(photo));
    lab.succeed(&fit("guided-photo", "--out models --steps 20"));
    let image = served(&lab, "/v1/fingerphotos/7?model=custom-photo&variant=raw");
    assert_eq!((image.width(), image.height(), image.color()), (512, 512, ColorType::Rgb8));
    let [red, blue] =
        [0, 2].map(|channel| Plane::from_channel(&image.to_rgb8(), channel).crop(224, 224, 64, 64));
    assert!(red.mean() > blue.mean(), "the middle is skin");
}

#[test]
fn the_command_in_a_card_repeats_its_run() {
    let lab = Lab::with((0..3).map(|seed| print(seed, 2)));
    let options = "--out run --steps 5 --seed 3 --ppi 1000 --max-images 2 --learning-rate 0.003";
    assert!(lab.succeed(&fit("guided-print", options)).contains("holding 2 of 3"));
    // Crops are as wide as the images, which shrank from 324 pixels to 40 whole cells.
    assert_eq!(image::image_dimensions(lab.path("run/samples/0000005.png")).unwrap(), (6 * 160, 2 * 160));

    let command = read_card(&lab.read("run/model.onnx")).unwrap().command;
    let arguments = command.strip_prefix("ridgesmith-train ").unwrap().replace("DATA", "data");
    lab.succeed(&format!("{} --device cpu --threads 1", arguments.replace("RUN", "again")));
    assert!(lab.read("again/model.onnx") == lab.read("run/model.onnx"));
}

#[test]
fn labelled_photos_are_prepared_learnt_and_served_by_finger() {
    let lab = Lab::with([]);
    for (seed, name) in (0..).zip(["1_02_0", "1_07_0", "2_02_0", "2_07_0"]) {
        photo(seed).save(lab.path(&format!("data/{name}.png"))).unwrap();
    }
    lab.succeed("prepare data --out set --size 32 --drop-blurry 0 --validation 50%");
    let log =
        lab.succeed("fit stylegan3-t --data set --out models --size 32 --batch 2 --steps 2 --device cpu");
    assert!(log.contains("holding 2 of 2 images in 0 MiB, with 2 classes"), "{log}");
    let image = served(
        &lab,
        "/v1/fingerphotos/7?model=custom-stylegan3-t&finger=left_index&truncation=0.7&variant=raw",
    );
    assert_eq!((image.width(), image.height(), image.color()), (32, 32, ColorType::Rgb8));
}
