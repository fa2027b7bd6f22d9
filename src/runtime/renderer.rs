//! Running a guided model: captures in, 8-bit pictures out.

use image::DynamicImage;

use super::pixels::pictures;
use super::{Input, Model, Runtime, RuntimeError, Session};
use crate::capture::Capture;
use crate::guide::{CELL, FINE_CHANNELS, NOISE_CHANNELS, coarse_channels, tone_channels};
use crate::types::Modality;

/// The side of the blank guide that a new session is tried on: a few ridges, and well under a millisecond.
const TRIAL_SIDE: usize = 32;

/// A guided model's session.
#[derive(Debug)]
pub struct Renderer {
    session: Session,
    modality: Modality,
    batch: usize,
}

impl Renderer {
    /// Opens the model, and tries it once, so that a graph that does not fit is refused here.
    ///
    /// Every run is padded to `batch` pictures. On a GPU, another shape would be slow to set up, and could
    /// pick another algorithm, so that a picture's bytes would depend on its company.
    pub fn new(runtime: &Runtime, model: &Model, batch: usize) -> Result<Renderer, RuntimeError> {
        let (session, modality) = (runtime.open(&model.files)?, model.card.modality);
        let mut renderer = Renderer { session, modality, batch };
        renderer.render(TRIAL_SIDE, &[])?;
        Ok(renderer)
    }

    /// The pictures of at most one batch of captures, whose guides are all `side` pixels wide and high.
    pub fn render(&mut self, side: usize, captures: &[Capture]) -> Result<Vec<DynamicImage>, RuntimeError> {
        assert!(captures.len() <= self.batch, "more captures than a batch holds");
        let (batch, cells) = (self.batch, side / CELL);
        let shapes = [
            [batch, FINE_CHANNELS, side, side],
            [batch, coarse_channels(self.modality), cells, cells],
            [batch, NOISE_CHANNELS, cells, cells],
        ];
        let [mut fine, mut coarse, mut noises] =
            shapes.map(|shape| Vec::with_capacity(shape.iter().product()));
        for Capture { guide, noise, .. } in captures {
            guide.fine().iter().for_each(|plane| fine.extend_from_slice(plane.values()));
            guide.coarse().for_each(|plane| coarse.extend_from_slice(plane.values()));
            noises.extend_from_slice(noise);
        }
        let inputs = [
            padded("fine", &shapes[0], &mut fine),
            padded("coarse", &shapes[1], &mut coarse),
            padded("noise", &shapes[2], &mut noises),
        ];
        let expected = [batch, tone_channels(self.modality), side, side];
        self.session.run_with(&inputs, |shape, values| pictures(shape, values, expected, captures.len()))?
    }
}

fn padded<'a>(name: &'a str, shape: &'a [usize], values: &'a mut Vec<f32>) -> Input<'a> {
    values.resize(shape.iter().product(), 0.0);
    Input { name, shape, values }
}
