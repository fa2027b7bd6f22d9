//! Cutting squares out of an image.

use image::metadata::Orientation;
use image::{DynamicImage, GenericImageView, imageops};

use crate::dataset::SkipReason;
use crate::dataset::boxes::Bounds;
use crate::imaging::resized;
use crate::types::word_enum;

/// The grey levels of the two outermost lines at the top and the left of every SOCOFing image.
const FRAME_LEVELS: [f32; 2] = [160.0, 105.0];
/// How far a line's mean may stray from that. The 44 larger images have JPEG noise.
const FRAME_TOLERANCE: f32 = 8.0;
/// The width of that frame's black band, at the right and the bottom.
const FRAME_BAND: u32 = 4;
/// A box with a shorter side, in pixels, is a stray click, or is given in shares of the image.
const SMALLEST_BOX: f32 = 4.0;
/// How far two aspect ratios may differ and still be those of one picture at two sizes.
const ASPECT_TOLERANCE: f32 = 0.02;

word_enum! {
    /// How a whole image is made square.
    pub enum Squaring {
        /// Keep the middle.
        Crop,
        /// Keep all, between bars.
        Pad,
        /// Keep all, out of proportion.
        Stretch,
    }
}

/// Colour files that hold only grey, as SOCOFing's do, become grey.
pub fn plain(image: DynamicImage) -> DynamicImage {
    match image.as_rgb8().is_some_and(|colour| colour.pixels().all(|pixel| pixel.0 == [pixel[0]; 3])) {
        true => image.into_luma8().into(),
        false => image,
    }
}

/// The image without SOCOFing's frame, if it has that.
fn unframed(image: DynamicImage) -> DynamicImage {
    let lines = FRAME_LEVELS.len() as u32;
    let (width, height) = image.dimensions();
    let [inner_width, inner_height] = [width, height].map(|side| side.saturating_sub(lines + FRAME_BAND));
    let has_line = |(line, level): (u32, f32)| {
        let row = (lines..lines + inner_width).map(|x| (x, line));
        let column = (lines..lines + inner_height).map(|y| (line, y));
        let sum: f32 = row.chain(column).map(|(x, y)| f32::from(image.get_pixel(x, y)[1])).sum();
        (sum / (inner_width + inner_height) as f32 - level).abs() <= FRAME_TOLERANCE
    };
    match inner_width.min(inner_height) > 0 && (0..).zip(FRAME_LEVELS).all(has_line) {
        true => image.crop_imm(lines, lines, inner_width, inner_height),
        false => image,
    }
}

/// A whole image as a square of that size.
pub fn whole(image: DynamicImage, squaring: Squaring, size: u32) -> DynamicImage {
    let image = unframed(image);
    let (width, height) = image.dimensions();
    match squaring {
        Squaring::Stretch => resized(&image, [size; 2]),
        Squaring::Pad => padded(&image, size),
        Squaring::Crop => {
            let side = width.min(height);
            resized(&image.crop_imm((width - side) / 2, (height - side) / 2, side, side), [size; 2])
        }
    }
}

/// The smallest square that holds the box, at that size. It is centred on the box, and then moved to lie
/// inside the image. Only an image that is too narrow for it gets bars.
pub fn around(image: &DynamicImage, bounds: Bounds, size: u32) -> Result<DynamicImage, SkipReason> {
    let extent = [image.width(), image.height()].map(|length| length as f32);
    let low = [0, 1].map(|axis| bounds.low[axis].floor().clamp(0.0, extent[axis]));
    let high = [0, 1].map(|axis| bounds.high[axis].ceil().clamp(0.0, extent[axis]));
    let [width, height] = [0, 1].map(|axis| high[axis] - low[axis]);
    if width.min(height) < SMALLEST_BOX {
        return Err(SkipReason::EmptyBox);
    }
    let side = width.max(height);
    let start =
        |axis: usize| ((low[axis] + high[axis] - side) / 2.0).min(extent[axis] - side).max(0.0) as u32;
    Ok(padded(&image.crop_imm(start(0), start(1), side as u32, side as u32), size))
}

/// Moves a box from the picture that it was drawn on to the upright image. Labelling tools may show a
/// smaller copy, and some ignore the EXIF `orientation`, which then shows as swapped sides.
pub fn placed(
    bounds: Bounds,
    [drawn_width, drawn_height]: [f32; 2],
    image: &DynamicImage,
    orientation: impl FnOnce() -> Orientation,
) -> Result<Bounds, SkipReason> {
    let (width, height) = (image.width() as f32, image.height() as f32);
    let alike = |aspect: f32| (aspect * height / width - 1.0).abs() <= ASPECT_TOLERANCE;
    let mismatch =
        || SkipReason::OtherSize([drawn_width as u32, drawn_height as u32], image.dimensions().into());
    let turn: fn(f32, f32) -> [f32; 2] = match alike(drawn_width / drawn_height) {
        true => |x, y| [x, y],
        false if !alike(drawn_height / drawn_width) => return Err(mismatch()),
        false => match orientation() {
            Orientation::Rotate90 => |x, y| [1.0 - y, x],
            Orientation::Rotate270 => |x, y| [y, 1.0 - x],
            Orientation::Rotate90FlipH => |x, y| [y, x],
            Orientation::Rotate270FlipH => |x, y| [1.0 - y, 1.0 - x],
            _ => return Err(mismatch()),
        },
    };
    let corner = |[x, y]: [f32; 2]| {
        let [across, down] = turn(x / drawn_width, y / drawn_height);
        [(across * width).round(), (down * height).round()]
    };
    Ok(Bounds::between(corner(bounds.low), corner(bounds.high)))
}

/// Resizes the longer side to `size`. Bars are white beside grey, like a print's paper, and else black.
fn padded(image: &DynamicImage, size: u32) -> DynamicImage {
    let scale = f64::from(size) / f64::from(image.width().max(image.height()));
    let [width, height] =
        [image.width(), image.height()].map(|side| (f64::from(side) * scale).round().max(1.0) as u32);
    let mut square = DynamicImage::new(size, size, image.color());
    if !image.color().has_color() {
        square.invert();
    }
    let (left, top) = ((size - width) / 2, (size - height) / 2);
    imageops::replace(&mut square, &resized(image, [width, height]), left.into(), top.into());
    square
}
