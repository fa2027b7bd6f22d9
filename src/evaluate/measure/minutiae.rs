//! Minutiae, as NBIS's mindtct finds them.

use std::cmp::Reverse;

use fprint_mindtct as mindtct;
use image::{DynamicImage, GrayImage};
use serde::{Deserialize, Serialize};

use super::area::InnerArea;
use crate::enhance::to_grey;
use crate::evaluate::bozorth::{FEWEST_MINUTIAE, MOST_MINUTIAE, Web, Xyt};
use crate::evaluate::store::Key;
use crate::types::Ppi;

/// In percent. Most of the false minutiae that mindtct finds along an outline are less reliable.
const LEAST_RELIABILITY: i32 = 20;
/// mindtct's code for a bifurcation.
const BIFURCATION: i32 = 0;

/// Its x, y and theta as in an `.xyt` file, and its reliability in percent.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Minutia(u16, u16, u16, u8);

/// One image's reliable minutiae.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Template {
    /// The most reliable first.
    minutiae: Vec<Minutia>,
    /// Why it cannot be matched, if so. It then scores 0 against every other.
    pub failure: Option<String>,
    /// A digest of the stored pixels, unless they are blank. It finds exact copies without the matcher.
    pub pixels: Option<u64>,
}

impl Template {
    /// The template of ridges at 500 ppi, which come from that stored image.
    pub fn of(ridges: Result<GrayImage, String>, stored: Option<DynamicImage>) -> Template {
        let stored = stored.map(|image| to_grey(&image)).filter(|grey| grey.iter().min() < grey.iter().max());
        let pixels = stored.map(|grey| Key::new(&grey.width()).and_bytes(&grey).number());
        let grey = match ridges {
            Ok(grey) => grey,
            Err(cause) => return Template { minutiae: vec![], failure: Some(cause), pixels },
        };
        let mut found = for_mindtct(&grey).map(mindtct::detect_minutiae).unwrap_or_default();
        found.retain(|minutia| minutia.quality >= LEAST_RELIABILITY);
        found.sort_by_key(|minutia| Reverse(minutia.quality));
        found.truncate(MOST_MINUTIAE);
        let failure =
            (found.len() < FEWEST_MINUTIAE).then(|| format!("under {FEWEST_MINUTIAE} reliable minutiae"));
        let kept = |found: mindtct::Minutia| {
            Minutia(found.x as u16, found.y as u16, found.theta as u16, found.quality as u8)
        };
        Template { minutiae: found.into_iter().map(kept).collect(), failure, pixels }
    }

    pub fn is_usable(&self) -> bool {
        self.failure.is_none()
    }

    pub fn count(&self) -> usize {
        self.minutiae.len()
    }

    /// In percent.
    pub fn mean_reliability(&self) -> f64 {
        self.minutiae.iter().map(|minutia| f64::from(minutia.3)).sum::<f64>() / self.count() as f64
    }

    pub fn web(&self) -> Web {
        Web::new(self.minutiae.iter().map(|&Minutia(x, y, theta, _)| Xyt { x, y, theta }))
    }
}

/// The minutiae well inside a print's ridge area, where those of the outline do not count.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Census {
    /// That area, in pixels at 500 ppi.
    pixels: u32,
    pub endings: u32,
    pub bifurcations: u32,
}

impl Census {
    /// Runs mindtct once more, as its crate gives either the reliabilities or the types.
    pub fn of(grey: &GrayImage, template: &Template) -> Census {
        let typed = for_mindtct(grey).map(mindtct::debug_removed_minutiae).unwrap_or_default();
        let area = InnerArea::of(grey);
        let places = template
            .minutiae
            .iter()
            .map(|minutia| (i32::from(minutia.0), grey.height() as i32 - i32::from(minutia.1)));
        let inner = places.filter(|&(x, y)| area.holds(x as usize, y as usize));
        let (forks, ends): (Vec<_>, Vec<_>) = inner.partition(|&place| {
            typed.iter().any(|typed| (typed.x, typed.y) == place && typed.kind == BIFURCATION)
        });
        Census { pixels: area.pixels() as u32, endings: ends.len() as u32, bifurcations: forks.len() as u32 }
    }

    pub fn minutiae(&self) -> f64 {
        (self.endings + self.bifurcations).into()
    }

    pub fn square_cm(&self) -> f64 {
        f64::from(self.pixels) * f64::from(Ppi::STANDARD.pixel_mm() / 10.0).powi(2)
    }
}

/// Nothing, if the image is too small for it.
fn for_mindtct(grey: &GrayImage) -> Option<mindtct::GrayImage<'_>> {
    mindtct::GrayImage::new(grey, grey.width() as usize, grey.height() as usize, Ppi::STANDARD.0 as u16).ok()
}
