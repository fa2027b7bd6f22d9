//! Sorting files, by name and size, into images, clutter and files that the user should hear about.

use std::collections::HashSet;

use super::MAX_FILE_BYTES;
use super::labels::MANIFEST;
use super::paths::split;
use super::prepare::{REPORT, VALIDATION};

const IMAGE_EXTENSIONS: [&str; 13] =
    ["png", "jpg", "jpeg", "jfif", "bmp", "tif", "tiff", "pgm", "ppm", "pnm", "wsq", "jp2", "j2k"];
const HEIF_EXTENSIONS: [&str; 3] = ["heic", "heif", "avif"];
/// Files that may say something about the images: their classes, or where their fingertips are.
const ANNOTATION_EXTENSIONS: [&str; 3] = ["csv", "tsv", "xml"];
/// What macOS and Windows leave in folders and zips.
const CLUTTER: [&str; 3] = ["__MACOSX", "Thumbs.db", "desktop.ini"];
/// The file that marks a dataset which ridgesmith generated.
const REQUEST: &str = "request.json";
/// The files and folders of such a dataset that neither show nor label fingers.
const GENERATED_EXTRAS: [&str; 5] = [REQUEST, "SHA256SUMS", "pairs.csv", "mask/", "truth/"];

/// A file that was left out.
#[derive(Debug, Clone, PartialEq, serde::Serialize, thiserror::Error)]
#[error("{}: {reason}", name.escape_debug())]
pub struct Skipped {
    /// Its path in the folder or zip. It is for messages only, and may point anywhere.
    pub name: String,
    /// Why it was left out.
    #[serde(serialize_with = "as_text")]
    pub reason: SkipReason,
}

fn as_text<S: serde::Serializer>(reason: &SkipReason, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(reason)
}

/// Why a file was left out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SkipReason {
    /// Its extension is not an image's.
    #[error("not named as a PNG, JPEG, BMP, TIFF, PGM, WSQ or JPEG 2000 image")]
    NotAnImage,
    /// The default format of many phones.
    #[error("{}", crate::formats::FormatError::Heic)]
    Heic,
    /// Its path is absolute, or climbs out with `..`.
    #[error("its path leads outside the set")]
    UnsafePath,
    /// It is, or unpacks to, more than [`MAX_FILE_BYTES`].
    #[error("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// A zip holds the same path twice.
    #[error("an earlier file has the same path")]
    Duplicate,
    /// It cannot be reached, for the reason given.
    #[error("{0}")]
    Unreadable(String),
    /// It is the validation split of a prepared set.
    #[error("held out for validation")]
    HeldOut,
    /// A CSV or JSON file says nothing about the images.
    #[error("it holds no labels; a CSV file has to be in UTF-8, with columns such as `file` and `finger`")]
    NoLabels,
    /// An XML file belongs to no image.
    #[error("no image has this XML file's name")]
    StrayBoxes,
    /// Other images have fingertip boxes, and this one has none.
    #[error("no Pascal VOC XML file gives it a box, and other images have theirs")]
    NoBoxes,
    /// A box holds next to nothing.
    #[error("the box is outside the image, or only a few pixels wide")]
    EmptyBox,
    /// The size in the XML file, which comes first, does not have the image's proportions.
    #[error("it was drawn on a picture of {}x{}, and the image is {}x{}", .0[0], .0[1], .1[0], .1[1])]
    OtherSize([u32; 2], [u32; 2]),
    /// Most images have a class, and this one has none.
    #[error("nothing says which finger it shows; --no-labels keeps such images")]
    Unlabelled,
    /// It repeats the image that is named.
    #[error("a duplicate of {}", .0.escape_debug())]
    SamePixels(String),
    /// It is among the blurriest, with that variance of the Laplacian.
    #[error("among the blurriest, with a Laplacian variance of {0:.1}")]
    Blurry(f64),
}

/// The names found so far.
#[derive(Default)]
pub struct Listing {
    pub names: Vec<String>,
    pub annotations: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// Whether a generated dataset's masks were passed over.
    pub hides_masks: bool,
}

impl Listing {
    /// Files a path, whose parts are separated by `/`. Returns whether it was taken.
    pub fn offer(&mut self, name: &str, bytes: u64) -> bool {
        let extension = name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        let is_annotation =
            ANNOTATION_EXTENSIONS.contains(&&*extension) || split(name).1.eq_ignore_ascii_case(MANIFEST);
        let reason = match extension.as_str() {
            _ if escapes(name) => SkipReason::UnsafePath,
            _ if name.split('/').any(is_clutter) => return false,
            known if HEIF_EXTENSIONS.contains(&known) => SkipReason::Heic,
            _ if split(name).1 == REPORT => return false,
            other if !is_annotation && !IMAGE_EXTENSIONS.contains(&other) => SkipReason::NotAnImage,
            _ if bytes > MAX_FILE_BYTES => SkipReason::TooLarge,
            _ => {
                let list = if is_annotation { &mut self.annotations } else { &mut self.names };
                list.push(name.into());
                return true;
            }
        };
        self.skip(name, reason);
        false
    }

    /// Notes a file that is left out, unless it is clutter anyway.
    pub fn skip(&mut self, name: &str, reason: SkipReason) {
        if reason == SkipReason::UnsafePath || !name.split('/').any(is_clutter) {
            self.skipped.push(Skipped { name: name.into(), reason });
        }
    }

    /// Leaves out each `validation` folder beside a `dataset.json`, and puts the lists in an order that does
    /// not depend on the file system or the zip tool.
    pub fn finish(mut self) -> Listing {
        self.hide_generated_extras();
        let manifests = self.annotations.iter().filter_map(|name| name.strip_suffix(MANIFEST));
        for folder in manifests.map(|home| format!("{home}{VALIDATION}")).collect::<Vec<_>>() {
            if self.names.extract_if(.., |name| name.starts_with(&folder)).count() > 0 {
                self.annotations.retain(|name| !name.starts_with(&folder));
                self.skip(&folder, SkipReason::HeldOut);
            }
        }
        self.names.sort_unstable();
        self.annotations.sort_unstable();
        self.skipped.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }

    fn hide_generated_extras(&mut self) {
        let paths = self.skipped.iter().map(|skipped| split(&skipped.name));
        let homes: HashSet<String> =
            paths.filter(|&(_, file)| file == REQUEST).map(|(home, _)| home.into()).collect();
        let is_extra = |name: &str| {
            let places = GENERATED_EXTRAS
                .iter()
                .flat_map(|extra| [name, split(name).0].map(|path| path.strip_suffix(extra)));
            places.flatten().any(|home| homes.contains(home))
        };
        self.hides_masks = self.names.extract_if(.., |name| is_extra(name)).count() > 0;
        self.annotations.retain(|name| !is_extra(name));
        self.skipped.retain(|skipped| !is_extra(&skipped.name));
    }
}

/// Whether one part of a path is hidden, or left by a file browser.
pub fn is_clutter(part: &str) -> bool {
    part.starts_with('.') || CLUTTER.iter().any(|clutter| part.eq_ignore_ascii_case(clutter))
}

/// Whether joining the path to a folder could name something outside it, on any system.
fn escapes(name: &str) -> bool {
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    has_drive || name.contains('\0') || name.split(['/', '\\']).any(|part| part.is_empty() || part == "..")
}
