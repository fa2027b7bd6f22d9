//! The latent presets: they learn, resume and export.

use image::{GrayImage, Luma};
use ridgesmith::onnx::{Generator, read_card};
use ridgesmith::types::Finger;
use tch::Tensor;

use crate::support::{Lab, draw, figures, fixture};

/// The arguments of a quick run on one CPU thread.
fn fit(preset: &str, rest: &str) -> String {
    format!("fit {preset} --data data --device cpu --threads 1 --fid-images 0 {rest}")
}

/// Four images that are light on the left and four that are light on the right, as two fingers.
fn halves() -> Lab {
    let image = |number: u32| {
        let level = |x: u32, _| Luma([if (x < 10) == (number < 4) { 190 } else { 50 } + 3 * number as u8]);
        GrayImage::from_fn(20, 24, level).into()
    };
    let lab = Lab::with((0..8).map(image));
    let labels: Vec<_> = (0..8).map(|number| (format!("{number}.png"), number / 4)).collect();
    let manifest = serde_json::json!({"labels": labels, "classes": ["left_index", "right_index"]});
    lab.write("data/dataset.json", &manifest.to_string());
    lab
}

/// How much lighter each picture's left half is than its right. The images have ±1.1.
fn leanings(pictures: &Tensor) -> Vec<f32> {
    let half = |start| pictures.narrow(3, start, 8).flatten(1, -1).mean_dim(1, false, None);
    Vec::try_from(half(0) - half(8)).unwrap()
}

fn noise(rows: i64, columns: i64) -> Tensor {
    let values = ridgesmith::imaging::Random::new("test", &[]).noise((rows * columns) as usize);
    Tensor::from_slice(&values).view([rows, columns])
}

#[test]
fn dcgans_learn_both_kinds_of_image() {
    let lab = halves();
    for (preset, options) in [("eadc-gan", "--steps 900 --critic-steps 3"), ("adc-gan", "--steps 400")] {
        let common = "--size 16 --width 16 --batch 8 --learning-rate 0.001";
        lab.succeed(&fit(preset, &format!("--out {preset} {common} {options}")));
        let leanings = leanings(&draw(&lab.read(&format!("{preset}/model.onnx")), &[("z", noise(40, 100))]));
        let [left, right] = [1.0, -1.0].map(|side| leanings.iter().filter(|&lean| lean * side > 0.6).count());
        assert!(left >= 8 && right >= 8, "{preset}: {leanings:?}");
    }
    assert!(figures(&lab.path("eadc-gan/figures.jsonl"))[0]["gradient_penalty"].is_number());
    assert!(String::from_utf8(lab.read("eadc-gan/losses.svg")).unwrap().contains(">generator<"));
}

#[test]
fn the_snapshot_with_the_lowest_fid_is_exported() {
    let lab = halves();
    let run = |folder: &str, rest: &str| {
        let options = "--size 16 --width 8 --critic-width 4 --batch 4 --save-every 20 --learning-rate 0.002";
        lab.succeed(&format!("fit adc-gan --data data --out {folder} --threads 1 {options} {rest}"));
        read_card(&lab.read(&format!("{folder}/model.onnx"))).unwrap().figures
    };
    let card = run("run", "--steps 60 --fid-images 8");
    let mut scores = figures(&lab.path("run/scores.jsonl"));
    assert_eq!(Vec::from_iter(scores.iter().map(|score| &score["step"])), [20, 40, 60]);
    let lowest = scores.iter().map(|score| score["fid"].as_f64().unwrap()).fold(f64::INFINITY, f64::min);
    assert!((card["fid_resnet18"] - lowest).abs() < 1e-9, "{card:?} {scores:?}");

    // A run that began without scores catches up, and scoring does not disturb its training.
    assert!(!run("late", "--steps 40 --fid-images 0").contains_key("fid_resnet18"));
    assert_eq!(run("late", "--steps 60 --fid-images 8"), card);
    assert!(lab.read("late/model.onnx") == lab.read("run/model.onnx"));

    scores[0]["fid"] = 0.into();
    lab.write("run/scores.jsonl", &scores.iter().map(|score| format!("{score}\n")).collect::<String>());
    assert_eq!(run("run", "--steps 60 --fid-images 8")["training_steps"], 20.0);
    lab.succeed("export run/snapshots/0000020.safetensors --out first.onnx");
    let drawn = |name| draw(&lab.read(name), &[("z", noise(2, 100))]);
    assert!(drawn("run/model.onnx").equal(&drawn("first.onnx")));
}

#[test]
fn a_stylegan_follows_its_classes() {
    let lab = halves();
    lab.succeed(&fit("stylegan2-ada", "--out run --size 16 --batch 4 --steps 200 --ppi 300"));
    let model = lab.read("run/model.onnx");
    let classes = vec![Finger::RightIndex, Finger::LeftIndex];
    let generator = Generator::Latent { z: 128, side: 16, classes, truncation: true, ppi: Some(300) };
    assert_eq!(read_card(&model).unwrap().generator, generator);

    let c = Tensor::eye(2, tch::kind::FLOAT_CPU).repeat([4, 1]);
    let leanings =
        leanings(&draw(&model, &[("z", noise(8, 128)), ("c", c), ("psi", Tensor::from_slice(&[1.0_f32]))]));
    assert!(leanings.chunks(2).all(|pair| pair[0] < -0.3 && pair[1] > 0.3), "{leanings:?}");
}

#[test]
fn a_run_that_is_stopped_and_taken_further_ends_like_an_unbroken_one() {
    let lab = halves();
    for (preset, options) in [
        ("eadc-gan", "--width 4 --average-kimg 0.1"),
        ("stylegan2-ada", "--ada-target 0"),
        ("stylegan3-t", "--conditional false --modality fingerprint"),
        ("stylegan3-r", "--r1 0"),
    ] {
        let run = |folder: &str, steps: u32| {
            lab.succeed(&fit(
                preset,
                &format!("--out {folder} --steps {steps} --size 16 --batch 3 {options}"),
            ));
            lab.read(&format!("{folder}/model.onnx"))
        };
        let early = run(preset, 7);
        lab.succeed(&format!("export {preset}/snapshots/0000007.safetensors --out early.onnx --force"));
        assert!(lab.read("early.onnx") == early, "{preset}");
        assert!(run(preset, 18) == run(&format!("{preset}-unbroken"), 18), "{preset}");
    }
    let shorter = fit("stylegan3-r", "--out stylegan3-r --steps 9 --size 16 --batch 3 --r1 0");
    assert!(lab.refuse(&shorter).contains("started with --steps 18"));
}

#[test]
fn a_run_starts_from_official_weights() {
    let lab = halves();
    let labels: Vec<_> = (0..8).map(|number| (format!("{number}.png"), number)).collect();
    lab.write(
        "data/dataset.json",
        &serde_json::json!({"labels": labels, "classes": Finger::ALL}).to_string(),
    );
    lab.write_bytes("g", &fixture("stylegan2"));
    lab.write_bytes("d", &fixture("discriminator"));
    let run =
        |preset, rest| fit(preset, &format!("--out run --batch 2 --start-from g --critic-from d {rest}"));
    assert!(lab.refuse(&run("stylegan2-ada", "--size 32")).contains("it is for 64x64"));
    assert!(lab.refuse(&run("stylegan3-t", "--size 64")).contains("a generator for stylegan2-ada"));

    lab.succeed("import g --out imported.onnx");
    let inputs = [
        ("z", noise(8, 32)),
        ("c", Tensor::eye(8, tch::kind::FLOAT_CPU)),
        ("psi", Tensor::from_slice(&[0.9_f32])),
    ];
    let drawn = |name| draw(&lab.read(name), &inputs);
    lab.succeed(&run("stylegan2-ada", "--size 64 --steps 0"));
    assert!(drawn("run/model.onnx").equal(&drawn("imported.onnx")));
    lab.succeed(&run("stylegan2-ada", "--size 64 --steps 4"));
    assert!(!drawn("run/model.onnx").equal(&drawn("imported.onnx")));
    assert!(read_card(&lab.read("run/model.onnx")).unwrap().command.contains("--start-from GENERATOR"));
}

#[test]
fn foreign_flags_and_unusable_images_are_named() {
    let lab = halves();
    for (preset, flag) in
        [("eadc-gan", "--blocks 2"), ("guided-print", "--size 64"), ("stylegan3-t", "--critic-norm batch")]
    {
        let log = lab.refuse(&fit(preset, &format!("--out run {flag}")));
        assert!(
            log.contains(&format!("{flag} does not apply to {preset}")) && !lab.path("run").exists(),
            "{log}"
        );
    }
    std::fs::copy(lab.path("data/0.png"), lab.path("data/stray.png")).unwrap();
    let log = lab.succeed(&fit("stylegan2-ada", "--out run --size 16 --steps 1 --batch 1"));
    assert!(
        log.contains("left out stray.png: it has no finger label") && log.contains("holding 8 of 9"),
        "{log}"
    );

    (0..11_000).for_each(|number| lab.write(&format!("data/empty{number}.png"), ""));
    assert!(lab.refuse(&fit("stylegan2-ada", "--out large --size 512")).contains("--max-images 10922"));
}
