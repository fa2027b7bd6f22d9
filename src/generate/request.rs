//! A validated request: a recipe, and which samples to make with it.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Map, Value};

use super::validate::{fingers, impression_option, use_clahe, within};
use super::{List, OptionError, Options, Recipe, SampleId, Variant};
use crate::enhance::Pipeline;
use crate::runtime::Catalog;
use crate::types::{Finger, Modality, Seed};

/// The version of a dataset's layout: its file names, `metadata.csv` and `request.json`.
const DATASET_FORMAT: u32 = 1;

/// Drawn seeds stay below this: too many to meet twice, and few enough digits for a spreadsheet to show.
const DRAWN_SEEDS: u64 = 100_000_000_000_000;

/// Samples that can be made, in order of person, then finger, then impression.
#[derive(Debug, Clone)]
pub struct Request {
    recipe: Arc<Recipe>,
    seeds: Range<u64>,
    fingers: Vec<Option<Finger>>,
    impressions: Range<u32>,
    given: Options,
}

impl Request {
    /// Validates the options of a batch or a dataset, and draws a seed if they have none.
    pub fn new(modality: Modality, options: Options, catalog: &Catalog) -> Result<Request, OptionError> {
        let pipelines = match (&options.enhance, modality) {
            (Some(List::Of(pipelines)), _) => pipelines.clone(),
            (Some(List::Keyword), _) | (None, Modality::Fingerprint) => vec![],
            (None, Modality::Fingerphoto) => vec![Pipeline::Clahe],
        };
        let variants = [Variant::Raw].into_iter().chain(pipelines.iter().copied().map(Variant::Enhanced));
        let recipe = Recipe::new(modality, &options, variants.collect(), catalog)?;
        options.tuning().check_used_by(&pipelines)?;

        let card = &recipe.model.card;
        let fingers = fingers("fingers", options.fingers.as_ref(), card)?;
        let first = impression_option(
            "first_impression",
            options.first_impression,
            Options::FIRST_IMPRESSIONS,
            card,
        )?;
        let impressions = impression_option("impressions", options.impressions, Options::IMPRESSIONS, card)?;
        let seeds = seeds(&options)?;
        Ok(Request {
            recipe: recipe.into(),
            seeds,
            fingers,
            impressions: first..first + impressions,
            given: options,
        })
    }

    /// Validates the options of one image. Those that choose samples and variants are not read. An `id`
    /// without a finger gets the default one.
    pub fn single(
        modality: Modality,
        options: Options,
        (id, variant): (SampleId, Variant),
        catalog: &Catalog,
    ) -> Result<Request, OptionError> {
        let last = Options::FIRST_IMPRESSIONS.end() + Options::IMPRESSIONS.end() - 1;
        let recipe = Recipe::new(modality, &options, vec![variant], catalog)?;
        let (card, finger) = (&recipe.model.card, id.finger.map(|finger| List::Of(vec![finger])));
        let impression = impression_option("impression", Some(id.impression), 0..=last, card)?;
        Ok(Request {
            fingers: fingers("finger", finger.as_ref(), card)?,
            recipe: recipe.into(),
            seeds: id.seed.get()..id.seed.get() + 1,
            impressions: impression..impression + 1,
            given: options,
        })
    }

    /// How its samples are made.
    pub fn recipe(&self) -> &Arc<Recipe> {
        &self.recipe
    }

    /// The first person.
    pub fn seed(&self) -> Seed {
        self.sample(0).seed
    }

    /// The number of people.
    pub fn people(&self) -> u64 {
        self.seeds.end - self.seeds.start
    }

    /// The number of captures of each finger.
    pub fn impressions(&self) -> usize {
        self.impressions.len()
    }

    /// The number of samples, which is never zero.
    pub fn samples(&self) -> u64 {
        self.people() * (self.fingers.len() * self.impressions.len()) as u64
    }

    /// The number of images in all samples.
    pub fn images(&self) -> u64 {
        self.samples() * self.recipe.variants.len() as u64
    }

    /// The sample at a place below [`samples`](Self::samples).
    pub(super) fn sample(&self, index: u64) -> SampleId {
        let (fingers, impressions) = (self.fingers.len() as u64, self.impressions.len() as u64);
        SampleId {
            seed: Seed::try_from(self.seeds.start + index / impressions / fingers)
                .expect("seeds were checked"),
            finger: self.fingers[(index / impressions % fingers) as usize],
            impression: self.impressions.start + (index % impressions) as u32,
        }
    }

    /// The contents of `request.json`: the release, the modality, and options that give the same samples
    /// again even if a default changes.
    pub(super) fn record(&self) -> Map<String, Value> {
        let Recipe { model, frame, settings, variants, .. } = &*self.recipe;
        let pipeline = |variant: &Variant| {
            if let Variant::Enhanced(pipeline) = *variant { Some(pipeline) } else { None }
        };
        let pipelines: Vec<Pipeline> = variants.iter().filter_map(pipeline).collect();
        let options = Options {
            model: Some(model.card.name.clone()),
            model_version: Some(model.version.clone()),
            seed: Some(self.seeds.start),
            count: Some(self.people() as u32),
            fingers: self.fingers.iter().copied().collect::<Option<_>>().map(List::Of),
            impressions: Some(self.impressions.len() as u32),
            first_impression: Some(self.impressions.start),
            size: (model.card.modality == Modality::Fingerprint).then_some(frame.side()),
            quality: self.recipe.is_guided().then_some(self.recipe.quality),
            truncation: self.recipe.truncation,
            clahe_clip: use_clahe(&pipelines).then_some(settings.clahe_clip),
            clahe_tiles: use_clahe(&pipelines).then_some(settings.clahe_tiles),
            mirror: (model.card.modality == Modality::Fingerphoto).then_some(settings.mirror),
            enhance: Some(List::Of(pipelines)),
            format: Some(self.recipe.format),
            ..self.given.clone()
        };
        let mut record = options.given();
        record.insert("dataset_format".into(), DATASET_FORMAT.into());
        record.insert("release".into(), env!("CARGO_PKG_VERSION").into());
        record.insert("modality".into(), model.card.modality.to_string().into());
        record
    }
}

fn seeds(options: &Options) -> Result<Range<u64>, OptionError> {
    let draw = || rand::make_rng::<Xoshiro256PlusPlus>().random_range(0..DRAWN_SEEDS);
    let first = within("seed", options.seed.unwrap_or_else(draw), 0..=Seed::MAX)?;
    let end = first + u64::from(within("count", options.count.unwrap_or(1), Options::COUNTS)?);
    if end - 1 > Seed::MAX {
        return Err(OptionError::new("count", format!("takes `seed` past {}, the last one", Seed::MAX)));
    }
    Ok(first..end)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn request(modality: Modality, options: Value) -> Result<Request, OptionError> {
        Request::new(modality, serde_json::from_value(options).unwrap(), &Catalog::load(None).unwrap())
    }

    #[test]
    fn samples_go_by_person_then_finger_then_impression() {
        let options = json!({"seed": 7, "count": 2, "fingers": "left_thumb,right_ring", "impressions": 2,
                             "first_impression": 5});
        let request = request(Modality::Fingerprint, options).unwrap();
        let names: Vec<_> = (0..request.samples()).map(|index| request.sample(index).to_string()).collect();
        assert_eq!(names, ["7_06_5", "7_06_6", "7_04_5", "7_04_6", "8_06_5", "8_06_6", "8_04_5", "8_04_6"]);
    }

    #[test]
    fn the_largest_request_does_not_overflow() {
        let (count, impressions) = (*Options::COUNTS.end(), *Options::IMPRESSIONS.end());
        let options = json!({"seed": Seed::MAX - u64::from(count) + 1, "count": count, "fingers": "all",
                             "impressions": impressions, "first_impression": Options::FIRST_IMPRESSIONS.end(),
                             "enhance": "grayscale,clahe,clahe_denoise"});
        let request = request(Modality::Fingerphoto, options).unwrap();
        assert_eq!(u128::from(request.images()), u128::from(count) * u128::from(impressions) * 10 * 4);
        assert_eq!(request.sample(request.samples() - 1).to_string(), "9007199254740991_10_1000999999");
    }

    #[test]
    fn every_range_of_a_guided_model_is_the_one_that_is_enforced() {
        for (name, [least, most]) in Options::ranges().into_iter().filter(|(name, _)| name != "truncation") {
            let modality = if name == "distortion" { Modality::Fingerprint } else { Modality::Fingerphoto };
            let attempt = |value: &Value| {
                request(modality, json!({&name: value})).map(drop).map_err(|error| error.field)
            };
            assert_eq!((attempt(&least), attempt(&most)), (Ok(()), Ok(())), "{name}");
            let past =
                most.as_u64().map_or_else(|| json!(most.as_f64().unwrap() + 0.5), |most| json!(most + 1));
            assert_eq!(attempt(&past), Err(name.clone()));
        }
    }
}
