//! A validated request: a recipe, and which samples to make with it.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::validate::{NO_TRUTH, fingers, impression_option, within};
use super::{List, OptionError, Options, Recipe, SampleId, Shard, Variant};
use crate::enhance::Pipeline;
use crate::runtime::Catalog;
use crate::types::{Finger, Modality, Seed};

/// Drawn seeds stay below this: too many to meet twice, and few enough digits for a spreadsheet to show.
const DRAWN_SEEDS: u64 = 100_000_000_000_000;

/// Samples that can be made, in order of person, then finger, then impression.
#[derive(Debug, Clone)]
pub struct Request {
    recipe: Arc<Recipe>,
    pub(super) seeds: Range<u64>,
    pub(super) fingers: Vec<Option<Finger>>,
    pub(super) impressions: Range<u32>,
    pub(super) given: Options,
    /// See [`rest`](Self::rest).
    skipped: u64,
    fingers_together: bool,
}

impl Request {
    /// Validates the options of a batch or a dataset, and draws a seed if they have none.
    pub fn new(modality: Modality, options: Options, catalog: &Catalog) -> Result<Request, OptionError> {
        let pipelines = match (&options.enhance, modality) {
            (Some(List::Of(pipelines)), _) => pipelines.clone(),
            (Some(List::Keyword), _) | (None, Modality::Fingerprint) => vec![],
            (None, Modality::Fingerphoto) => vec![Pipeline::Clahe],
        };
        let recipe = Recipe::new(modality, &options, variants(&options, &pipelines)?, catalog)?;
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
            skipped: 0,
            fingers_together: false,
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
        let recipe = Recipe::new(modality, &options, vec![variant], catalog)?;
        let (card, finger) = (&recipe.model.card, id.finger.map(|finger| List::Of(vec![finger])));
        if !variant.is_image() && !recipe.is_guided() {
            return Err(OptionError::new("variant", format!("{} {NO_TRUTH}", card.name)));
        }
        if !variant.is_image() && options.format.is_some() {
            return Err(OptionError::new("format", format!("is for images, and {variant} holds minutiae")));
        }
        let impression =
            impression_option("impression", Some(id.impression), 0..=Options::LAST_IMPRESSION, card)?;
        Ok(Request {
            fingers: fingers("finger", finger.as_ref(), card)?,
            recipe: recipe.into(),
            seeds: id.seed.get()..id.seed.get() + 1,
            impressions: impression..impression + 1,
            given: options,
            skipped: 0,
            fingers_together: false,
        })
    }

    /// How its samples are made.
    pub fn recipe(&self) -> &Arc<Recipe> {
        &self.recipe
    }

    /// The first person.
    pub fn seed(&self) -> Seed {
        Seed::try_from(self.seeds.start).expect("seeds were checked")
    }

    /// The number of people.
    pub fn people(&self) -> u64 {
        self.seeds.end - self.seeds.start
    }

    /// The number of captures of each finger.
    pub fn impressions(&self) -> usize {
        self.impressions.len()
    }

    /// The number of samples. Only the rest of a finished job has none.
    pub fn samples(&self) -> u64 {
        self.people() * (self.fingers.len() * self.impressions.len()) as u64 - self.skipped
    }

    /// The number of images in all samples.
    pub fn images(&self) -> u64 {
        self.samples() * self.recipe.images()
    }

    /// The same job for one shard's people alone.
    pub fn shard(&self, shard: Shard) -> Result<Request, OptionError> {
        if self.given.seed.is_none() {
            return Err(OptionError::new("seed", "must be given to shards, or each would draw its own"));
        }
        let too_many =
            || OptionError::new("shard", format!("needs at most {} shards, one a person", self.people()));
        Ok(Request { seeds: shard.of(&self.seeds).ok_or_else(too_many)?, ..self.clone() })
    }

    /// Its samples from a place on, which may leave none. With `fingers_together` they go by person, then
    /// impression, then finger.
    pub(super) fn rest(&self, skipped: u64, fingers_together: bool) -> Request {
        Request { skipped, fingers_together, ..self.clone() }
    }

    /// The sample at a place below [`samples`](Self::samples).
    pub(super) fn sample(&self, index: u64) -> SampleId {
        let (fingers, impressions) = (self.fingers.len() as u64, self.impressions.len() as u64);
        let index = self.skipped + index;
        let (person, own) = (index / (fingers * impressions), index % (fingers * impressions));
        let (finger, impression) = match self.fingers_together {
            true => (own % fingers, own / fingers),
            false => (own / impressions, own % impressions),
        };
        SampleId {
            seed: Seed::try_from(self.seeds.start + person).expect("seeds were checked"),
            finger: self.fingers[finger as usize],
            impression: self.impressions.start + impression as u32,
        }
    }
}

/// The files of each sample in a batch or a dataset.
fn variants(options: &Options, pipelines: &[Pipeline]) -> Result<Vec<Variant>, OptionError> {
    let raw = options.raw.unwrap_or(true).then_some(Variant::Raw);
    if raw.is_none() && pipelines.is_empty() {
        return Err(OptionError::new("raw", "leaves no image, since `enhance` asks for none"));
    }
    let truth = Variant::TRUTH.into_iter().filter(|_| options.truth == Some(true));
    Ok(raw.into_iter().chain(pipelines.iter().copied().map(Variant::Enhanced)).chain(truth).collect())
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
    use serde_json::{Value, json};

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
