//! The second pass: the chosen squares get their names, and the set its `dataset.json`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use image::DynamicImage;

use super::{Crop, Prepared};
use crate::dataset::labels::{MANIFEST, Manifest};
use crate::dataset::paths::stem;
use crate::formats::{self, Format, Metadata};
use crate::types::Finger;

const TRAIN: &str = "train/";
/// The folder that is held out when it lies beside a `dataset.json`.
pub const VALIDATION: &str = "validation/";
/// The record of where each image came from, and of what was left out.
pub const REPORT: &str = "prepare.json";
/// Keeps file names far below any file system's limit.
const LONGEST_PERSON: usize = 48;

/// A PNG file with nothing of its source's metadata.
pub fn png(image: &DynamicImage) -> io::Result<Vec<u8>> {
    formats::encode(image, Format::Png, &Metadata::default()).map_err(io::Error::other)
}

/// Lays the set out inside `waiting`, where its squares are, and then moves it to `out`.
pub fn write(prepared: &mut Prepared, waiting: &Path, out: &Path) -> io::Result<()> {
    // Trainers take one number of channels.
    let coloured = prepared.images.iter().any(|crop| crop.coloured);
    let mut counts = HashMap::new();
    for crop in &mut prepared.images {
        let (from, name) = (waiting.join(&crop.file), name(crop, &mut counts));
        if coloured && !crop.coloured {
            fs::write(&from, png(&image::open(&from).map_err(io::Error::other)?.into_rgb8().into())?)?;
        }
        let folder = if crop.held_out { VALIDATION } else { TRAIN };
        crop.file = format!("{folder}{name}");
        fs::create_dir_all(waiting.join(folder))?;
        fs::rename(from, waiting.join(&crop.file))?;
    }
    // The top manifest goes first: without it, `validation` would be trained on. Each half has its own too,
    // so that other tools can be given `train` alone.
    write_json(&out.join(MANIFEST), &manifest(prepared, ""))?;
    for folder in [VALIDATION, TRAIN].into_iter().filter(|folder| waiting.join(folder).exists()) {
        write_json(&waiting.join(folder).join(MANIFEST), &manifest(prepared, folder))?;
        fs::rename(waiting.join(folder), out.join(folder))?;
    }
    write_json(&out.join(REPORT), prepared)
}

/// `<person>_<finger code>_<number>.png`, distinct even on a disk that ignores letter case.
fn name(crop: &Crop, counts: &mut HashMap<String, usize>) -> String {
    let letters = crop.person.as_deref().unwrap_or(stem(&crop.source)).chars().take(LONGEST_PERSON);
    let person: String = letters.map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect();
    let start = format!("{person}_{:02}", crop.finger.map_or(0, Finger::code));
    let number = counts.entry(start.to_lowercase()).and_modify(|count| *count += 1).or_default();
    format!("{start}_{number}.png")
}

fn manifest<'a>(Prepared { classes, images, .. }: &'a Prepared, folder: &str) -> Manifest<'a> {
    let label =
        |crop: &'a Crop| Some((crop.file.strip_prefix(folder)?, classes.binary_search(&crop.finger?).ok()?));
    Manifest { classes, labels: (!classes.is_empty()).then(|| images.iter().filter_map(label).collect()) }
}

fn write_json(path: &Path, value: &impl serde::Serialize) -> io::Result<()> {
    let mut file = BufWriter::new(File::create_new(path)?);
    serde_json::to_writer_pretty(&mut file, value)?;
    writeln!(file)?;
    file.flush()
}
