//! Finding out whether an exported graph may run in int8.

use strum::VariantArray;
use tch::Tensor;

use super::TrainError;
use super::export::{Blueprint, run};
use super::network::{Network, Port};
use crate::capture::{self, Capture, Shot};
use crate::identity::Fingertip;
use crate::imaging::Plane;
use crate::onnx::int8::{Survey, with_form};
use crate::runtime::{Device, Runtime, latent_vector};
use crate::types::{Finger, Modality, PrintSize, Quality, SkinTone};

/// The PSNR against full precision that every trial picture must reach, in dB. A seed promises 38, also
/// for the pictures that no trial met.
const LEAST_PSNR: f64 = 39.0;
/// The pixels of a DCGAN's pictures that are surveyed. With fewer, more of those that it draws later run
/// out of headroom, and are drawn again.
const SURVEYED_PIXELS: usize = 1 << 26;
const SURVEYED: std::ops::RangeInclusive<usize> = 30..=4096;
/// The most pictures that check the result.
const CHECKED: usize = 256;
/// A DCGAN's, with the faster one first: with more slack, fewer pictures are drawn again.
const SLACKS: [f32; 2] = [1.3, 1.0];
const OWN_EXPORT: &str = "an export is a whole model";

/// The model with its int8 form, or as it was if that form would draw other pictures.
pub fn calibrated(model: Vec<u8>, blueprint: &Blueprint) -> Result<Vec<u8>, TrainError> {
    match blueprint {
        Blueprint::Guided(renderer) => {
            calibrate(model, &renderer.inputs(), *SURVEYED.start(), &[1.0], |number| {
                guide(renderer.modality, number)
            })
        }
        Blueprint::Dcgan(generator) => {
            let signature = &generator.signature;
            let trials = (SURVEYED_PIXELS / signature.side.pow(2)).clamp(*SURVEYED.start(), *SURVEYED.end());
            let noise = |number| {
                vec![
                    Tensor::from_slice(&latent_vector((number as u32).into(), None, signature.z))
                        .unsqueeze(0),
                ]
            };
            calibrate(model, &generator.inputs(), trials, &SLACKS, noise)
        }
        // Each style scales the channels anew, so no fixed range would suit them.
        Blueprint::StyleGan(_) => Ok(model),
    }
}

fn calibrate(
    model: Vec<u8>,
    ports: &[Port],
    trials: usize,
    slacks: &[f32],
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

    let (mut exact, mut checks, mut worst) = (runtime.session(&model)?, Vec::new(), 0.0);
    for inputs in (trials..trials + trials.min(CHECKED)).map(&inputs) {
        checks.push((run(&mut exact, ports, &inputs)?, inputs));
    }
    for &slack in slacks {
        let form = survey.quantised(slack);
        let mut fast = runtime.session(&form)?;
        worst = f64::INFINITY;
        for (exact, inputs) in &checks {
            let fast = run(&mut fast, ports, inputs)?;
            // A picture without headroom will be drawn again in full precision.
            if fast.get(1).is_none_or(|headroom| headroom.values != [0.0]) {
                worst = worst.min(psnr(&exact[0].values, &fast[0].values));
            }
        }
        if worst >= LEAST_PSNR {
            tracing::info!(
                "a CPU will run it in int8, whose worst trial picture has a PSNR of {worst:.1} dB"
            );
            return Ok(with_form(&model, &form).expect(OWN_EXPORT));
        }
    }
    tracing::info!("it will run in full precision: int8 reached {worst:.1} dB, and needs {LEAST_PSNR}");
    Ok(model)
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
