//! Which captures show the same finger, the same person, and the same sitting.

use std::collections::HashMap;
use std::hash::Hash;

use super::captures::Capture;
use crate::dataset::{ImageSet, Label, folders, stem};
use crate::evaluate::EvaluateError;

/// A name without a finger stands for one finger, as FVC's `101_1.tif` does, unless it covers more images
/// than this, or more than a quarter of the set. Then it is only a batch, as in `img_0001.png`.
const MOST_IMPRESSIONS: usize = 100;
// The headings of columns, and the beginnings of folders' names.
const SESSION: &[&str] = &["session", "sessionid", "visit"];
const PHONE: &[&str] =
    &["phone", "phoneid", "phonemodel", "device", "deviceid", "camera", "sensor", "scanner"];

/// Whose finger a capture shows. An image without labels is a person of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    /// Counted from 0 in the order of the files.
    pub person: u32,
    /// Counted likewise, over all people.
    pub finger: u32,
    /// The session and the phone together, if the session is known.
    pub sitting: Option<u32>,
    /// Whether it is its finger's first capture, which a 1:N search has in its gallery.
    pub enrolled: bool,
}

/// Each capture's identity.
pub fn read(files: &ImageSet, captures: &[Capture], labelled: bool) -> Result<Vec<Identity>, EvaluateError> {
    if !labelled {
        return Ok(number(captures.iter().map(|_| (Label::default(), None))));
    }
    let labels = files.labels().map_err(EvaluateError::Labels)?;
    let (sessions, phones) = (files.column(SESSION)?, files.column(PHONE)?);
    let describe = |capture: &Capture| {
        let name = &files.names()[capture.raw];
        let stated = |column: &[Option<String>], words: &[&str]| {
            let named = |folder: &String| words.iter().any(|word| folder.starts_with(word));
            column[capture.raw].clone().or_else(|| folders(name).map(str::to_lowercase).find(named))
        };
        let mut label = labels[capture.raw].clone();
        if label == Label::default() {
            label.person = before_number(name);
        }
        (label, stated(&sessions, SESSION).map(|session| (session, stated(&phones, PHONE))))
    };
    let mut described: Vec<_> = captures.iter().map(describe).collect();
    forget_batches(described.iter_mut().map(|(label, _)| label).collect());
    Ok(number(described.into_iter()))
}

/// The path up to `_<impression>`.
fn before_number(name: &str) -> Option<String> {
    let (finger, impression) = stem(name).rsplit_once('_')?;
    impression.parse::<u32>().ok().map(|_| folders(name).chain([finger]).collect::<Vec<_>>().join("/"))
}

fn forget_batches(labels: Vec<&mut Label>) {
    let most = MOST_IMPRESSIONS.min(labels.len() / 4);
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for label in labels.into_iter().filter(|label| label.finger.is_none()) {
        by_name.entry(label.person.clone()).or_default().push(label);
    }
    by_name.into_values().filter(|batch| batch.len() > most).flatten().for_each(|label| label.person = None);
}

/// A session, and the phone if that is known.
type Sitting = (String, Option<String>);

fn number(described: impl Iterator<Item = (Label, Option<Sitting>)>) -> Vec<Identity> {
    fn count<K: Hash + Eq>(seen: &mut HashMap<K, u32>, key: K) -> u32 {
        let next = seen.len() as u32;
        *seen.entry(key).or_insert(next)
    }
    let (mut people, mut fingers, mut sittings) = (HashMap::new(), HashMap::new(), HashMap::new());
    let identify = |(image, (label, sitting)): (usize, (Label, Option<Sitting>))| {
        let person = count(&mut people, label.person.ok_or(image));
        let known = fingers.len() as u32;
        let finger = count(&mut fingers, (person, label.finger));
        let sitting = sitting.map(|sitting| count(&mut sittings, sitting));
        Identity { person, finger, sitting, enrolled: finger == known }
    };
    described.enumerate().map(identify).collect()
}
