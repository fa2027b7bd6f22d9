//! A finger's mask from the pixels alone.
//!
//! The ridges give a place and a scale. Around them the photo becomes a small [`Scene`] of [`cues`]. Stiff
//! finger [`shapes`] are tried on it at every angle, [`trace`] bends the best few to the edges, and the
//! best outline is filled. Nothing here knows what colour skin is. Points have y downwards, as pixels do.

mod cues;
mod scene;
mod shapes;
mod trace;

use image::{DynamicImage, GrayImage};

use super::ridges::Ridges;
use crate::imaging::Point;
use scene::Scene;

/// The width of a close crop of one fingertip, which is assumed where no ridges give the scale.
pub const CLOSE_CROP_MM: f32 = 26.0;
/// No outline can be told in a photo with a shorter side, in pixels.
const SMALLEST_SIDE: u32 = 16;
/// Ridges this clear prove a finger, even one that fills the frame and shows no outline.
const PROVING_CLARITY: f32 = 0.3;
/// The score that an outline needs otherwise, as grass or a spoon's glint can imitate faint ridges.
const CLEAR_SCORE: f32 = 20.0;
/// The score that an outline needs in a close crop. It only rules out blank and evenly textured pictures,
/// since blur weakens every edge and a generator's soft finger still needs its mask.
const LEAST_SCORE_IN_CROP: f32 = 3.0;

/// A point of an outline, in millimetres, and the unit vector that leads out of the finger there.
#[derive(Debug, Clone, Copy)]
struct Station {
    place: Point,
    outwards: Point,
    /// How much the station counts, from 0 to 1.
    weight: f32,
}

/// A finger's outline, in pixels.
pub struct Outline {
    corners: Vec<Point>,
    score: f32,
}

impl Outline {
    /// The outline of the finger that has those ridges, unless they turn out to be something else.
    pub fn around(photo: &DynamicImage, ridges: Ridges) -> Option<Outline> {
        let found = Outline::find(photo, ridges.centre, ridges.pixels_per_mm);
        // The clearest ridges may be the crowded ones on a flank, which mislead as to place and scale.
        let frame_mm = photo.width().max(photo.height()) as f32 / ridges.pixels_per_mm;
        let framed = (frame_mm < 2.0 * CLOSE_CROP_MM).then(|| Outline::of_close_crop(photo)).flatten();
        let best = found.into_iter().chain(framed).max_by(|a, b| a.score.total_cmp(&b.score))?;
        (ridges.clarity >= PROVING_CLARITY || best.is_clear()).then_some(best)
    }

    /// The outline of a fingertip that about fills the frame, if there is one.
    pub fn of_close_crop(photo: &DynamicImage) -> Option<Outline> {
        let side = Some(photo.width().min(photo.height())).filter(|&side| side >= SMALLEST_SIDE)?;
        let centre = Point::new(photo.width() as f32, photo.height() as f32) * 0.5;
        Outline::find(photo, centre, side as f32 / CLOSE_CROP_MM)
            .filter(|found| found.score >= LEAST_SCORE_IN_CROP)
    }

    /// Whether it shows a finger without clear ridges to vouch for it.
    pub fn is_clear(&self) -> bool {
        self.score >= CLEAR_SCORE
    }

    /// 255 inside it and 0 elsewhere, for a photo of that size.
    pub fn mask(&self, (width, height): (u32, u32)) -> GrayImage {
        fill(&self.corners, width, height)
    }

    fn find(photo: &DynamicImage, pad: Point, pixels_per_mm: f32) -> Option<Outline> {
        let scene = Scene::around(photo, pad, pixels_per_mm);
        let outlines = shapes::best(&scene).into_iter().map(|shape| {
            let (places, score) = trace::trace(&scene, &shape.outline());
            (places, score - shape.oddness())
        });
        let (places, score) = outlines.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Outline { corners: places.iter().map(|&place| pad + place * pixels_per_mm).collect(), score })
    }
}

/// Sets the pixels whose centres lie inside a polygon.
fn fill(corners: &[Point], width: u32, height: u32) -> GrayImage {
    let mut mask = GrayImage::new(width, height);
    for (y, row) in mask.chunks_exact_mut(width as usize).enumerate() {
        let y = y as f32 + 0.5;
        let sides = corners.iter().zip(corners.iter().cycle().skip(1));
        let crossed = sides.filter(|(from, to)| (from.y < y) != (to.y < y));
        let crossings = crossed.map(|(from, to)| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y));
        let mut columns: Vec<usize> = crossings.map(|x| (x.round() as usize).min(row.len())).collect();
        columns.sort_unstable();
        columns.as_chunks().0.iter().for_each(|&[from, to]| row[from..to].fill(u8::MAX));
    }
    mask
}
