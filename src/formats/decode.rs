//! Reading users' images.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::wavelets::Wavelets;
use super::{FormatError, is_plain, jpeg};

/// The largest image that [`decode`] accepts. It leaves room for a 108-megapixel phone photo.
pub const MAX_PIXELS: u64 = 120_000_000;

/// Room for that many of the widest pixel that cameras and editors save: 16-bit RGBA.
const MAX_BYTES: u64 = MAX_PIXELS * 8;
/// What may be unpacked ahead of the pixels, such as a PNG's compressed colour profile.
const MAX_HEADER_BYTES: u64 = 32 << 20;
/// Beside the decoded pixels: the decoder's own buffers, or later the grey planes and the mask.
const WORK_BYTES_PER_PIXEL: u64 = 8;

/// The brands that follow `ftyp` in HEIF files.
const HEIF_BRANDS: [&[u8]; 8] = [b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1", b"avif"];

/// Reads a PNG, JPEG, BMP, TIFF, PGM, WSQ or JPEG 2000 file, known by its content, as upright 8-bit grey or RGB.
///
/// Transparent pixels become white. The size is checked against [`MAX_PIXELS`] before any pixel is stored.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage, FormatError> {
    let opened = open(bytes)?;
    let (width, height) = opened.decoder.dimensions();
    match opened.pixels() {
        0 => return Err(FormatError::Unreadable("it has no pixels".into())),
        1..=MAX_PIXELS => limits(MAX_BYTES).reserve(opened.memory).map_err(unreadable)?,
        _ => return Err(FormatError::TooLarge { width, height }),
    }
    if !can_allocate(opened.work_bytes()) {
        return Err(FormatError::Unreadable(format!(
            "there is not enough memory for {width}x{height} pixels"
        )));
    }
    let mut decoder = opened.decoder;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = flatten(DynamicImage::from_decoder(decoder).map_err(unreadable)?);
    image.apply_orientation(orientation);
    Ok(image)
}

/// A file of which only the header has been read.
pub struct Opened<'a> {
    /// What reads the rest.
    pub decoder: Box<dyn ImageDecoder + 'a>,
    /// The bytes that doing so will take.
    pub memory: u64,
}

impl Opened<'_> {
    /// The number of pixels that the header states.
    pub fn pixels(&self) -> u64 {
        let (width, height) = self.decoder.dimensions();
        u64::from(width) * u64::from(height)
    }

    /// The bytes that decoding the image and working on it will take.
    pub fn work_bytes(&self) -> u64 {
        self.memory.saturating_add(self.pixels().saturating_mul(WORK_BYTES_PER_PIXEL))
    }
}

/// Reads the header of any file that [`decode`] knows.
pub fn open(bytes: &[u8]) -> Result<Opened<'_>, FormatError> {
    if let Some(decoder) = Wavelets::open(bytes).transpose().map_err(unreadable)? {
        return Ok(Opened { memory: decoder.memory(), decoder: Box::new(decoder) });
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), recognise(bytes)?);
    reader.limits(limits(MAX_HEADER_BYTES));
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    decoder.set_limits(limits(MAX_BYTES)).map_err(unreadable)?;
    Ok(Opened { memory: decoder.total_bytes(), decoder: Box::new(decoder) })
}

/// A decoder whose allocation fails aborts the process, so the room is tried first. It is never touched.
fn can_allocate(bytes: u64) -> bool {
    let mut room = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| room.try_reserve_exact(bytes).is_ok());
    // Or the compiler would drop the allocation, and take it for granted.
    std::hint::black_box(room);
    granted
}

fn limits(bytes: u64) -> Limits {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(bytes);
    limits
}

fn recognise(bytes: &[u8]) -> Result<ImageFormat, FormatError> {
    if bytes
        .get(4..12)
        .and_then(|tag| tag.strip_prefix(b"ftyp"))
        .is_some_and(|tag| HEIF_BRANDS.contains(&tag))
    {
        return Err(FormatError::Heic);
    }
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) if jpeg::is_cut_short(bytes) => {
            Err(FormatError::Unreadable("the JPEG file is cut short".into()))
        }
        Ok(format) if format.reading_enabled() => Ok(format),
        _ => Err(FormatError::Unrecognised),
    }
}

fn unreadable(cause: ImageError) -> FormatError {
    FormatError::Unreadable(cause.to_string())
}

/// Reduces any kind of pixel to 8-bit grey or RGB, laid over white.
fn flatten(image: DynamicImage) -> DynamicImage {
    if is_plain(&image) {
        return image;
    }
    let over_white =
        |value: u8, alpha: u8| 255 - ((u32::from(255 - value) * u32::from(alpha) + 127) / 255) as u8;
    let (width, height) = (image.width(), image.height());
    if image.color().has_color() {
        let source = image.into_rgba8();
        let pixel =
            |[red, green, blue, alpha]: [u8; 4]| [red, green, blue].map(|value| over_white(value, alpha));
        image::RgbImage::from_fn(width, height, |x, y| pixel(source[(x, y)].0).into()).into()
    } else {
        let source = image.into_luma_alpha8();
        let pixel = |[grey, alpha]: [u8; 2]| [over_white(grey, alpha)];
        image::GrayImage::from_fn(width, height, |x, y| pixel(source[(x, y)].0).into()).into()
    }
}
