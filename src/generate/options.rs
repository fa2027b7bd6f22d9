//! The one definition of a request's options, for JSON, queries, flags and the OpenAPI spec.

use std::ops::RangeInclusive;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::{VariantArray, VariantNames};

use super::{List, OptionError};
use crate::capture::Condition;
use crate::enhance::{Pipeline, Settings};
use crate::formats::Format;
use crate::types::{Finger, Pattern, Quality, Seed, SkinTone};

/// What to generate. Every option may be left out. One that the model cannot honour is an error.
#[derive(Debug, Clone, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[command(allow_negative_numbers = true)]
#[schema(examples(json!({"seed": 7, "count": 2, "fingers": ["right_index"], "impressions": 2})))]
pub struct Options {
    /// The generator. Default: `guided-print` or `guided-photo`.
    #[arg(long)]
    pub model: Option<String>,
    /// Refuse to answer unless the model has this version.
    #[arg(long)]
    pub model_version: Option<String>,
    /// The first person, below 2^53. Default: one is drawn and reported.
    #[arg(long)]
    pub seed: Option<u64>,
    /// How many people, from `seed` upwards. Default: 1.
    #[arg(long)]
    pub count: Option<u32>,
    /// Fingers such as `right_thumb` and `left_little`, or `all` that the model knows. Default: `right_index`.
    #[arg(long)]
    #[schema(value_type = Option<Vec<String>>, min_items = 1)]
    pub fingers: Option<List<Finger>>,
    /// How many captures of each finger. Default: 1.
    #[arg(long)]
    pub impressions: Option<u32>,
    /// The number of the first capture. Default: 0.
    #[arg(long)]
    pub first_impression: Option<u32>,
    /// Prints only: 128 (at 200 ppi) or 512 (at 500 ppi, which matchers need). Default: 128.
    #[arg(long)]
    pub size: Option<u32>,
    /// The pattern class, as seen in a print. Default: drawn at natural frequencies.
    #[arg(long, value_parser = word::<Pattern>())]
    pub pattern: Option<Pattern>,
    /// How well the finger is captured. It never changes the identity. Default: `typical`.
    #[arg(long, value_parser = word::<Quality>())]
    pub quality: Option<Quality>,
    /// Photos only: a step on the Monk scale, 1 to 10. Default: the person's own.
    #[arg(long)]
    pub skin_tone: Option<u64>,
    /// Latent models only: the truncation psi, 0 to 2. Below 1 it trades variety for quality. Default: 1.
    #[arg(long)]
    pub truncation: Option<f32>,
    /// Processed versions to add: any of `grayscale`, `clahe` and `clahe_denoise`, or `none`.
    /// Default: `clahe` for photos, `none` for prints.
    #[arg(long)]
    #[schema(value_type = Option<Vec<String>>)]
    pub enhance: Option<List<Pipeline>>,
    /// Whether to include the raw images. Without them, photos fit the formats that hold only grey.
    /// Default: true.
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    pub raw: Option<bool>,
    /// Fix the turn in the image plane, in degrees counter-clockwise, -180 to 180.
    #[arg(long)]
    pub rotation: Option<f32>,
    /// Fix the distance from the ideal placement, in millimetres, 0 to 8.
    #[arg(long)]
    pub shift: Option<f32>,
    /// Prints only: fix the elastic drag of the skin, 0 to 1.
    #[arg(long)]
    pub distortion: Option<f32>,
    /// Fix the skin's moisture, -1 to 1 (dry to wet).
    #[arg(long)]
    pub moisture: Option<f32>,
    /// Fix the defocus or smear, in pixels at 500 ppi, 0 to 4.
    #[arg(long)]
    pub blur: Option<f32>,
    /// Fix the turn about the finger's long axis, in degrees, -45 to 45.
    #[arg(long)]
    pub roll: Option<f32>,
    /// CLAHE's limit on contrast gain, as OpenCV's `clipLimit`.
    #[arg(long)]
    pub clahe_clip: Option<f32>,
    /// The number of CLAHE tiles along each side.
    #[arg(long)]
    pub clahe_tiles: Option<u32>,
    /// Photos only: flip the processed versions, so that they match contact prints. Default: false.
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    pub mirror: Option<bool>,
    /// The images' file format. `wsq`, `iso19794_4` and `an2` hold only grey. Default: `png`.
    #[arg(long, value_parser = word::<Format>())]
    pub format: Option<Format>,
    /// Guided models only: add each sample's mask, minutiae, cores and deltas. Default: false.
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    pub truth: Option<bool>,
}

impl Options {
    /// The values of `count`. Together with those of `impressions`, they keep every total inside 64 bits.
    pub const COUNTS: RangeInclusive<u32> = 1..=1_000_000_000;
    /// The values of `impressions`.
    pub const IMPRESSIONS: RangeInclusive<u32> = 1..=1_000_000;
    /// The values of `first_impression`. The last impression's number still fits a signed 32-bit integer.
    pub const FIRST_IMPRESSIONS: RangeInclusive<u32> = 0..=1_000_000_000;
    /// The highest number that an impression can have.
    pub const LAST_IMPRESSION: u32 = *Options::FIRST_IMPRESSIONS.end() + *Options::IMPRESSIONS.end() - 1;
    /// The values of `truncation`: from the average picture to twice the distance from it.
    pub const TRUNCATIONS: RangeInclusive<f32> = 0.0..=2.0;

    /// Every option's name.
    pub fn names() -> Vec<String> {
        Options::default().to_object().into_iter().map(|(name, _)| name).collect()
    }

    /// The range of each numeric option that has one, by name.
    pub fn ranges() -> Vec<(String, [Value; 2])> {
        fn entry<T: Serialize>(name: impl ToString, range: RangeInclusive<T>) -> (String, [Value; 2]) {
            (name.to_string(), [to_json(range.start()), to_json(range.end())])
        }
        let [lightest, .., darkest] = SkinTone::all();
        let conditions = <Condition as VariantArray>::VARIANTS.iter();
        let others = [
            entry("seed", 0..=Seed::MAX),
            entry("count", Options::COUNTS),
            entry("impressions", Options::IMPRESSIONS),
            entry("first_impression", Options::FIRST_IMPRESSIONS),
            entry("skin_tone", lightest..=darkest),
            entry("truncation", Options::TRUNCATIONS),
            entry("clahe_clip", Settings::CLIP_RANGE),
            entry("clahe_tiles", Settings::TILES_RANGE),
        ];
        conditions.map(|condition| entry(condition, condition.range())).chain(others).collect()
    }

    /// The options that have a value, by name.
    pub fn given(&self) -> Map<String, Value> {
        self.to_object().into_iter().filter(|(_, value)| !value.is_null()).collect()
    }

    /// Options from a JSON object. serde does not say which field it failed on, so each is first read alone.
    pub fn from_object(mut object: Map<String, Value>) -> Result<Options, OptionError> {
        object.values_mut().for_each(drop_zero_fraction);
        let read = |blamed: &str, object| {
            serde_json::from_value::<Options>(object).map_err(|reason| OptionError::new(blamed, reason))
        };
        object.iter().try_for_each(|(name, value)| read(name, serde_json::json!({name: value})).map(drop))?;
        read("options", object.into())
    }

    /// The value that a condition is fixed at.
    pub(super) fn fixed(&self, condition: Condition) -> Option<f32> {
        match condition {
            Condition::Rotation => self.rotation,
            Condition::Shift => self.shift,
            Condition::Distortion => self.distortion,
            Condition::Moisture => self.moisture,
            Condition::Blur => self.blur,
            Condition::Roll => self.roll,
        }
    }

    fn to_object(&self) -> Map<String, Value> {
        serde_json::from_value(to_json(self)).expect("a struct is an object")
    }
}

/// To JSON Schema, and to languages with one kind of number, `7.0` is an integer. To serde it is not.
fn drop_zero_fraction(value: &mut Value) {
    /// Past this, rounding in the parser could turn one whole number into the next.
    const EXACT: f64 = 1e15;
    if let Some(whole) =
        value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..EXACT).contains(number))
    {
        *value = (whole as u64).into();
    }
}

/// By way of text, because `serde_json::to_value` widens the `f32` 0.1 to 0.10000000149.
fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).expect("options are plain data")
}

/// Parses a flag whose value is one of an enum's words, and lists them in `--help`.
pub(crate) fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = strum::ParseError> + VariantNames + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse())
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    fn command() -> clap::Command {
        Options::augment_args(clap::Command::new("test").no_binary_name(true))
    }

    #[test]
    fn json_queries_and_flags_agree() {
        let json = r#"{"seed": 7, "fingers": ["left_ring", "right_thumb"], "roll": -0.1, "mirror": true,
                       "pattern": "tented_arch", "enhance": "none"}"#;
        let query =
            "seed=7&fingers=left_ring,right_thumb&roll=-0.1&mirror=true&pattern=tented_arch&enhance=none";
        let flags = "--seed 7 --fingers left_ring,right_thumb --roll -0.1 --mirror --pattern tented_arch --enhance none";
        let expected = serde_json::from_str::<Options>(json).unwrap().given();
        assert_eq!((expected.len(), expected["roll"].to_string()), (6, "-0.1".into()));
        assert_eq!(serde_urlencoded::from_str::<Options>(query).unwrap().given(), expected);
        let matches = command().try_get_matches_from(flags.split(' ')).unwrap();
        assert_eq!(Options::from_arg_matches(&matches).unwrap().given(), expected);
    }

    #[test]
    fn the_help_states_each_conditions_real_range() {
        let command = command();
        for condition in <Condition as VariantArray>::VARIANTS {
            let flag = command.get_arguments().find(|flag| flag.get_id() == &condition.to_string()).unwrap();
            let range = format!(" {} to {}", condition.range().start(), condition.range().end());
            assert!(flag.get_help().unwrap().to_string().contains(&range), "{condition} is{range}");
        }
    }
}
