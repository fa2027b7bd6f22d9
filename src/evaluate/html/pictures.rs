//! The closest pairs as the matcher saw them, for users who ask.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{Markup, html};

use crate::evaluate::report::{Lookalikes, Measured, Report};
use crate::evaluate::study::{Scored, Study};
use crate::formats::{self, Format, Metadata};

/// The number of pairs that are shown, for privacy and for variety.
pub const PAIRS_SHOWN: usize = 4;

/// Images as data URLs, by name.
pub struct Pictures(HashMap<String, String>);

impl Pictures {
    pub fn of(study: &Study, report: &Report) -> Pictures {
        let mut pictures = HashMap::new();
        let mut add = |figures: &Measured<Lookalikes>, gallery: &Scored| {
            for pair in figures.get().iter().flat_map(|figures| &figures.closest).take(PAIRS_SHOWN) {
                for (Scored { set, .. }, image) in [&study.synthetic, gallery].into_iter().zip(pair.numbers) {
                    let grey = set.ridges(image, set.reading.pipeline).ok();
                    let file = grey.and_then(|grey| {
                        formats::encode(&grey.into(), Format::Jpeg, &Metadata::default()).ok()
                    });
                    pictures.extend(file.map(|file| {
                        (set.name(image), format!("data:image/jpeg;base64,{}", STANDARD.encode(file)))
                    }));
                }
            }
        };
        study.real.iter().for_each(|real| add(&report.privacy, real));
        add(&report.variety, &study.synthetic);
        Pictures(pictures)
    }

    pub fn show(&self, name: &str) -> Markup {
        html! { @if let Some(url) = self.0.get(name) { img src=(url) alt=(name); } }
    }
}
