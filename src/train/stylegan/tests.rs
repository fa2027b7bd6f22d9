//! The networks against what the official code computes, and their penalties against finite differences.

use std::path::PathBuf;

use tch::{Kind, Tensor};

use super::augment::Augmentation;
use super::discriminator::{Discriminator, r1};
use super::game::path_lengths;
use super::official::read_discriminator;
use super::{Channels, StyleGan, read_generator};
use crate::imaging::Random;
use crate::onnx::fuse::Fused;
use crate::onnx::{ModelFile, Storage};
use crate::runtime::{Device, Runtime};
use crate::train::export::run;
use crate::train::latent::testing::{assert_gradient, assert_weight_gradient, noise, relative_error, shaken};
use crate::train::latent::{Latent, Signature};
use crate::train::network::{Named, Network, Recorder, Torch};
use crate::train::tensor_file::TensorFile;
use crate::types::{Finger, Modality};

/// Ten times tighter than agreement needs to be.
const TOLERANCE: f64 = 1e-4;

fn fixture(name: &str) -> PathBuf {
    format!("{}/tests/fixtures/stylegan/{name}.safetensors", env!("CARGO_MANIFEST_DIR")).into()
}

fn expected(name: &str) -> Named {
    TensorFile::parse(&std::fs::read(fixture(&format!("{name}.expected"))).unwrap()).unwrap().tensors
}

#[test]
fn generators_draw_what_the_official_ones_do() {
    for name in ["stylegan2", "stylegan3-t", "stylegan3-r"] {
        let (generator, weights) =
            read_generator(&fixture(name), |count| Ok(Finger::ALL[..count].into())).unwrap();
        let (ops, expected) = (Torch::new(weights), expected(name));
        let styles = generator.map(&ops, &expected["z"], Some(&expected["c"]));
        assert!(relative_error(&styles, &expected["w"]) < TOLERANCE, "{name}");
        for (image, psi, count) in [("image", 1.0_f32, 3), ("image_psi_0.7", 0.7, 1)] {
            let first = |part: &str| expected[part].narrow(0, 0, count);
            let drawn = generator.generate(&ops, &[first("z"), first("c"), Tensor::from_slice(&[psi])]);
            assert!(relative_error(&drawn, &first(image)) < TOLERANCE, "{name} {image}");
        }
    }
}

#[test]
fn the_larger_layers_of_an_export_are_fused_and_draw_what_the_network_does() {
    for (clamp, storage, tolerance) in [(None, Storage::Full, TOLERANCE), (Some(2.0), Storage::Half, 3e-3)] {
        let signature =
            Signature { z: 5, classes: vec![], truncation: true, modality: Modality::Fingerphoto, side: 64 };
        let channels = Channels { base: 1024, most: 32 };
        let generator = StyleGan { signature, w: 7, mapping_layers: 1, channels, clamp, alias_free: None };
        let weights = shaken(generator.learns());
        let weights = weights.split("", &weights.flat.to_kind(Kind::Float));
        let model = Recorder::record(&generator, &weights, storage).into_plain_model();
        let fused = Fused::of(&ModelFile::parse(&*model).unwrap(), fearless_simd::Level::new()).unwrap();
        assert_eq!(fused.styled.len(), 4);

        let mut session = Runtime::load(Device::Cpu).unwrap().fused_session(&fused.into()).unwrap();
        let probe = generator.probe(&mut Random::new("test", &[]));
        let drawn = Tensor::from_slice(&run(&mut session, &generator.inputs(), &probe).unwrap()[0].values);
        let error = relative_error(&drawn, &generator.draw(&Torch::new(weights), &probe).reshape(-1));
        assert!(error < tolerance, "{storage:?}: {error}");
    }
}

#[test]
fn the_discriminator_and_r1_are_the_official_ones() {
    let (discriminator, weights) = read_discriminator(&fixture("discriminator")).unwrap();
    let (ops, expected) = (Torch::new(weights), expected("discriminator"));
    let score = |pictures: &Tensor| discriminator.score(&ops, pictures, Some(&expected["c"]));
    assert!(relative_error(&score(&expected["image"]), &expected["logits"].view(-1)) < TOLERANCE);
    assert!(relative_error(&r1(&expected["image"], score), &expected["r1"]) < TOLERANCE);
}

#[test]
fn r1_through_augmentation_agrees_with_finite_differences() {
    let channels = Channels { base: 64, most: 6 };
    let discriminator = Discriminator { side: 16, colours: 3, classes: 2, channels, clamp: None, group: 2 };
    let (weights, classes) = (shaken(discriminator.parameters()), noise(2, &[4, 2]));
    let pictures = noise(1, &[4, 3, 16, 16]).set_requires_grad(true);
    let score = |ops: &Torch, pictures: &Tensor| {
        let seen = Augmentation { chance: 1.0, mirrors: true }.apply(pictures, &mut Random::new("test", &[]));
        discriminator.score(ops, &seen, Some(&classes))
    };

    let ops = Torch::new(weights.split("", &weights.flat)).computing_in(Kind::Double);
    let slope =
        Tensor::run_backward(&[score(&ops, &pictures).sum(None)], &[&pictures], false, false).remove(0);
    assert_gradient(|pictures| score(&ops, pictures).sum(None), &pictures, &slope);
    assert_weight_gradient(&weights, |ops| r1(&pictures, |pictures| score(ops, pictures)).mean(None));
}

#[test]
fn path_lengths_agree_with_finite_differences() {
    let signature =
        Signature { z: 5, classes: vec![], truncation: true, modality: Modality::Fingerphoto, side: 16 };
    let channels = Channels { base: 64, most: 6 };
    let generator = StyleGan { signature, w: 7, mapping_layers: 1, channels, clamp: None, alias_free: None };
    // The fixed noise is a buffer: it changes the pictures, and has no gradient.
    let (buffers, learnt) =
        generator.learns().into_iter().partition(|part| part.name.ends_with("noise_const"));
    let buffers = shaken(buffers);
    assert_weight_gradient(&shaken(learnt), |ops| {
        let mut weights = buffers.split("", &buffers.flat);
        weights.extend(ops.weights.iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone())));
        let ops = Torch::new(weights).computing_in(Kind::Double);
        let style = generator.map(&ops, &noise(1, &[2, 5]), None);
        let styles: Vec<Tensor> = (0..generator.depth()).map(|_| style.copy()).collect();
        path_lengths(&generator, &ops, &styles, |pictures| noise(2, &pictures.size())).mean(None)
    });
}
