//! Official StyleGAN weights become models that draw what the official code does.

use std::collections::HashMap;

use ridgesmith::onnx::{Generator, read_card};
use ridgesmith::types::Finger;
use safetensors::SafeTensors;
use tch::Tensor;

use crate::support::{Lab, draw, fixture};

#[test]
fn imported_generators_agree_with_the_official_ones_at_any_batch_size() {
    let lab = Lab::with([]);
    for name in ["stylegan2", "stylegan3-t", "stylegan3-r"] {
        lab.write_bytes("weights", &fixture(name));
        lab.write_bytes("expected", &fixture(&format!("{name}.expected")));
        let expected: HashMap<_, _> =
            Tensor::read_safetensors(lab.path("expected")).unwrap().into_iter().collect();
        lab.succeed(&format!("import weights --out {name}.onnx"));
        let model = lab.read(&format!("{name}.onnx"));
        for (image, psi, rows) in [("image", 1.0_f32, &[0_i64, 1, 2, 1][..]), ("image_psi_0.7", 0.7, &[2])] {
            let part = |name: &str| expected[name].index_select(0, &Tensor::from_slice(rows));
            let drawn =
                draw(&model, &[("z", part("z")), ("c", part("c")), ("psi", Tensor::from_slice(&[psi]))]);
            let error = ((drawn - part(image)).norm() / part(image).norm()).double_value(&[]);
            assert!(error < 1e-4, "{name} {image}: {error}");
        }
    }
}

#[test]
fn classes_are_named_by_a_flag() {
    let lab = Lab::with([]);
    lab.write_bytes("weights", &fixture("stylegan2"));
    let classes: Vec<Finger> = Finger::ALL[2..].iter().rev().copied().collect();
    let names: Vec<String> = classes.iter().map(Finger::to_string).collect();
    lab.succeed(&format!("import weights --out model.onnx --half --classes {}", names.join(",")));
    let generator = Generator::Latent { z: 32, side: 64, classes, truncation: true, ppi: None };
    assert_eq!(read_card(&lab.read("model.onnx")).unwrap().generator, generator);

    let refuse = |classes| lab.refuse(&format!("import weights --out other.onnx --classes {classes}"));
    assert!(refuse("left_ring").contains("it has 8 classes, and --classes names 1"));
    assert!(refuse("left_ring,left_ring").contains("twice"));
}

/// A fixture with one piece of text replaced in its settings, and the tensor `name` replaced by `other`'s.
fn altered(network: &str, [old, new]: [&str; 2], [name, other]: [&str; 2]) -> Vec<u8> {
    let bytes = fixture(network);
    let mut metadata = SafeTensors::read_metadata(&bytes).unwrap().1.metadata().clone().unwrap();
    metadata.insert("init_kwargs".into(), metadata["init_kwargs"].replacen(old, new, 1));
    let file = SafeTensors::deserialize(&bytes).unwrap();
    let kept = file.iter().filter(|&(kept, _)| kept != name);
    safetensors::serialize(kept.chain(file.tensor(other).ok().map(|view| (name, view))), Some(metadata))
        .unwrap()
}

#[test]
fn a_file_that_does_not_fit_is_refused_with_its_fault() {
    let setting = |old, new| altered("stylegan3-t", [old, new], ["", ""]);
    let tensor = |name, other| altered("stylegan3-t", ["", ""], [name, other]);
    let lab = Lab::with([]);
    for (bytes, complaint) in [
        (
            tensor("mapping.fc0.weight", "mapping.fc1.weight"),
            "mapping.fc0.weight has shape [32, 32], and its settings call for [32, 64]",
        ),
        (tensor("mapping.w_avg", ""), "lacks the tensor mapping.w_avg, of shape [32]"),
        (tensor("extra", "mapping.w_avg"), "extra, of shape [32], has no place"),
        (
            tensor("synthesis.L0_36_24.up_filter", "synthesis.L13_64_16.up_filter"),
            "L0_36_24.up_filter, of shape [12]",
        ),
        (setting("{", r#"{"margin_size": 4, "#), "margin_size = 4 is not supported"),
        (setting(r#""z_dim": 32"#, r#""z_dim": 99999999999"#), "its z_dim is 99999999999"),
        (setting(r#""img_resolution": 64"#, r#""img_resolution": 48"#), "not a power of two"),
        (fixture("discriminator"), "its architecture is \"stylegan2-discriminator\""),
        (fixture("stylegan2.expected"), "its metadata has no architecture"),
        (fixture("stylegan2")[..9000].to_vec(), "not a whole safetensors file"),
    ] {
        lab.write_bytes("weights", &bytes);
        let log = lab.refuse("import weights --out model.onnx");
        assert!(log.contains(complaint) && !lab.path("model.onnx").exists(), "{log}");
    }

    lab.write_bytes("weights", &setting("{", r#"{"synthesis_kwargs": {"margin_size": 10.0}, "#));
    lab.succeed("import weights --out model.onnx");
}
