//! Labels from folder names and file names.

use super::{Label, words};
use crate::dataset::paths::{folders, split, stem};

/// Words that a person's number follows, as in `subject_07` and `s12`.
const PERSON_WORDS: [&str; 8] = ["person", "subject", "subj", "sub", "participant", "user", "s", "p"];
/// Words in the names of folders that sort images by something other than the person.
const SORTING_WORDS: [&str; 17] = [
    "images",
    "image",
    "img",
    "photos",
    "data",
    "raw",
    "real",
    "altered",
    "train",
    "training",
    "test",
    "val",
    "validation",
    "session",
    "phone",
    "sensor",
    "device",
];

/// What each path suggests.
pub(super) fn labels(paths: &[String]) -> Vec<Label> {
    // Folders that all images share tell no person from another. Sorted paths share what the ends share.
    let (first, last) = (folders(&paths[0]), folders(&paths[paths.len() - 1]));
    let shared = first.zip(last).take_while(|(first, last)| first == last).count();
    paths.iter().map(|path| coded(stem(path)).unwrap_or_else(|| worded(path, shared))).collect()
}

/// `<person>_<finger code>_<number>`, as MINEX and this product name their files. The code 00 is unknown.
fn coded(stem: &str) -> Option<Label> {
    let &[person, code, number] = stem.split('_').collect::<Vec<_>>().as_slice() else { return None };
    let code = code.parse::<usize>().ok().filter(|&number| code.len() == 2 && number <= 10)?;
    let fits = number.parse::<u64>().is_ok() && (code == 0 || may_name_a_person(person));
    fits.then(|| Label { finger: words::finger_coded(code), person: Some(person.into()) })
}

fn worded(path: &str, shared_folders: usize) -> Label {
    let finger = words::finger_in([stem(path)].into_iter().chain(folders(path).rev()));
    let own_folders = || folders(path).skip(shared_folders);
    let announced = own_folders().chain([stem(path)]).find_map(announced_person);
    let folder = own_folders().find(|folder| may_name_a_person(folder)).map(str::to_owned);
    // SOCOFing's `100__M_Left_index_finger` starts with the person, and `alice/1_blurred` does not.
    let leading = leading_number(stem(path));
    let person = match words::speaks_of_fingers(split(path).1) {
        true => announced.or(leading).or(folder),
        false => announced.or(folder).or(leading),
    };
    Label { finger, person }
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|digit| digit.is_ascii_digit())
}

fn announced_person(text: &str) -> Option<String> {
    let words = words::words(text);
    let pair = words.windows(2).find(|pair| PERSON_WORDS.contains(&&*pair[0]) && is_number(&pair[1]))?;
    Some(pair[1].clone())
}

fn may_name_a_person(text: &str) -> bool {
    let sorts = words::words(text).iter().any(|word| SORTING_WORDS.contains(&&**word));
    !sorts && !words::speaks_of_fingers(text) && words::finger_named(text).is_none()
}

/// The number that a name starts with, if more follows. A number alone only counts the images.
fn leading_number(stem: &str) -> Option<String> {
    let mut words = words::words(stem).into_iter();
    words.next().filter(|first| is_number(first) && words.next().is_some())
}
