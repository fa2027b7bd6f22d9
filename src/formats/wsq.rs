//! WSQ, the FBI's wavelet compression for grey fingerprints.

use image::DynamicImage;
use wsq_codec::EncodeOptions;

use super::{Failure, Metadata};
use crate::types::Ppi;

/// Below this, the transform's last subbands are too small to quantise.
pub const LEAST_SIDE: u32 = 81;
/// Bits per pixel at 500 ppi: the FBI's rate, about 15 to 1.
const USUAL_BITRATE: f32 = 0.75;
/// Coarser images have their ridges in the finest subbands, which the usual rate throws away.
const GENTLE_BITRATE: f32 = 2.25;

/// Encodes an 8-bit grey image. The resolution goes into a NISTCOM comment, as NBIS writes it.
pub fn encode(image: &DynamicImage, metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    let is_fine = metadata.ppi.is_some_and(|ppi| ppi.0 >= Ppi::STANDARD.0);
    let mut options = EncodeOptions::default()
        .with_bitrate(if is_fine { USUAL_BITRATE } else { GENTLE_BITRATE })
        .with_ppi(metadata.ppi.map(|ppi| ppi.0));
    options.comments.extend(metadata.comment.clone().map(String::into_bytes));
    Ok(wsq_codec::encode(image.as_bytes(), image.width() as usize, image.height() as usize, &options)?)
}
