//! What a seed promises of the shipped models' int8 forms.

mod common;

use std::fs;
use std::path::Path;

use common::{read_folder, ridgesmith, succeed};

/// The raw pictures that a command makes.
fn pictures(folder: &Path, options: &str, out: &str) -> Vec<Vec<u8>> {
    let arguments = format!("generate {options} --seed 410 --count 4 --models models --out {out}");
    succeed(ridgesmith(&arguments).current_dir(folder));
    let files = read_folder(&folder.join(out).join("raw")).into_values();
    files.map(|file| image::load_from_memory(&file).unwrap().into_bytes()).collect()
}

#[test]
fn shipped_models_run_in_int8_within_38_db_of_their_graphs() {
    for (model, options) in [
        ("guided-print", "fingerprints"),
        ("guided-print", "fingerprints --size 512 --quality low"),
        ("guided-photo", "fingerphotos"),
        ("eadc-gan", "fingerprints"),
    ] {
        // Under another key, the int8 form is not found.
        let mut file = fs::read(format!("{}/models/{model}.onnx", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let key = file.windows(15).position(|bytes| bytes == b"ridgesmith.int8").unwrap();
        file[key] = b'_';
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("models")).unwrap();
        fs::write(folder.path().join("models/exact.onnx"), file).unwrap();

        let [fast, exact] =
            [model, "exact"].map(|name| pictures(folder.path(), &format!("{options} --model {name}"), name));
        assert_eq!([fast.len(), exact.len()], [4; 2]);
        for (fast, exact) in fast.iter().zip(exact) {
            let squares: f64 = fast.iter().zip(&exact).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
            let psnr = 10.0 * (255.0 * 255.0 * exact.len() as f64 / squares).log10();
            assert!(psnr.is_finite() && psnr >= 38.0, "{model}, {options}: {psnr} dB");
        }
    }
}
