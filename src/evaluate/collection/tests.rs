use std::path::Path;

use image::{GrayImage, imageops};

use super::*;
use crate::formats::{self, Format, Metadata};
use crate::types::Ppi;

fn put(folder: &Path, name: &str, contents: &[u8]) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), contents).unwrap();
}

fn open(folder: &Path) -> Collection {
    let input = Input { path: folder.into(), ppi: None, kind: None, pipeline: None, labelled: true };
    Collection::open("real", &input, &|_, _| indicatif::ProgressBar::hidden()).unwrap()
}

/// A set of empty files with those names, and a table of labels.
fn named(names: impl IntoIterator<Item = String>, table: &str) -> Collection {
    let folder = tempfile::tempdir().unwrap();
    names.into_iter().for_each(|name| put(folder.path(), &name, b""));
    put(folder.path(), "labels.csv", table.as_bytes());
    open(folder.path())
}

/// Rings as far apart as ridges are at that resolution, in a file that states `stated`.
fn rings(ppi: f32, stated: Option<u32>, format: Format) -> Vec<u8> {
    let (side, period) = ((0.6 * ppi) as u32, 0.49 / 25.4 * ppi);
    let ring =
        |x: u32, y: u32| (x as f32 - 0.3 * ppi).hypot(y as f32 - 0.33 * ppi) / period * std::f32::consts::TAU;
    let image = GrayImage::from_fn(side, side, |x, y| [(128.0 + 90.0 * ring(x, y).sin()) as u8].into());
    formats::encode(&image.into(), format, &Metadata { ppi: stated.map(Ppi), ..Metadata::default() }).unwrap()
}

#[test]
fn a_name_stands_for_a_finger_unless_it_is_a_batch() {
    let fingers = |name: fn(u32, u32) -> String| {
        let names = (0..20).map(|image| name(image / 4, image));
        named(names, "").identities.iter().filter(|identity| identity.enrolled).count()
    };
    assert_eq!(fingers(|finger, image| format!("10{finger}_{image}.tif")), 5);
    assert_eq!(fingers(|finger, image| format!("f{finger}_{image}.png")), 5);
    assert_eq!(fingers(|finger, image| format!("7_0{}_{image}.png", finger + 1)), 5);
    assert_eq!(fingers(|_, image| format!("img_{image}.png")), 20);
    assert_eq!(fingers(|finger, image| format!("0000{}/img{image}.png", finger / 3)), 20);
}

#[test]
fn a_sitting_is_a_session_and_a_phone() {
    let table = "file;Session;Phone\na.png;1;x\nb.png;1;x\nc.png;1;y\nd.png;2;x\ne.png;;x\n";
    let names = ["a", "b", "c", "d", "e", "session_2/f", "session_2/g"].map(|name| format!("{name}.png"));
    let sittings: Vec<_> = named(names, table).identities.iter().map(|identity| identity.sitting).collect();
    assert_eq!(sittings, [Some(0), Some(0), Some(1), Some(2), None, Some(3), Some(3)]);
}

#[test]
fn variants_are_not_captures_unless_they_stand_alone() {
    let names =
        ["a/raw/1.jpg", "a/mask/1.png", "a/clahe/1.jpg", "b/grayscale/1.png", "b/clahe/1.png", "x.png"];
    let set = named(names.map(String::from), "");
    let names: Vec<_> = (0..set.len()).map(|image| set.name(image)).collect();
    assert_eq!(names, ["real/a/raw/1.jpg", "real/b/clahe/1.png", "real/x.png"]);
}

#[test]
fn a_stated_resolution_counts_unless_the_ridges_deny_it() {
    use ResolutionSource::{Estimated, Stated};
    let cases = [
        (200.0, Some(200), Format::Png, Stated),
        (600.0, Some(600), Format::Jpeg, Stated),
        (500.0, Some(72), Format::Png, Estimated),
        (500.0, Some(300), Format::Jpeg, Estimated),
        (250.0, None, Format::Png, Estimated),
    ];
    for (ppi, stated, format, source) in cases {
        let folder = tempfile::tempdir().unwrap();
        put(folder.path(), &format!("a.{}", format.extension()), &rings(ppi, stated, format));
        let set = open(folder.path());
        let side = set.ridges(0, None).unwrap().width();
        assert!(set.reading.resolution.source == source && side.abs_diff(300) < 15, "{:?}", set.reading);
    }
}

#[test]
fn a_mirrored_variant_is_turned_back() {
    let mut random = crate::imaging::Random::new("mirror", &[]);
    let raw = image::RgbImage::from_fn(64, 64, |_, _| [200, random.below(200) as u8, 90].into()).into();
    let mask = GrayImage::from_pixel(64, 64, [255].into());
    let processed =
        crate::enhance::apply(&raw, &mask, Modality::Fingerphoto, Pipeline::Clahe, &Default::default());
    let metadata = Metadata { ppi: Some(Ppi::STANDARD), ..Metadata::default() };
    for stored in [processed.clone(), imageops::flip_horizontal(&processed)] {
        let folder = tempfile::tempdir().unwrap();
        put(folder.path(), "raw/1.png", &formats::encode(&raw, Format::Png, &metadata).unwrap());
        put(folder.path(), "clahe/1.png", &formats::encode(&stored.into(), Format::Png, &metadata).unwrap());
        assert_eq!(open(folder.path()).ridges(0, None).unwrap(), processed);
    }
}
