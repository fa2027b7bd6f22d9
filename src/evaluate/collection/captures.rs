//! Telling captures from their variants. A generated dataset holds `raw/7_02_0.png`, and perhaps the same
//! name in `mask/` and in a folder for each pipeline.

use std::collections::HashMap;

use crate::dataset::{DatasetError, ImageSet, split, stem};
use crate::enhance::Pipeline;
use crate::generate::Variant;

/// The headings of a column that states the resolution.
const PPI: &[&str] = &["ppi", "dpi"];

/// One picture of a finger. Files are given by their places in the set's names.
pub struct Capture {
    pub raw: usize,
    /// Its mask and its processed images, where the set has them.
    variants: Vec<(Variant, usize)>,
    /// The resolution that a CSV file gives it.
    pub stated_ppi: Option<f32>,
}

impl Capture {
    pub fn variant(&self, wanted: Variant) -> Option<usize> {
        self.variants.iter().find(|(variant, _)| *variant == wanted).map(|&(_, file)| file)
    }

    pub fn files(&self) -> impl Iterator<Item = usize> {
        [self.raw].into_iter().chain(self.variants.iter().map(|&(_, file)| file))
    }
}

/// One capture for each sample, and one for each image that belongs to none.
pub fn list(files: &ImageSet) -> Result<Vec<Capture>, DatasetError> {
    let filed: Vec<_> = files.names().iter().map(|name| filed_under(name)).collect();
    let mut samples = HashMap::<_, Vec<(Variant, usize)>>::new();
    for (file, (variant, sample)) in
        filed.iter().enumerate().filter_map(|(file, &filed)| Some((file, filed?)))
    {
        samples.entry(sample).or_default().push((variant, file));
    }
    let capture = |(raw, ppi): (usize, Option<String>)| {
        let stated_ppi = ppi.and_then(|ppi| ppi.replace(',', ".").parse().ok());
        let Some((own, sample)) = filed[raw] else {
            return Some(Capture { raw, variants: vec![], stated_ppi });
        };
        let others = || samples[&sample].iter().filter(|(variant, _)| *variant != own);
        let leads = others().all(|&(other, _)| precedence(own) < precedence(other));
        leads.then(|| Capture { raw, variants: others().copied().collect(), stated_ppi })
    };
    Ok(files.column(PPI)?.into_iter().enumerate().filter_map(capture).collect())
}

/// In a dataset without raw images, a processed one stands for the sample.
fn precedence(variant: Variant) -> (u8, Option<Pipeline>) {
    match variant {
        Variant::Raw => (0, None),
        Variant::Enhanced(Pipeline::Clahe) => (1, None),
        Variant::Enhanced(pipeline) => (2, Some(pipeline)),
        Variant::Mask | Variant::Minutiae(_) => (3, None),
    }
}

/// The variant that a file's folder names, and what all variants of its sample share.
fn filed_under(name: &str) -> Option<(Variant, (&str, &str))> {
    let (dataset, folder) = split(split(name).0.strip_suffix('/')?);
    Some((Variant::try_from(folder.to_owned()).ok()?, (dataset, stem(name))))
}
