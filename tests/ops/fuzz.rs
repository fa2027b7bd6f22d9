//! Seeded mutations of everything that is parsed. Each input gives a result or an error, never a panic.
//!
//! `FUZZ_ROUNDS=100` tries a hundred times as many.

use std::fs;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Component, Path};

use ridgesmith::dataset::{ImageSet, Preparation, Squaring, prepare};
use ridgesmith::formats;
use ridgesmith::generate::{Record, Request};
use ridgesmith::imaging::Random;
use ridgesmith::runtime::Catalog;
use tempfile::TempDir;

use crate::common::{Server, latent, models, zip};
use crate::saved::{BOXES, LABELS, MANIFEST, picture};

/// What parsers tend to trip over.
const AWKWARD: [&[u8]; 22] = [
    b"0",
    b"-1",
    b"1e39",
    b"3e38",
    b"NaN",
    b"4294967295",
    b"18446744073709551615",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
    b"\0\0",
    "\u{feff}".as_bytes(),
    "İß\u{301}".as_bytes(),
    "٣".as_bytes(),
    b"\r\n",
    b"\"",
    b",",
    b"_",
    b"/",
    b"\\",
    b"../",
    b"[]",
    b"%ff",
];

/// A copy with one to three changes.
fn mutate(original: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..=random.below(3) {
        let start = random.below(bytes.len() + 1);
        let end = (start + random.below(6)).min(bytes.len());
        let awkward = AWKWARD[random.below(AWKWARD.len())];
        let (replaced, new) = match random.below(12) {
            0 => (start..bytes.len(), vec![]),
            1 => (start..end, vec![]),
            2 => (start..start, bytes[start..end].repeat(1 + random.below(40))),
            3..6 => (start..end, awkward.into()),
            6..8 => (start..(start + awkward.len()).min(bytes.len()), awkward.into()),
            // A whole number gives way to another, so that the text around it stays well formed.
            8..10 => {
                let first = (start..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(start);
                let digits = bytes[first..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                (first..first + digits, AWKWARD[random.below(7)].into())
            }
            _ => (start..(start + 1).min(bytes.len()), vec![random.below(256) as u8]),
        };
        bytes.splice(replaced, new);
    }
    bytes
}

/// Tries mutants of the originals. Some have to be accepted and some refused, or the test would prove little.
fn fuzz(name: &str, tries: usize, originals: &[&[u8]], mut accepts: impl FnMut(&[u8]) -> bool) {
    let tries = tries * std::env::var("FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    assert!(originals.iter().all(|original| accepts(original)), "{name}: an original is refused");
    let (mut random, mut accepted) = (Random::new(name, &[]), 0);
    for round in 0..tries {
        let mutant = mutate(originals[round % originals.len()], &mut random);
        let outcome = catch_unwind(AssertUnwindSafe(|| accepts(&mutant)));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("{name}: {}", mutant.escape_ascii())));
    }
    assert!((1..tries).contains(&accepted), "{name}: {accepted} of {tries} were accepted");
}

/// Whether the folder's models load once that file holds those bytes.
fn loads(folder: &TempDir, name: &str, bytes: &[u8]) -> bool {
    fs::write(folder.path().join(name), bytes).unwrap();
    Catalog::load(Some(folder.path())).is_ok()
}

#[test]
fn model_files_and_cards() {
    let card = br#"{"name": "a", "classes": ["left_ring", "right_middle", "left_index"], "ppi": 500, "z": 64, "side": 8}"#;
    let foreign = latent::mirror(true).foreign();
    let guided = models::folder(&[]);
    fuzz("guided", 100, &[&models::flat("flat", 0.0)], |model| loads(&guided, "a.onnx", model));
    let latent =
        || models::folder(&[("a.json", card.into()), ("a.onnx", foreign.clone()), ("psi", vec![0; 4])]);
    let (graphs, cards) = (latent(), latent());
    let outside = latent::with_outside_psi(&foreign, "psi");
    fuzz("latent", 150, &[&foreign, &outside], |model| loads(&graphs, "a.onnx", model));
    fuzz("card", 100, &[card], |card| loads(&cards, "a.json", card));
}

#[test]
fn label_files() {
    for (name, text) in [("labels.csv", LABELS), ("dataset.json", MANIFEST)] {
        let folder = models::folder(&[("a.png", vec![]), ("b.png", vec![])]);
        fuzz(name, 2_000, &[text.as_bytes()], |text| {
            fs::write(folder.path().join(name), text).unwrap();
            ImageSet::open(folder.path()).unwrap().labels().is_ok()
        });
    }
}

#[test]
fn box_files() {
    let folder = models::folder(&[("a.png", picture(0))]);
    let options = Preparation {
        size: 8,
        square: Squaring::Crop,
        drop_blurry: 0.0,
        validation: 0.0,
        labels: true,
        boxes: true,
    };
    let mut prepares = |text: &[u8]| {
        fs::write(folder.path().join("a.xml"), text).unwrap();
        prepare(&ImageSet::open(folder.path()).unwrap(), TempDir::new().unwrap().path(), options, || ())
            .is_ok()
    };
    assert!(!prepares(format!("<annotation>{}", "<a>".repeat(1_000_000)).as_bytes()));
    fuzz("boxes", 600, &[BOXES.as_bytes()], &mut prepares);
}

/// Whether a zip opens. If it does, none of its names leads outside, and reading it is safe.
fn opens(folder: &TempDir, zip: &[u8]) -> bool {
    let path = folder.path().join("set.zip");
    fs::write(&path, zip).unwrap();
    let Ok(set) = ImageSet::open(&path) else { return false };
    for (index, name) in set.names().iter().enumerate() {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        assert!(Path::new(name).components().all(is_plain), "{name}");
        set.read(index).ok();
    }
    set.labels().is_ok()
}

#[test]
fn file_names_and_zips() {
    let folder = TempDir::new().unwrap();
    let names = ["Real/100__M_Left_index_finger.BMP", "raw/7_02_0.png", "s12/LM/RightPinky2.jpg"];
    fuzz("names", 1_500, &names.map(str::as_bytes), |name| {
        opens(&folder, &zip(&[(&String::from_utf8_lossy(name), b"")]))
    });
    let whole =
        zip(&[("a.png", b"P5 1 1 255 a"), ("b/b.png", b"P5 1 1 255 b"), ("labels.csv", LABELS.as_bytes())]);
    fuzz("zips", 1_500, &[&whole], |zip| opens(&folder, zip));
}

#[test]
fn image_files() {
    let fixtures =
        crate::common::read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/uploads"));
    let originals: Vec<&[u8]> = fixtures.values().map(Vec::as_slice).collect();
    fuzz("images", 2_000, &originals, |file| formats::decode(file).is_ok());
}

#[test]
fn wavelet_files() {
    let picture =
        image::load_from_memory(&picture(0)).unwrap().resize_exact(96, 96, image::imageops::Nearest);
    for format in [formats::Format::Wsq, formats::Format::Jp2] {
        let file = formats::encode(&picture, format, &formats::Metadata::default()).unwrap();
        // A mutant that states a huge size is slow, and `limits` covers those.
        let is_small = |file: &[u8]| formats::open(file).is_ok_and(|opened| opened.pixels() < 100_000);
        fuzz(format.extension(), 300, &[&file], |file| is_small(file) && formats::decode(file).is_ok());
    }
}

#[test]
fn recorded_requests() {
    let record = br#"{"dataset_format": 1, "release": "0.1.0", "modality": "fingerphoto", "seed": 7, "count": 3,
        "fingers": ["left_ring"], "impressions": 2, "first_impression": 1, "clahe_clip": 2.5, "format": "png"}"#;
    let catalog = Catalog::load(None).unwrap();
    let request = |bytes: &[u8]| {
        let record = Record::parse(bytes).ok()?;
        Request::new(record.modality().ok()??, record.options().ok()?, &catalog).ok()
    };
    fuzz("request.json", 2_000, &[record], |bytes| {
        request(bytes).is_some_and(|request| request.images() > 0)
    });
}

#[test]
fn queries_and_json_bodies() {
    // With one version pinned that is not loaded, options are parsed and no sample is made.
    let server = Server::start("");
    let status = |head: &[u8], body: &[u8]| {
        let mut connection = std::net::TcpStream::connect(&server.address).unwrap();
        let rest = format!(" HTTP/1.1\r\nContent-Length: {}\r\n\r\n", body.len());
        connection.write_all(&[head, rest.as_bytes(), body].concat()).unwrap();
        let mut start = [0; 12];
        std::io::Read::read_exact(&mut connection, &mut start).unwrap();
        assert!(b"24".contains(&start[9]), "{}", start.escape_ascii());
        start.ends_with(b"409")
    };
    let query = b"seed=7&fingers=left_ring,right_thumb&enhance=clahe&enhance=grayscale&blur=0.5&mirror=true";
    fuzz("queries", 700, &[query], |query| {
        status(&[b"GET /v1/datasets/fingerphotos.zip?model_version=0&", query].concat(), b"")
    });
    let json = br#""seed": 7, "fingers": ["left_ring"], "enhance": "clahe,grayscale", "blur": 0.5}"#;
    fuzz("json", 700, &[json], |json| {
        status(b"POST /v1/fingerphotos", &[br#"{"model_version": "0", "#, json].concat())
    });
}
