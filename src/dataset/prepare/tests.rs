//! Whole sets, prepared and read back.

use std::collections::BTreeSet;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, RgbImage};
use tempfile::TempDir;

use super::*;
use crate::dataset::SkipReason;
use crate::dataset::boxes::Bounds;
use crate::dataset::tests::{open_file, zip_of};
use crate::imaging::Random;

const KEEP_ALL: Preparation = Preparation {
    size: 16,
    square: Squaring::Crop,
    drop_blurry: 0.0,
    validation: 0.0,
    labels: true,
    boxes: true,
};

fn noise(seed: u64, width: u32, height: u32) -> DynamicImage {
    let mut random = Random::new("prepare", &[seed]);
    GrayImage::from_fn(width, height, |_, _| [random.bits() as u8].into()).into()
}

fn file(image: &DynamicImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn run(files: &[(impl AsRef<str>, Vec<u8>)], options: Preparation) -> (Prepared, TempDir) {
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_ref(), &bytes[..])).collect();
    let (set, out) = (open_file("set.zip", &zip_of(&files)).0.unwrap(), TempDir::new().unwrap());
    (prepare(&set, out.path(), options, || {}).unwrap(), out)
}

fn written(prepared: &Prepared, out: &TempDir, index: usize) -> DynamicImage {
    image::open(out.path().join(&prepared.images[index].file)).unwrap()
}

fn voc([width, height]: [u32; 2], objects: &[(&str, [u32; 4])]) -> Vec<u8> {
    let object = |(name, [left, top, right, bottom]): &(&str, [u32; 4])| {
        let edges = format!("<xmin>{left}</xmin><ymin>{top}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax>");
        format!("<object><name>{name}</name><bndbox>{edges}</bndbox></object>")
    };
    let objects: String = objects.iter().map(object).collect();
    format!("<annotation><size><width>{width}</width><height>{height}</height></size>{objects}</annotation>")
        .into()
}

#[test]
fn sharpness_is_opencvs() {
    let image = image::load_from_memory(include_bytes!("../../../tests/fixtures/opencv/input.png")).unwrap();
    // cv2.Laplacian(cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2GRAY), cv2.CV_64F).var()
    assert!((sharpness::sharpness(&image) - 250.3394344).abs() < 1e-6);
}

#[test]
fn boxes_become_labelled_squares_and_each_fault_is_named() {
    let hand = noise(0, 60, 40);
    let boxes = [("index", [10, 12, 18, 28]), ("Right Ring", [54, 0, 60, 16]), ("little", [70, 0, 90, 9])];
    let files = [
        ("s1/left/a.PNG", file(&hand)),
        ("s1/left/a.xml", voc([60, 40], &boxes)),
        ("s2/bare.png", file(&hand)),
        ("s2/cut.png", file(&hand)[..99].into()),
        ("s2/cut.xml", voc([60, 40], &boxes)),
        ("s2/lost.xml", voc([60, 40], &boxes)),
        ("s2/other.png", file(&hand)),
        ("s2/other.xml", voc([60, 60], &boxes[..1])),
    ];
    assert_eq!(run(&files, Preparation { boxes: false, ..KEEP_ALL }).0.images[0].box_number, None);
    let (prepared, out) = run(&files, KEEP_ALL);
    let names: Vec<_> = prepared.images.iter().map(|crop| &crop.file).collect();
    assert_eq!(names, ["train/1_07_0.png", "train/1_04_0.png"]);
    assert!(written(&prepared, &out, 0) == hand.crop_imm(6, 12, 16, 16), "centred on the box");
    assert!(written(&prepared, &out, 1) == hand.crop_imm(44, 0, 16, 16), "moved inside the image");
    let left_out: Vec<_> = prepared.left_out.iter().map(ToString::to_string).collect();
    let expected = [
        "s1/left/a.PNG, box 3: the box",
        "s2/bare.png: no Pascal VOC",
        "s2/cut.png: the image cannot be read",
        "s2/lost.xml: no image",
        "s2/other.png, box 1: it was drawn on a picture of 60x60",
    ];
    assert!(
        left_out.len() == 5 && left_out.iter().zip(expected).all(|(a, b)| a.starts_with(b)),
        "{left_out:#?}"
    );
}

#[test]
fn a_box_drawn_before_the_exif_turn_shows_the_same_pixels() {
    let stored = noise(1, 60, 40);
    for code in 5..=8 {
        let exif =
            [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[code, 0, 0, 0, 0, 0, 0, 0][..]].concat();
        let mut photo = Vec::new();
        let mut encoder = image::codecs::png::PngEncoder::new(&mut photo);
        encoder.set_exif_metadata(exif).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        let (prepared, out) =
            run(&[("a.png", photo), ("a.xml", voc([30, 20], &[("", [2, 3, 10, 11])]))], KEEP_ALL);
        let mut expected = stored.crop_imm(4, 6, 16, 16);
        expected.apply_orientation(Orientation::from_exif(code).unwrap());
        assert!(written(&prepared, &out, 0) == expected, "orientation {code}");
    }
}

#[test]
fn any_box_gives_a_square_that_holds_it_or_a_reason() {
    let mut random = Random::new("boxes", &[]);
    for _ in 0..500 {
        let [width, height] = [(); 2].map(|()| 1 + random.below(40) as u32);
        let mut corner = || [(); 2].map(|()| random.between(-10.0, 50.0).round());
        let bounds = Bounds::between(corner(), corner());
        let inside = |axis: usize, at: u32| (bounds.low[axis]..bounds.high[axis]).contains(&(at as f32));
        let image = GrayImage::from_fn(width, height, |x, y| {
            [u8::from(!(inside(0, x) && inside(1, y))) * 255].into()
        });
        let side = [(0, width), (1, height)]
            .map(|(axis, length)| (0..length).filter(|&at| inside(axis, at)).count());
        let square = crop::around(&image.into(), bounds, side[0].max(side[1]).max(1) as u32);
        let dark = square.map(|square| square.as_bytes().iter().filter(|&&level| level == 0).count());
        assert_eq!(
            dark,
            if side[0].min(side[1]) < 4 { Err(SkipReason::EmptyBox) } else { Ok(side[0] * side[1]) }
        );
    }
}

#[test]
fn blur_and_duplicates_go_and_held_out_people_are_never_read_for_training() {
    let name = |index: u64| format!("{}_{:02}_0.png", index / 2, 2 + 5 * (index % 2));
    let image = |index| if index % 10 == 3 { noise(index, 16, 16).blur(2.0) } else { noise(index, 16, 16) };
    let mut files: Vec<_> = (0..40).map(|index| (name(index), file(&image(index)))).collect();
    files.extend([("99_02_0.png".into(), files[0].1.clone()), ("stray.png".into(), file(&image(50)))]);
    let (prepared, out) = run(&files, Preparation { drop_blurry: 0.1, validation: 0.25, ..KEEP_ALL });
    let dropped: BTreeSet<_> = prepared.left_out.iter().map(|file| file.name.clone()).collect();
    let expected = [3, 13, 23, 33].map(name).into_iter().chain(["99_02_0.png".into(), "stray.png".into()]);
    assert_eq!(dropped, expected.collect());
    assert_eq!(prepared.classes, [Finger::RightIndex, Finger::LeftIndex]);

    let people = |folder: &str| {
        let set = ImageSet::open(&out.path().join(folder)).unwrap();
        let labels = set.labels().unwrap();
        for (name, label) in set.names().iter().zip(&labels) {
            assert!(name.ends_with(&format!("_{:02}_0.png", label.finger.unwrap().code())));
        }
        labels.into_iter().map(|label| label.person.unwrap()).collect::<BTreeSet<_>>()
    };
    let (trained, held_out) = (people(""), people("validation"));
    assert!(trained == people("train") && trained.is_disjoint(&held_out));
    assert_eq!((trained.len(), held_out.len()), (15, 5));
}

#[test]
fn socofings_frame_is_cut_off() {
    let print = noise(2, 16, 16);
    let framed = RgbImage::from_fn(22, 22, |x, y| match (x.min(y), x.max(y)) {
        (_, 18..) => [0; 3].into(),
        (line @ 0..2, _) => [[160, 105][line as usize]; 3].into(),
        _ => [print.as_bytes()[((y - 2) * 16 + x - 2) as usize]; 3].into(),
    });
    let (prepared, out) = run(&[("a.png", file(&framed.into()))], KEEP_ALL);
    assert!(written(&prepared, &out, 0) == print);
}

#[test]
fn odd_shapes_become_squares_with_one_number_of_channels() {
    let colour = RgbImage::from_pixel(1, 900, [200, 90, 9].into()).into();
    let files =
        [("A.png", file(&noise(3, 32, 8))), ("a.png", file(&colour)), ("b.png", file(&noise(4, 1, 1)))];
    for square in [Squaring::Crop, Squaring::Pad, Squaring::Stretch] {
        let (prepared, out) = run(&files, Preparation { square, ..KEEP_ALL });
        assert_eq!(prepared.images[1].file, "train/a_00_1.png");
        assert!((0..3).all(|index| written(&prepared, &out, index).as_bytes().len() == 16 * 16 * 3));
        let has_bar = written(&prepared, &out, 0).as_bytes()[..16 * 6 * 3].iter().all(|&level| level == 255);
        assert_eq!(has_bar, square == Squaring::Pad);
    }
}

#[test]
fn a_failed_job_leaves_nothing_and_replaces_nothing() {
    let (set, folder) = open_file("broken.png", b"not an image");
    let (set, out) = (set.unwrap(), folder.path().join("out"));
    let error = |out| prepare(&set, out, KEEP_ALL, || {}).unwrap_err().to_string();
    assert!(error(folder.path()).contains("already exists"));
    assert!(error(&out).contains("such as broken.png: not a PNG"));
    assert_eq!(out.read_dir().unwrap().count(), 0);
}
