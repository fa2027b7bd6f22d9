//! Finding out whether an exported graph may run in int8.

use strum::VariantArray;
use tch::Tensor;

use super::TrainError;
use super::export::{Blueprint, run};
use super::network::{Network, Port};
use crate::capture::{self, Capture, Shot};
use crate::identity::Fingertip;
use crate::imaging::{Plane, Random};
use crate::onnx::int8::{Survey, with_form};
use crate::runtime::{Device, Runtime};
use crate::types::{Finger, Modality, PrintSize, Quality, SkinTone};

/// The PSNR against full precision that every trial picture must reach, in dB. A seed promises 38, also
/// for the pictures that no trial met.
const LEAST_PSNR: f64 = 39.0;
/// The pixels of the pictures that are surveyed. As many again check the result.
const TRIAL_PIXELS: usize = 1 << 22;
const TRIALS: std::ops::RangeInclusive<usize> = 15..=256;
const OWN_EXPORT: &str = "an export is a whole model";

/// The model with its int8 form, or as it was if that form would draw other pictures.
pub fn calibrated(model: Vec<u8>, blueprint: &Blueprint) -> Result<Vec<u8>, TrainError> {
    match blueprint {
        Blueprint::Guided(renderer) => {
            calibrate(model, &renderer.inputs(), *TRIALS.start(), |number| guide(renderer.modality, number))
        }
        Blueprint::Dcgan(generator) => {
            let signature = &generator.signature;
            let trials = (TRIAL_PIXELS / signature.side.pow(2)).clamp(*TRIALS.start(), *TRIALS.end());
            let noise = |number| vec![signature.noise(1, &mut Random::new("int8 trial", &[number as u64]))];
            calibrate(model, &generator.inputs(), trials, noise)
        }
        // Each style scales the channels anew, so no fixed range would suit them.
        Blueprint::StyleGan(_) => Ok(model),
    }
}

fn calibrate(
    model: Vec<u8>,
    ports: &[Port],
    trials: usize,
    inputs: impl Fn(usize) -> Vec<Tensor>,
) -> Result<Vec<u8>, TrainError> {
    let mut survey = Survey::new(&model).expect(OWN_EXPORT);
    if survey.is_empty() {
        return Ok(model);
    }
    let runtime = Runtime::load(Device::Cpu)?;
    let mut gauge = runtime.session(&survey.gauge())?;
    for number in 0..trials {
        let outputs = run(&mut gauge, ports, &inputs(number))?;
        survey.note(outputs.iter().map(|output| (&*output.shape, &*output.values)));
    }

    let form = survey.quantised();
    let (mut exact, mut fast, mut worst) = (runtime.session(&model)?, runtime.session(&form)?, f64::INFINITY);
    for inputs in (trials..2 * trials).map(&inputs) {
        let (exact, fast) = (run(&mut exact, ports, &inputs)?, run(&mut fast, ports, &inputs)?);
        worst = worst.min(psnr(&exact[0].values, &fast[0].values));
    }
    if worst < LEAST_PSNR {
        tracing::info!("it will run in full precision: int8 reached {worst:.1} dB, and needs {LEAST_PSNR}");
        return Ok(model);
    }
    tracing::info!("a CPU will run it in int8, whose worst trial picture has a PSNR of {worst:.1} dB");
    Ok(with_form(&model, &form).expect(OWN_EXPORT))
}

/// A renderer's inputs for a capture. The numbers go through every finger, quality and skin tone.
fn guide(modality: Modality, number: usize) -> Vec<Tensor> {
    let fingertip = Fingertip::grow((number as u32).into(), Finger::ALL[number % Finger::ALL.len()], None);
    let shot = Shot { quality: Quality::VARIANTS[number % Quality::VARIANTS.len()], ..Shot::default() };
    let Capture { guide, noise, .. } = match modality {
        Modality::Fingerprint => capture::print(&fingertip, &shot, PrintSize::Full),
        Modality::Fingerphoto => {
            let skin_tone = SkinTone::all().into_iter().cycle().nth(number * 7);
            capture::photo(&fingertip, &Shot { skin_tone, ..shot })
        }
    };
    let shaped = |values: &[f32], like: &Plane| {
        Tensor::from_slice(values).view([1, -1, like.height() as i64, like.width() as i64])
    };
    let stacked = |planes: Vec<&Plane>| {
        Tensor::cat(&Vec::from_iter(planes.iter().map(|plane| shaped(plane.values(), plane))), 1)
    };
    vec![stacked(guide.fine().into()), stacked(guide.coarse().collect()), shaped(&noise, &guide.contrast)]
}

/// For values from -1 to 1.
fn psnr(exact: &[f32], other: &[f32]) -> f64 {
    let squares = exact.iter().zip(other).map(|(exact, other)| f64::from(exact - other).powi(2));
    10.0 * (4.0 * exact.len() as f64 / squares.sum::<f64>()).log10()
}
