//! The surroundings of a finger pad, at one small scale whatever the photo's.

use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{DynamicImage, RgbImage};

use super::cues::{self, Direction, PIXEL_MM};
use crate::imaging::{Plane, Point};

/// How far a scene reaches from the pad: a mask's whole length.
const REACH_MM: f32 = 40.0;
/// How far edges are spread for stiff shapes, which fit only roughly.
const SLACK_MM: f32 = 0.6;

/// Cues at places in millimetres from the middle of the pad. Outside the photo there are none.
pub struct Scene {
    /// The middle of the pad, in the scene's pixels.
    origin: Point,
    edges: Vec<Plane>,
    near_edges: Vec<Plane>,
    foreign: Plane,
}

impl Scene {
    /// The part of a photo around a pad, whose middle is given in the photo's pixels.
    pub fn around(photo: &DynamicImage, pad: Point, pixels_per_mm: f32) -> Scene {
        let (patch, origin) = shrink(photo, pad, pixels_per_mm);
        let channels = cues::channels(&patch);
        let edges = cues::edges(&channels);
        let near_edges = edges.iter().map(|plane| plane.blur(SLACK_MM / PIXEL_MM)).collect();
        Scene { origin, edges, near_edges, foreign: cues::foreign(&channels, origin) }
    }

    /// The strength of an edge that faces that way, from 0 to 1.
    pub fn edge(&self, place: Point, direction: Direction) -> Option<f32> {
        self.read(&self.edges[direction.index()], place)
    }

    /// The strength of such edges within a millimetre or so.
    pub fn near_edge(&self, place: Point, direction: Direction) -> Option<f32> {
        self.read(&self.near_edges[direction.index()], place)
    }

    /// How unlike the pad the colour is, from 0 to 1.
    pub fn foreign(&self, place: Point) -> Option<f32> {
        self.read(&self.foreign, place)
    }

    #[inline]
    fn read(&self, plane: &Plane, place: Point) -> Option<f32> {
        let pixel = self.origin + place * PIXEL_MM.recip();
        if pixel.x < 0.0 || pixel.y < 0.0 || pixel.x >= plane.width() as f32 {
            return None;
        }
        plane.values().get(pixel.y as usize * plane.width() + pixel.x as usize).copied()
    }
}

/// The photo around the pad at [`PIXEL_MM`], and where the pad lies in it.
fn shrink(photo: &DynamicImage, pad: Point, pixels_per_mm: f32) -> (RgbImage, Point) {
    let (reach, step) = (REACH_MM * pixels_per_mm, PIXEL_MM * pixels_per_mm);
    let span = |centre: f32, length: u32| {
        let (start, end) = ((centre - reach).max(0.0).floor(), (centre + reach).min(length as f32).floor());
        (start, end - start)
    };
    let ((left, width), (top, height)) = (span(pad.x, photo.width()), span(pad.y, photo.height()));
    let mut patch =
        DynamicImage::new((width / step).round() as u32, (height / step).round() as u32, photo.color());
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
    let options = options.crop(left.into(), top.into(), width.into(), height.into());
    Resizer::new().resize(photo, &mut patch, &options).expect("the crop lies inside the photo");
    (patch.into_rgb8(), (pad - Point::new(left, top)) * step.recip())
}
