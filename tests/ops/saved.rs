//! Files and settings as people save them give the clean result, or a message that names the cause.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, GrayImage, ImageFormat};
use ridgesmith::dataset::{ImageSet, Preparation, Squaring, prepare};

use crate::common::{Server, fail, models, read_folder, ridgesmith, succeed};

pub const LABELS: &str = "file,person,hand,finger\na.png,7,left,index\nb.png,8,right,4\n";
pub const MANIFEST: &str =
    "{\"classes\": [\"left_index\", \"right_ring\"],\n\"labels\": [[\"a.png\", 0], [\"b.png\", [0, 1]]]}\n";
pub const BOXES: &str = "<annotation>\n<size><width>64</width><height>48</height></size>\n\
    <object><name>left_index</name>\n\
    <bndbox><xmin>4</xmin><ymin>8</ymin><xmax>36</xmax><ymax>40</ymax></bndbox></object>\n</annotation>\n";

fn encoded(image: &DynamicImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A small PNG, which differs for each number.
pub fn picture(number: u32) -> Vec<u8> {
    encoded(&GrayImage::from_fn(64, 48, |x, y| [(x * y + number) as u8].into()).into())
}

/// The text as editors on any system save it.
fn resaved(text: &str) -> Vec<String> {
    let crlf = text.replace('\n', "\r\n");
    vec![
        format!("\u{feff}{crlf}"),
        crlf,
        text.replace('\n', "\r"),
        format!("\n{text}\n\n"),
        text.trim_end().into(),
    ]
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The files that `prepare` makes of two pictures and that annotation, or why it left something out.
fn prepared(name: &str, annotation: impl Into<Vec<u8>>) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mut files = vec![(name, annotation.into()), ("a.png", picture(0))];
    files.extend((name != "a.xml").then(|| ("b.png", picture(1))));
    let (folder, out) = (models::folder(&files), tempfile::tempdir().unwrap());
    let options = Preparation {
        size: 16,
        square: Squaring::Crop,
        drop_blurry: 0.0,
        validation: 0.0,
        labels: true,
        boxes: true,
    };
    let set = prepare(&ImageSet::open(folder.path()).unwrap(), out.path(), options, || ());
    match set.map_err(|error| error.to_string())?.left_out.first() {
        Some(skipped) => Err(skipped.to_string()),
        None => Ok(read_folder(out.path()).into_iter().collect()),
    }
}

#[test]
fn labels_and_boxes_give_the_same_set_however_they_were_saved() {
    let tables = vec![
        LABELS.replace(',', ";"),
        format!("sep=;\n{}", LABELS.replace(',', ";")),
        LABELS.replace(',', "\t"),
        LABELS.replace(',', " , "),
        LABELS.to_uppercase(),
        format!("Study 3,,,\n,,,\n{}", LABELS.replace('\n', "\n,,,\n")),
    ];
    let boxes = vec![BOXES.to_uppercase(), format!("<?xml version=\"1.0\"?>\n<!-- checked -->\n{BOXES}")];
    for (name, clean, others) in [
        ("labels.csv", LABELS, tables),
        ("dataset.json", MANIFEST, vec![MANIFEST.replace("left_index", "Left Index")]),
        ("a.xml", BOXES, boxes),
    ] {
        let expected = prepared(name, clean).unwrap();
        assert!(expected.iter().any(|(file, _)| file.ends_with("_07_0.png")), "{name} labels the left index");
        for text in resaved(clean).into_iter().chain(others) {
            let set = prepared(name, &*text);
            assert!(set.as_ref() == Ok(&expected), "{text:?}: {:?}", set.err());
        }
        let refusal = prepared(name, utf16(clean)).err().unwrap();
        assert!(refusal.contains(name) && refusal.contains("UTF-8"), "{refusal}");
    }
}

#[test]
fn a_body_and_a_card_mean_the_same_however_they_were_saved() {
    let (server, options) = (Server::start(""), "{\"seed\": 7,\n\"fingers\": [\"left_ring\"]}\n");
    let expected = server.post("/v1/fingerprints", options).ok().body;
    for text in resaved(options) {
        assert!(server.post("/v1/fingerprints", &text).ok().body == expected, "{text:?}");
    }
    for (body, cause) in [
        (utf16(options), "UTF-8"),
        (options.replace("seed", "Seed").into(), "`seed`"),
        (options.replace("left_ring", "LEFT_RING").into(), "left_ring"),
        (options.replace(']', ",]").into(), "trailing comma"),
    ] {
        let refusal = server.post("/v1/fingerprints", body);
        assert!((400..500).contains(&refusal.status) && refusal.text().contains(cause), "{}", refusal.text());
    }

    let folder = models::folder(&[("a.onnx", models::flat("flat", 0.0))]);
    let list = |card: &[u8]| {
        std::fs::write(folder.path().join("a.json"), card).unwrap();
        let mut command = ridgesmith("models --models");
        command.arg(folder.path());
        command
    };
    let card = "{\n\"name\": \"renamed\"}\n";
    resaved(card).iter().for_each(|text| assert!(succeed(&mut list(text.as_bytes())).contains("renamed")));
    fail(&mut list(&utf16(card)), 1, "UTF-8");
}

#[test]
fn settings_from_a_file_with_windows_line_ends_work_or_are_named() {
    let mut command = ridgesmith("serve");
    let settings =
        [("DEVICE", "CPU\r"), ("LOG_FORMAT", "JSON"), ("ALLOW_ANONYMOUS", "Yes"), ("HOST", "127.0.0.1\r")];
    let server =
        Server::spawn(command.envs(settings.map(|(name, value)| (format!("RIDGESMITH_{name}"), value))));
    assert!(server.log.starts_with('{') && server.log.contains("anyone who can reach"));
    for (name, value, flag) in
        [("WORKERS", "two", "--workers"), ("TIMEOUT", "60s", "--timeout"), ("PORT", "", "--port")]
    {
        fail(ridgesmith("serve").env(format!("RIDGESMITH_{name}"), value), 2, flag);
    }
}

#[test]
fn a_sideways_or_16_bit_photo_enhances_as_the_plain_one_and_the_unusable_say_why() {
    use image::ImageEncoder;
    let server = Server::start("");
    let photo = server.get("/v1/fingerphotos/11?quality=high").ok().image();
    let (mut sideways, turned) = (Vec::new(), photo.rotate270());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut sideways);
    // One tag: turn it a quarter clockwise.
    encoder
        .set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into())
        .unwrap();
    turned.write_with_encoder(encoder).unwrap();
    let files = [
        ("plain.png", encoded(&photo)),
        ("sideways.png", sideways),
        ("deep.PNG", encoded(&photo.to_rgb16().into())),
        ("wall.png", crate::common::blank_png()),
        ("phone.jpg", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic".into()),
    ];
    let replies = files.each_ref().map(|(_, file)| server.post("/v1/enhance", file));
    let [plain, sideways, deep, wall, phone] = &replies;
    assert!(plain.status == 200 && sideways.body == plain.body && deep.body == plain.body);
    assert!(wall.text().contains("finger") && phone.text().contains("HEIC"));

    let (folder, out) = (models::folder(&files), tempfile::tempdir().unwrap());
    let enhance = |input: &Path| ridgesmith("enhance --out").arg(out.path()).arg(input).output().unwrap();
    let log = String::from_utf8(enhance(folder.path()).stderr).unwrap();
    assert!(log.contains("wall.png: no finger") && log.contains("phone.jpg: HEIC"), "{log}");
    let results = read_folder(out.path());
    assert!(results.len() == 3 && results.values().all(|file| *file == plain.body));
}
