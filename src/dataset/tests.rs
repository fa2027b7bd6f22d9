//! Folders and zips as people have them.

use std::fs;
use std::io::{Cursor, Write};

use super::*;
use crate::formats::ZipStream;

pub const IMAGE: &[u8] = b"P5 2 1 255 \x10\x20";
const FILES: [(&str, &[u8]); 9] = [
    ("b/deep/ONE.PGM", IMAGE),
    ("a.Png", IMAGE),
    ("broken.jpg", b"not an image"),
    ("notes.txt", b""),
    ("phone.HEIC", b""),
    ("__MACOSX/b/one.png", b""),
    ("b/thumbs.DB", b""),
    ("b/._one.png", b""),
    (".cache/two.png", IMAGE),
];

pub fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut stream = ZipStream::new(Vec::new());
    files.iter().for_each(|(name, bytes)| stream.add(name, bytes).unwrap());
    stream.finish().unwrap()
}

pub fn open_file(name: &str, bytes: &[u8]) -> (Result<ImageSet, DatasetError>, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    (ImageSet::open(&folder.path().join(name)), folder)
}

fn reasons(set: &ImageSet) -> Vec<(&str, SkipReason)> {
    set.skipped().iter().map(|file| (file.name.as_str(), file.reason.clone())).collect()
}

/// Overwrites a 32-bit field of the zip's last directory record.
fn patch_directory(zip: &mut [u8], field: usize, value: u32) {
    let record = zip.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap();
    zip[record + field..][..4].copy_from_slice(&value.to_le_bytes());
}
const STATED_SIZE: usize = 24;
const HEADER_OFFSET: usize = 42;

#[test]
fn a_folder_and_its_zip_give_the_same_set() {
    let (zipped, folder) = open_file("set.ZIP", &zip_of(&FILES));
    let root = folder.path().join(".hidden root");
    for (name, bytes) in FILES {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), bytes).unwrap();
    }
    for set in [zipped.unwrap(), ImageSet::open(&root).unwrap()] {
        assert_eq!(set.names(), ["a.Png", "b/deep/ONE.PGM", "broken.jpg"]);
        assert_eq!(reasons(&set), [("notes.txt", SkipReason::NotAnImage), ("phone.HEIC", SkipReason::Heic)]);
        assert!(set.read(2).unwrap_err().to_string().starts_with("broken.jpg: not a PNG"));
        let on_another_thread = std::thread::scope(|scope| scope.spawn(|| set.read(1)).join().unwrap());
        assert_eq!(on_another_thread.unwrap().as_bytes(), [0x10, 0x20]);
    }
}

#[test]
fn a_single_file_is_read_whatever_its_name() {
    let (set, _folder) = open_file("scan", IMAGE);
    let set = set.unwrap();
    assert_eq!((set.names()[0].as_str(), set.read(0).unwrap().width()), ("scan", 2));
}

#[test]
fn a_missing_or_imageless_set_says_so() {
    let (set, folder) = open_file("set.zip", &zip_of(&[("phone.heic", b"")]));
    assert!(set.err().unwrap().to_string().contains("1 left out, such as phone.heic: HEIC"));
    assert!(matches!(ImageSet::open(&folder.path().join("missing")), Err(DatasetError::Open { .. })));
    assert!(matches!(open_file("cut.zip", &zip_of(&FILES)[..200]).0, Err(DatasetError::Open { .. })));
}

#[test]
fn no_name_in_a_zip_leads_outside() {
    let outside = ["../a.png", "/b.png", "C:/c.png", "d/../../d.png", "e\\..\\..\\e.png"];
    let names = outside.iter().chain(&["./f.png", "f.png", "g\\h.png"]);
    let set = open_file("set.zip", &zip_of(&names.map(|name| (*name, IMAGE)).collect::<Vec<_>>())).0.unwrap();
    assert_eq!(set.names(), ["f.png", "g/h.png"]);
    let count = |reason| set.skipped().iter().filter(|file| file.reason == reason).count();
    assert_eq!((count(SkipReason::UnsafePath), count(SkipReason::Duplicate)), (outside.len(), 1));
}

#[test]
fn zip_bombs_are_refused() {
    let mut huge = zip_of(&[("a.png", IMAGE), ("b.png", IMAGE)]);
    let mut overlapping = huge.clone();
    patch_directory(&mut huge, STATED_SIZE, 1 << 30);
    assert_eq!(reasons(&open_file("set.zip", &huge).0.unwrap()), [("b.png", SkipReason::TooLarge)]);
    patch_directory(&mut overlapping, HEADER_OFFSET, 0);
    assert!(open_file("set.zip", &overlapping).0.err().unwrap().to_string().contains("overlap"));

    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("a.pgm", zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(&[IMAGE, &[0; 1 << 20]].concat()).unwrap();
    let mut understated = writer.finish().unwrap().into_inner();
    assert!(open_file("set.zip", &understated).0.unwrap().read(0).is_ok());
    patch_directory(&mut understated, STATED_SIZE, 100);
    assert!(matches!(open_file("set.zip", &understated).0.unwrap().read(0), Err(DatasetError::Read { .. })));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_broken_ones_named() {
    let (_, folder) = open_file("a.pgm", IMAGE);
    for (target, link) in [("a.pgm", "b.pgm"), ("missing", "c.pgm"), (".", "loop"), ("missing", ".#lock")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let set = ImageSet::open(folder.path()).unwrap();
    assert_eq!(set.names(), ["a.pgm", "b.pgm"]);
    assert_eq!(set.skipped().iter().map(|file| &file.name).collect::<Vec<_>>(), ["c.pgm", "loop"]);
}
