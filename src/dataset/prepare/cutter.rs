//! The first pass: each image becomes labelled squares, which wait in a folder.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use image::DynamicImage;
use sha2::{Digest, Sha256};

use super::sharpness::sharpness;
use super::{Crop, Preparation, crop, layout, title};
use crate::dataset::labels::{self, Label, finger_in};
use crate::dataset::{DatasetError, ImageSet, SkipReason, Skipped, boxes, paths};
use crate::types::Finger;

/// A square before it is stored, with the number of its box.
type Square = (Option<usize>, Result<(DynamicImage, Option<Finger>), SkipReason>);

/// A set with its labels and its XML files.
pub struct Cutter<'a> {
    set: &'a ImageSet,
    options: Preparation,
    labels: Vec<Label>,
    /// Each image's XML file, if the set has boxes at all.
    boxes: Option<Vec<Option<&'a str>>>,
}

impl<'a> Cutter<'a> {
    /// Also returns the files that are known by now to be left out.
    pub fn new(set: &'a ImageSet, options: Preparation) -> Result<(Cutter<'a>, Vec<Skipped>), DatasetError> {
        let (labels, unused) = labels::read(set, options.labels)?;
        let files: Vec<&str> =
            set.annotations().filter(|name| options.boxes && boxes::is_xml(name)).collect();
        let paired = boxes::pair(set.names(), &files);
        let used: HashSet<&str> = paired.iter().flatten().copied().collect();
        let stray = files.iter().filter(|&file| !used.contains(file));
        let stray = stray.map(|&name| Skipped { name: name.into(), reason: SkipReason::StrayBoxes });
        let left_out = set.skipped().iter().cloned().chain(unused).chain(stray).collect();
        Ok((Cutter { set, options, labels, boxes: (!used.is_empty()).then_some(paired) }, left_out))
    }

    /// Cuts one image, and stores its squares in `folder`. Only a failure to store is an error.
    pub fn cut(&self, index: usize, folder: &Path) -> io::Result<Vec<Result<Crop, Skipped>>> {
        let source = &self.set.names()[index];
        let squares = self.squares(index).unwrap_or_else(|reason| vec![(None, Err(reason))]);
        let store = |(box_number, square): Square| {
            let (image, finger) = match square {
                Ok(square) => square,
                Err(reason) => return Ok(Err(Skipped { name: title(source, box_number), reason })),
            };
            let file = format!("{index}-{}.png", box_number.unwrap_or(0));
            fs::write(folder.join(&file), layout::png(&image)?)?;
            Ok(Ok(Crop {
                file,
                source: source.clone(),
                box_number,
                person: self.labels[index].person.clone(),
                finger: finger.filter(|_| self.options.labels),
                sharpness: sharpness(&image),
                held_out: false,
                coloured: image.color().has_color(),
                digest: Sha256::digest(image.as_bytes()).into(),
            }))
        };
        squares.into_iter().map(store).collect()
    }

    fn squares(&self, index: usize) -> Result<Vec<Square>, SkipReason> {
        let Preparation { size, square, .. } = self.options;
        let image = || self.set.read(index).map(crop::plain).map_err(|error| unreadable(&error));
        let Some(files) = &self.boxes else {
            return Ok(vec![(None, Ok((crop::whole(image()?, square, size), self.labels[index].finger)))]);
        };
        // Among fingertips, a whole hand would be a bad example.
        let file = files[index].ok_or(SkipReason::NoBoxes)?;
        let text = self.set.text(file).map_err(|error| SkipReason::Unreadable(error.to_string()))?;
        let found = boxes::parse(&text).map_err(|cause| {
            SkipReason::Unreadable(format!("{file:?}: {cause}; --no-boxes uses whole images"))
        })?;
        if found.objects.is_empty() {
            return Err(SkipReason::NoBoxes);
        }
        let (image, path) = (image()?, &self.set.names()[index]);
        let cut = |(name, bounds): &(String, boxes::Bounds)| {
            let place = |drawn| crop::placed(*bounds, drawn, &image, || self.set.orientation(index));
            let square = crop::around(&image, found.size.map_or(Ok(*bounds), place)?, size)?;
            // A box may be named just `index`, in a photo whose path says which hand it is.
            let named = finger_in([name, paths::stem(path)].into_iter().chain(paths::folders(path).rev()));
            let alone = self.labels[index].finger.filter(|_| found.objects.len() == 1);
            Ok((square, named.filter(|_| labels::names_a_digit(name)).or(alone)))
        };
        Ok((1..).map(Some).zip(found.objects.iter().map(cut)).collect())
    }
}

/// The cause alone, since whatever is left out is named anyway.
fn unreadable(error: &DatasetError) -> SkipReason {
    SkipReason::Unreadable(match error {
        DatasetError::Read { cause, .. } => cause.to_string(),
        DatasetError::Decode { cause, .. } => cause.to_string(),
        other => other.to_string(),
    })
}
