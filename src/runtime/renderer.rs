//! Running a guided model: captures in, 8-bit pictures out.

use image::{DynamicImage, GrayImage, RgbImage};

use super::{Input, Model, Runtime, RuntimeError, Session};
use crate::capture::Capture;
use crate::guide::{CELL, FINE_CHANNELS, NOISE_CHANNELS, coarse_channels, tone_channels};
use crate::imaging::simd;
use crate::types::Modality;

/// The side of the blank guide that a new session is tried on: a few ridges, and well under a millisecond.
const TRIAL_SIDE: usize = 32;

/// A guided model's session, with input buffers that are kept from one batch to the next.
#[derive(Debug)]
pub struct Renderer {
    session: Session,
    modality: Modality,
    batch: usize,
    fine: Vec<f32>,
    coarse: Vec<f32>,
    noise: Vec<f32>,
}

impl Renderer {
    /// Opens the model, and tries it once, so that a graph that does not fit is refused here.
    ///
    /// Every run is padded to `batch` pictures. On a GPU, another shape would be slow to set up, and could
    /// pick another algorithm, so that a picture's bytes would depend on its company.
    pub fn new(runtime: &Runtime, model: &Model, batch: usize) -> Result<Renderer, RuntimeError> {
        let (session, modality) = (runtime.session(&model.onnx)?, model.card.modality);
        let mut renderer = Renderer { session, modality, batch, fine: vec![], coarse: vec![], noise: vec![] };
        renderer.run(TRIAL_SIDE, 0)?;
        Ok(renderer)
    }

    /// The pictures of at most one batch of captures, whose guides are all `side` pixels wide and high.
    pub fn render(&mut self, side: usize, captures: &[Capture]) -> Result<Vec<DynamicImage>, RuntimeError> {
        assert!(captures.len() <= self.batch, "more captures than a batch holds");
        [&mut self.fine, &mut self.coarse, &mut self.noise].into_iter().for_each(Vec::clear);
        for Capture { guide, noise, .. } in captures {
            guide.fine().iter().for_each(|plane| self.fine.extend_from_slice(plane.values()));
            guide.coarse().for_each(|plane| self.coarse.extend_from_slice(plane.values()));
            self.noise.extend_from_slice(noise);
        }
        self.run(side, captures.len())
    }

    /// Runs the graph on the buffers, and converts the first `wanted` pictures.
    fn run(&mut self, side: usize, wanted: usize) -> Result<Vec<DynamicImage>, RuntimeError> {
        let (batch, cells) = (self.batch, side / CELL);
        let fine = [batch, FINE_CHANNELS, side, side];
        let coarse = [batch, coarse_channels(self.modality), cells, cells];
        let noise = [batch, NOISE_CHANNELS, cells, cells];
        let inputs = [
            padded("fine", &fine, &mut self.fine),
            padded("coarse", &coarse, &mut self.coarse),
            padded("noise", &noise, &mut self.noise),
        ];
        let expected = [batch, tone_channels(self.modality), side, side];
        self.session.run_with(&inputs, |shape, values| {
            if shape != expected {
                return Err(RuntimeError::Shape { expected, found: shape.to_vec() });
            }
            let pictures = values.chunks_exact(values.len() / batch).take(wanted);
            Ok(pictures.map(|planes| picture(planes, side as u32, self.modality)).collect())
        })?
    }
}

fn padded<'a>(name: &'a str, shape: &'a [usize], values: &'a mut Vec<f32>) -> Input<'a> {
    values.resize(shape.iter().product(), 0.0);
    Input { name, shape, values }
}

fn picture(planes: &[f32], side: u32, modality: Modality) -> DynamicImage {
    let levels = levels(planes);
    let picture = match modality {
        Modality::Fingerprint => GrayImage::from_raw(side, side, levels).map(DynamicImage::from),
        Modality::Fingerphoto => RgbImage::from_raw(side, side, interleave(&levels)).map(DynamicImage::from),
    };
    picture.expect("the output's shape was checked")
}

simd! {
    /// Maps -1..1 to the nearest of 0..=255.
    fn levels(values: &[f32]) -> Vec<u8> {
        // Adding 2^23 leaves the rounded integer in a float's low bits. Unlike `as u8`, it vectorises.
        const ROUNDER: f32 = (1 << 23) as f32;
        let mut levels = vec![0; values.len()];
        for (level, value) in levels.iter_mut().zip(values) {
            *level = ((value * 127.5 + 127.5).clamp(0.0, 255.0) + ROUNDER).to_bits() as u8;
        }
        levels
    }
}

simd! {
    /// Three planes, one after another, as RGB pixels.
    fn interleave(planes: &[u8]) -> Vec<u8> {
        let (red, rest) = planes.split_at(planes.len() / 3);
        let (green, blue) = rest.split_at(red.len());
        let mut pixels = vec![[0; 3]; red.len()];
        for (((pixel, &red), &green), &blue) in pixels.iter_mut().zip(red).zip(green).zip(blue) {
            *pixel = [red, green, blue];
        }
        pixels.into_flattened()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Random;

    #[test]
    fn levels_are_rounded_and_clipped() {
        let mut random = Random::new("levels", &[]);
        let values: Vec<f32> =
            (0..5_000).map(|_| random.between(-1.5, 1.5)).chain([-1.0, 1.0, 1e30]).collect();
        let expected: Vec<u8> =
            values.iter().map(|value| (value * 127.5 + 127.5).round_ties_even() as u8).collect();
        assert_eq!(levels(&values), expected);
    }

    #[test]
    fn planes_become_pixels() {
        assert_eq!(interleave(&[1, 2, 10, 20, 100, 200]), [1, 10, 100, 2, 20, 200]);
    }
}
