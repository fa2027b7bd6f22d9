//! One training image with its guide, held in half precision, and the places to cut patches from it.

use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use image::DynamicImage;

use super::look::Look;
use crate::guide::{self, CELL, Extraction};
use crate::imaging::{Plane, resized};
use crate::types::{Modality, Ppi};

/// The side of a patch, in cells: 64 pixels, or about seven ridges.
pub const PATCH_CELLS: usize = 16;
/// The most pixels in an image at 500 ppi: 10 cm square, which holds a four-finger slap.
const MAX_PIXELS: u64 = 2048 * 2048;
/// A cell shows ridges, if only faint ones, above this share of its image's typical contrast.
const FAINT_SHARE: f32 = 0.25;
/// A patch with less than this share of ridges is background, and one with less background is ridges.
const STRAY_SHARE: f32 = 0.1;

/// Why an image cannot be trained on.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("{0}x{1} at 500 ppi is smaller than a patch of {side}x{side}", side = PATCH_CELLS * CELL)]
    TooSmall(u64, u64),
    #[error("{0}x{1} at 500 ppi is over {MAX_PIXELS} pixels: crop it to the finger, or state its --ppi")]
    TooLarge(u64, u64),
    #[error("no patch with ridges was found")]
    NoRidges,
}

/// What a patch shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Ridges,
    Outline,
    Background,
}

/// A place where a patch reaches no unusable cell.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    /// The cell at the patch's left edge.
    pub column: u16,
    /// The cell at its top edge.
    pub row: u16,
    pub content: Content,
}

/// A plane in half precision, which is finer than the 8 bits that it came from.
#[derive(Debug)]
pub struct HalfPlane {
    width: usize,
    values: Vec<f16>,
}

impl HalfPlane {
    fn new(plane: &Plane) -> HalfPlane {
        HalfPlane { width: plane.width(), values: Vec::from_f32_slice(plane.values()) }
    }

    /// The square whose top left corner is `(left, top)`.
    pub fn square(&self, left: usize, top: usize, side: usize) -> Plane {
        let mut square = Plane::filled(side, side, 0.0);
        for y in 0..side {
            self.values[(top + y) * self.width + left..][..side].convert_to_f32_slice(square.row_mut(y));
        }
        square
    }
}

/// A training image, in absolute units.
#[derive(Debug)]
pub struct Example {
    /// The guide's planes at pixel resolution.
    pub fine: Vec<HalfPlane>,
    /// The guide's planes at cell resolution.
    pub coarse: Vec<HalfPlane>,
    /// What the renderer should draw: ink, or sRGB.
    pub target: Vec<HalfPlane>,
    /// Its columns and rows of cells.
    pub cells: (usize, usize),
    pub look: Look,
    pub sites: Vec<Site>,
}

impl Example {
    /// Rescales an image to 500 ppi and extracts its guide.
    pub fn new(image: DynamicImage, ppi: Ppi, modality: Modality) -> Result<Example, Unusable> {
        let extraction = guide::extract(&rescale(image, ppi)?, modality);
        let look = Look::of_image(&extraction).ok_or(Unusable::NoRidges)?;
        let sites = sites(&extraction, look);
        if sites.iter().all(|site| site.content == Content::Background) {
            return Err(Unusable::NoRidges);
        }
        let Extraction { guide, target, usable, .. } = extraction;
        Ok(Example {
            fine: guide.fine().map(HalfPlane::new).into(),
            coarse: guide.coarse().map(HalfPlane::new).collect(),
            target: target.iter().map(HalfPlane::new).collect(),
            cells: (usable.width(), usable.height()),
            look,
            sites,
        })
    }

    /// The memory of each of its planes.
    pub fn bytes(&self) -> impl Iterator<Item = &[u8]> {
        let planes = self.fine.iter().chain(&self.coarse).chain(&self.target);
        planes.map(|plane| bytemuck::cast_slice(plane.values.reinterpret_cast()))
    }
}

fn rescale(image: DynamicImage, ppi: Ppi) -> Result<DynamicImage, Unusable> {
    let scale = |length: u32| u64::from(length) * u64::from(Ppi::STANDARD.0) / u64::from(ppi.0);
    let (width, height) = (scale(image.width()), scale(image.height()));
    if width.min(height) < (PATCH_CELLS * CELL) as u64 {
        return Err(Unusable::TooSmall(width, height));
    }
    if width * height > MAX_PIXELS {
        return Err(Unusable::TooLarge(width, height));
    }
    Ok(resized(&image, [width as u32, height as u32]))
}

fn sites(extraction: &Extraction, look: Look) -> Vec<Site> {
    let ridged = extraction.guide.contrast.map(|contrast| f32::from(contrast > FAINT_SHARE * look.contrast));
    let (ridged, usable) = (patch_means(&ridged), patch_means(&extraction.usable));
    let corners = (0..usable.height()).flat_map(|row| (0..usable.width()).map(move |column| (column, row)));
    let site = |(column, row): (usize, usize)| {
        let content = match ridged[(column, row)] {
            share if share < STRAY_SHARE => Content::Background,
            share if share > 1.0 - STRAY_SHARE => Content::Ridges,
            _ => Content::Outline,
        };
        Site { column: column as u16, row: row as u16, content }
    };
    corners.filter(|&corner| usable[corner] >= 1.0).map(site).collect()
}

/// The mean of each patch, by its top left cell.
fn patch_means(cells: &Plane) -> Plane {
    let (columns, rows) = (cells.width() + 1 - PATCH_CELLS, cells.height() + 1 - PATCH_CELLS);
    let across =
        Plane::from_fn(columns, cells.height(), |x, y| cells.row(y)[x..x + PATCH_CELLS].iter().sum());
    let sums = Plane::from_fn(columns, rows, |x, y| (y..y + PATCH_CELLS).map(|y| across[(x, y)]).sum());
    sums.map(|sum| sum / (PATCH_CELLS * PATCH_CELLS) as f32)
}
