//! Whose finger each image shows, and which.
//!
//! A `dataset.json` or a CSV file is believed first. What they leave open is read from the image's path.

mod manifest;
mod names;
mod table;
#[cfg(test)]
mod tests;
mod words;

pub(super) use manifest::{MANIFEST, Manifest};
pub(super) use words::{finger_in, names_a_digit, words};

use super::paths::Finder;
use super::{DatasetError, ImageSet, SkipReason, Skipped};
use crate::types::{Digit, Finger, Hand};

/// What a set says about one image.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Label {
    /// The finger that it shows.
    pub finger: Option<Finger>,
    /// The set's own name for the person.
    pub person: Option<String>,
}

/// A finger as a file of labels gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    Named(Finger),
    /// A class's number, where nothing says which finger it stands for.
    Numbered(usize),
}

/// What a file of labels says about the image at `path`.
struct Row {
    path: String,
    class: Option<Class>,
    person: Option<String>,
}

/// Each image's label, and the files that could have held labels and did not. Without `fingers`, what
/// files say of fingers is passed over, so that classes of another kind stop nothing.
pub(super) fn read(set: &ImageSet, fingers: bool) -> Result<(Vec<Label>, Vec<Skipped>), DatasetError> {
    let finder = Finder::new(set.names());
    let (mut stated, mut unused) = (vec![(None, None); set.names().len()], Vec::new());
    for name in set.annotations().filter(|name| !super::boxes::is_xml(name)) {
        let fault = |cause| DatasetError::Labels { name: name.into(), cause };
        let rows = match name.to_lowercase().ends_with(MANIFEST) {
            true if !fingers => continue,
            true => manifest::rows(&set.text(name)?).map_err(fault)?,
            false => table::rows(&set.text(name)?, fingers).map_err(fault)?,
        };
        let (total, mut found) = (rows.len(), 0);
        for row in rows {
            let Some(index) = finder.find(name, &row.path) else { continue };
            let (class, person) = &mut stated[index];
            if !(agree(class, row.class) && agree(person, row.person)) {
                return Err(fault(format!("{:?} already has another finger or person", row.path)));
            }
            found += 1;
        }
        match (total, found) {
            (0, _) => unused.push(Skipped { name: name.into(), reason: SkipReason::NoLabels }),
            (_, 0) => {
                tracing::warn!("{name:?} is not used: none of its {total} rows names one of the images")
            }
            _ if found < total && !set.holds_out() && !set.listing.hides_masks => {
                tracing::warn!("{name:?}: {} of {total} rows name no image, or several", total - found);
            }
            _ => {}
        }
    }
    Ok((settle(stated, names::labels(set.names()))?, unused))
}

/// Each image's cell under one of those headings, in any of the set's CSV files.
pub(super) fn column(set: &ImageSet, headings: &[&str]) -> Result<Vec<Option<String>>, DatasetError> {
    let (finder, mut column) = (Finder::new(set.names()), vec![None; set.names().len()]);
    for name in set.annotations().filter(|name| !super::boxes::is_xml(name)) {
        for (path, cell) in table::cells(&set.text(name)?, headings) {
            if let Some(index) = finder.find(name, &path) {
                column[index] = Some(cell);
            }
        }
    }
    Ok(column)
}

/// Takes a statement in, and returns whether it agrees with the one before, if any.
fn agree<T: PartialEq>(known: &mut Option<T>, new: Option<T>) -> bool {
    match (&known, new) {
        (Some(known), Some(new)) => *known == new,
        (_, new) => {
            *known = known.take().or(new);
            true
        }
    }
}

/// Puts what files state over what paths suggest. A bare class number is the last resort.
fn settle(
    stated: Vec<(Option<Class>, Option<String>)>,
    mut labels: Vec<Label>,
) -> Result<Vec<Label>, DatasetError> {
    let mut numbered = Vec::new();
    for (label, (class, person)) in labels.iter_mut().zip(stated) {
        label.person = person.or(label.person.take());
        match class {
            Some(Class::Named(finger)) => label.finger = Some(finger),
            Some(Class::Numbered(number)) if label.finger.is_none() => numbered.push((label, number)),
            _ => {}
        }
    }
    if let Some(highest) = numbered.iter().map(|&(_, number)| number).max() {
        let order = assumed_order(highest).ok_or(DatasetError::UnnamedClasses(highest))?;
        let names: Vec<String> = order[..=highest].iter().map(Finger::to_string).collect();
        tracing::warn!("the labels are numbers, taken from 0 as {}; {NAMING_CLASSES}", names.join(", "));
        numbered.into_iter().for_each(|(label, number)| label.finger = Some(order[number]));
    }
    Ok(labels)
}

/// How to say which finger a number stands for.
pub(super) const NAMING_CLASSES: &str = r#"to name them, add "classes": ["left_index", ...] to dataset.json, or a `finger` column to the CSV file"#;

/// Up to eight classes go as the fingerphoto paper lists them, and up to ten by their ANSI/NIST codes.
fn assumed_order(highest: usize) -> Option<Vec<Finger>> {
    let digits = [Digit::Index, Digit::Middle, Digit::Ring, Digit::Little];
    let papers = [Hand::Left, Hand::Right].map(|hand| digits.map(|digit| Finger::on(hand, digit))).concat();
    [papers, Finger::ALL.to_vec()].into_iter().find(|order| highest < order.len())
}
