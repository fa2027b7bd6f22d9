//! The part of a print that has coherent ridge flow, less a border. Lengths are in pixels at 500 ppi.

use image::GrayImage;

use crate::imaging::Plane;

/// The blurs between which ridges lie.
const RIDGE_BAND: [f32; 2] = [1.0, 5.0];
/// The blur over which flow is judged, and the share of gradient energy that has to lie one way.
const FLOW_BLUR: f32 = 6.0;
const LEAST_COHERENCE: f32 = 0.35;
/// The blur over which contrast is judged, and the least amplitude: 5 grey levels.
const CONTRAST_BLUR: f32 = 4.0;
const LEAST_CONTRAST: f32 = 5.0 / 255.0;
/// Gaps of this radius, as at a core, are filled, and this much is taken off the outline.
const BORDER: usize = 20;

/// A flag for each pixel.
pub struct InnerArea {
    width: usize,
    inside: Vec<bool>,
}

impl InnerArea {
    pub fn of(grey: &GrayImage) -> InnerArea {
        let print = Plane::from_channel(grey, 0);
        let ridges = print.blur(RIDGE_BAND[0]).zip(&print.blur(RIDGE_BAND[1]), |fine, coarse| fine - coarse);
        let (along_x, along_y) = ridges.gradients();
        let moment = |term: fn(f32, f32) -> f32| along_x.zip(&along_y, term).blur(FLOW_BLUR);
        let flow =
            moment(|x, y| x * x - y * y).zip(&moment(|x, y| 2.0 * x * y), |a, b| (a * a + b * b).sqrt());
        let coherence = flow.zip(&moment(|x, y| x * x + y * y), |flow, energy| flow / energy);
        let power = ridges.map(|ridge| ridge * ridge).blur(CONTRAST_BLUR);
        let is_ridged = |(&coherence, &power): (&f32, &f32)| {
            coherence > LEAST_COHERENCE && power > LEAST_CONTRAST.powi(2)
        };
        let inside = coherence.values().iter().zip(power.values()).map(is_ridged).collect();
        let closed = InnerArea { width: print.width(), inside }.spread(true).spread(false);
        closed.spread(false).off_the_frame()
    }

    pub fn holds(&self, x: usize, y: usize) -> bool {
        x < self.width && self.inside.get(y * self.width + x) == Some(&true)
    }

    pub fn pixels(&self) -> usize {
        self.inside.iter().filter(|&&inside| inside).count()
    }

    /// Gives `value` to every pixel within [`BORDER`] of one that has it, a run of pixels at a time.
    fn spread(&self, value: bool) -> InnerArea {
        let (mut inside, width) = (self.inside.clone(), self.width);
        for (y, row) in self.inside.chunks(width).enumerate() {
            let mut end = 0;
            for run in row.chunk_by(|a, b| a == b) {
                let start = end;
                end += run.len();
                let near =
                    inside.chunks_mut(width).enumerate().take(y + BORDER + 1).skip(y.saturating_sub(BORDER));
                for (other, target) in near.filter(|_| run[0] == value) {
                    let reach = ((BORDER.pow(2) - other.abs_diff(y).pow(2)) as f32).sqrt().round() as usize;
                    target[start.saturating_sub(reach)..(end + reach).min(width)].fill(value);
                }
            }
        }
        InnerArea { width, inside }
    }

    fn off_the_frame(mut self) -> InnerArea {
        let (width, height) = (self.width, self.inside.len() / self.width);
        let within = |at: usize, length: usize| at >= BORDER && at + BORDER < length;
        for (y, row) in self.inside.chunks_mut(width).enumerate() {
            row.iter_mut()
                .enumerate()
                .for_each(|(x, inside)| *inside &= within(x, width) && within(y, height));
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_of_ridges_loses_its_border_and_keeps_its_small_hole() {
        let disc = GrayImage::from_fn(300, 300, |x, y| {
            let radius = (x as f32 - 150.0).hypot(y as f32 - 150.0);
            let wave = 160.0 + 40.0 * (x as f32 * 0.65).sin();
            [if (15.0..110.0).contains(&radius) { wave as u8 } else { 160 }].into()
        });
        let area = InnerArea::of(&disc);
        let radius = (area.pixels() as f32 / std::f32::consts::PI).sqrt();
        assert!(area.holds(150, 150) && (90.0..100.0).contains(&radius), "{radius}");
        assert_eq!(InnerArea::of(&GrayImage::new(30, 50)).pixels(), 0);
    }
}
