//! Running a guided model: captures in, 8-bit pictures out.

use image::DynamicImage;

use super::pixels::pictures;
use super::{Input, Model, Runtime, RuntimeError, Session};
use crate::capture::Capture;
use crate::guide::{CELL, FINE_CHANNELS, NOISE_CHANNELS, coarse_channels, tone_channels};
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
        let (session, modality) = (runtime.open(&model.files)?, model.card.modality);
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
        self.session.run_with(&inputs, |shape, values| pictures(shape, values, expected, wanted))?
    }
}

fn padded<'a>(name: &'a str, shape: &'a [usize], values: &'a mut Vec<f32>) -> Input<'a> {
    values.resize(shape.iter().product(), 0.0);
    Input { name, shape, values }
}
