//! What a seed promises of the shipped models' int8 forms.

mod common;

use std::fs;

use common::{read_folder, ridgesmith, succeed};

/// The PSNR of each raw picture that a command makes, against the model's full-precision graph.
fn decibels(model: &str, options: &str) -> Vec<f64> {
    // Under another key, the int8 form is not found.
    let mut file = fs::read(format!("{}/models/{model}.onnx", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let key = file.windows(15).position(|bytes| bytes == b"ridgesmith.int8").unwrap();
    file[key] = b'_';
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("models")).unwrap();
    fs::write(folder.path().join("models/exact.onnx"), file).unwrap();

    let [fast, exact] = [model, "exact"].map(|name| {
        let arguments = format!("generate {options} --model {name} --models models --out {name}");
        succeed(ridgesmith(&arguments).current_dir(&folder));
        let files = read_folder(&folder.path().join(name).join("raw")).into_values();
        files.map(|file| image::load_from_memory(&file).unwrap().into_bytes())
    });
    let psnr = |(fast, exact): (Vec<u8>, Vec<u8>)| {
        let squares: f64 = fast.iter().zip(&exact).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
        10.0 * (255.0 * 255.0 * exact.len() as f64 / squares).log10()
    };
    fast.zip(exact).map(psnr).collect()
}

#[test]
fn renderers_run_in_int8_within_38_db() {
    for (model, options) in [
        ("guided-print", "fingerprints --seed 410"),
        ("guided-print", "fingerprints --seed 410 --size 512 --quality low"),
        ("guided-photo", "fingerphotos --seed 410"),
        // Among them is the strongest glint in 400.
        ("guided-photo", "fingerphotos --seed 900362 --moisture 1 --blur 0 --quality high"),
    ] {
        let all = decibels(model, &format!("{options} --count 3"));
        assert!(all.len() == 3 && all.iter().all(|psnr| (38.0..60.0).contains(psnr)), "{options}: {all:?}");
    }
}

#[test]
fn a_latent_picture_that_overflows_int8_is_drawn_in_full_precision() {
    // The survey has seen the first few thousand seeds.
    let all = decibels("eadc-gan", "fingerprints --seed 100000 --count 300");
    assert!(all.iter().all(|&psnr| psnr >= 38.0), "{all:?}");
    let exact = all.iter().filter(|psnr| psnr.is_infinite()).count();
    assert!((1..30).contains(&exact), "{exact} of 300");
}
