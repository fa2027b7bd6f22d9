//! Paths inside a set, and finding the image that an annotation names.

use std::collections::HashMap;

/// A path's folder, with its closing `/` unless it is empty, and its file name.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// A path's file name without its extension.
pub fn stem(path: &str) -> &str {
    let file = split(path).1;
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

/// The names of the folders that lead to a file, outermost first.
pub fn folders(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    split(path).0.split_terminator('/')
}

/// Finds images by paths as people write them: from another folder or another machine, in another letter
/// case, or without the extension.
pub struct Finder<'a> {
    names: &'a [String],
    /// By lower-case file name, with and without its extension.
    by_file: HashMap<String, Vec<usize>>,
}

impl<'a> Finder<'a> {
    /// A finder over sorted names.
    pub fn new(names: &'a [String]) -> Finder<'a> {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for (index, name) in names.iter().enumerate() {
            for key in [split(name).1, stem(name)] {
                by_file.entry(key.to_lowercase()).or_default().push(index);
            }
        }
        Finder { names, by_file }
    }

    /// The place of the one image that `written`, in the file named `annotation`, can mean.
    pub fn find(&self, annotation: &str, written: &str) -> Option<usize> {
        let written = written.trim().replace('\\', "/");
        let home = split(annotation).0;
        if let Ok(index) = self.names.binary_search(&format!("{home}{written}")) {
            return Some(index);
        }
        let written_folders = || folders(&written).rev().take_while(|part| !matches!(*part, "." | ".."));
        // One path has to end with the other, or a row for a missing `b/1.png` would label `a/1.png`.
        let agrees = |&index: &usize| {
            let name = &self.names[index];
            let name = name.strip_prefix(home).unwrap_or(name);
            folders(name).rev().zip(written_folders()).all(|(ours, theirs)| ours.eq_ignore_ascii_case(theirs))
        };
        let namesakes = self.by_file.get(&split(&written).1.to_lowercase())?;
        sole_best(namesakes.iter().copied().filter(agrees), |index| self.names[index].starts_with(home))
    }
}

/// The item with the highest score, unless several share it.
pub fn sole_best<T: Copy, S: Ord>(items: impl Iterator<Item = T>, score: impl Fn(T) -> S) -> Option<T> {
    let scored: Vec<(S, T)> = items.map(|item| (score(item), item)).collect();
    let highest = scored.iter().map(|(score, _)| score).max()?;
    let mut best = scored.iter().filter(|(score, _)| score == highest);
    best.next().filter(|_| best.next().is_none()).map(|&(_, item)| item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_path_finds_its_image_and_no_other() {
        let names = ["set/a/1.png", "set/a/2.PNG", "set/b/2.PNG"].map(String::from);
        let find = |written| Finder::new(&names).find("set/labels.csv", written);
        for written in ["a/1.png", "./a/1.png", "1.png", "1", "A/1.PNG", r"C:\data\a\1.png", "set/a/1.png"] {
            assert_eq!(find(written), Some(0), "{written}");
        }
        assert_eq!([find("b/2"), find("2.png"), find("b/1.png"), find("")], [Some(2), None, None, None]);
    }
}
