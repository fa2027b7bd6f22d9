//! Writing PNG.

use image::DynamicImage;
use png::{ColorType, Compression, Encoder, PixelDimensions, Unit};

use super::{Failure, Metadata};

const METRES_PER_INCH: f64 = 0.0254;
/// The keyword that the PNG standard gives to free text.
const COMMENT: &str = "Comment";

/// Encodes an 8-bit grey or RGB image.
pub fn encode(image: &DynamicImage, metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::with_capacity(image.as_bytes().len() / 2);
    let mut encoder = Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(if image.color().has_color() { ColorType::Rgb } else { ColorType::Grayscale });
    // Thirty times as fast as the default, for a fifth more bytes.
    encoder.set_compression(Compression::Fast);
    encoder.set_pixel_dims(metadata.ppi.map(|ppi| {
        let per_metre = (f64::from(ppi.0) / METRES_PER_INCH).round() as u32;
        PixelDimensions { xppu: per_metre, yppu: per_metre, unit: Unit::Meter }
    }));
    match metadata.comment.clone() {
        // More tools show tEXt than iTXt, but only iTXt holds all of Unicode.
        Some(text) if text.is_ascii() => encoder.add_text_chunk(COMMENT.into(), text)?,
        Some(text) => encoder.add_itxt_chunk(COMMENT.into(), text)?,
        None => {}
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.as_bytes())?;
    writer.finish()?;
    Ok(bytes)
}
