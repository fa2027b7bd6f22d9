//! Enhancing a user's own photo, for `POST /v1/enhance` and `ridgesmith enhance`.

use image::DynamicImage;

use super::OptionError;
use super::options::word;
use super::validate::Tuning;
use crate::enhance::{EnhanceError, Pipeline, Settings, enhance_photo};
use crate::formats::{self, Format, FormatError, Metadata};

/// How to enhance a photo. Every option may be left out.
#[derive(Debug, Clone, Default, serde::Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[command(allow_negative_numbers = true)]
pub struct EnhanceOptions {
    /// The processing. Default: `clahe`.
    #[arg(long, value_parser = word::<Pipeline>())]
    pub pipeline: Option<Pipeline>,
    /// Resize to 500 ppi, as judged by the ridge period. Default: false.
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    pub rescale: Option<bool>,
    /// Flip the result, so that it matches contact prints. Default: false.
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    pub mirror: Option<bool>,
    /// The limit on CLAHE's contrast gain, as OpenCV's `clipLimit`.
    #[arg(long)]
    pub clahe_clip: Option<f32>,
    /// How many CLAHE tiles lie along each side.
    #[arg(long)]
    pub clahe_tiles: Option<u32>,
    /// The result's file format. Default: `png`.
    #[arg(long, value_parser = word::<Format>())]
    pub format: Option<Format>,
}

/// Why a photo gave no result.
#[derive(Debug, thiserror::Error)]
pub enum UploadError {
    /// It could not be read, or its result could not be written.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// It shows no usable finger.
    #[error(transparent)]
    Enhance(#[from] EnhanceError),
}

/// Validated [`EnhanceOptions`].
#[derive(Debug, Clone, Copy)]
pub struct Enhancer {
    pipeline: Pipeline,
    settings: Settings,
    rescale: bool,
    format: Format,
}

impl Enhancer {
    /// Validates the options.
    pub fn new(options: &EnhanceOptions) -> Result<Enhancer, OptionError> {
        let EnhanceOptions { clahe_clip, clahe_tiles, mirror, .. } = *options;
        let tuning = Tuning { clahe_clip, clahe_tiles, mirror };
        let pipeline = options.pipeline.unwrap_or(Pipeline::Clahe);
        tuning.check_used_by(&[pipeline])?;
        let (rescale, format) = (options.rescale.unwrap_or(false), options.format.unwrap_or_default());
        if format == Format::Iso && !rescale {
            let reason = format!("{format} must state a resolution, which only `rescale` gives");
            return Err(OptionError::new("format", reason));
        }
        Ok(Enhancer { pipeline, settings: tuning.settings()?, rescale, format })
    }

    /// The format of its results.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The processed photo as an image file. The photo may be real, so the file does not claim to be
    /// synthetic, and nothing of the original's metadata is in it.
    pub fn enhance(&self, photo: DynamicImage) -> Result<Vec<u8>, UploadError> {
        let enhanced = enhance_photo(photo, self.pipeline, &self.settings, self.rescale)?;
        let comment = Some(format!("Enhanced by ridgesmith. pipeline={}", self.pipeline));
        let metadata = Metadata { ppi: enhanced.ppi, comment, finger: None, contactless: true };
        Ok(formats::encode(&enhanced.image.into(), self.format, &metadata)?)
    }
}
