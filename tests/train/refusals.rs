//! Bad input is named, and never costs the user a file.

use image::{GrayImage, Luma};

use crate::support::{Lab, fit, print};

#[test]
fn files_that_cannot_be_trained_on_are_named_and_left_out() {
    let blank = |side| GrayImage::from_pixel(side, side, Luma([230])).into();
    let lab = Lab::with([print(0, 1), print(1, 1).crop_imm(0, 0, 63, 100), blank(100), blank(2100)]);
    lab.write("data/broken.png", "not a picture");
    lab.write("data/notes.txt", "");
    let log = lab.succeed(&fit("guided-print", "--out run --steps 1"));
    let faults = ["1.png: 63x100", "2.png: no patch", "3.png: 2100x2100", "broken.png: ", "notes.txt: "];
    assert!(faults.iter().all(|fault| log.contains(&format!("left out {fault}"))), "{log}");
    assert!(log.contains("holding 1 of 5 images"), "{log}");

    std::fs::remove_file(lab.path("data/0.png")).unwrap();
    assert!(lab.refuse(&fit("guided-print", "--out other --steps 1")).contains("no image is usable"));
}

#[test]
fn an_image_of_one_patch_is_enough() {
    let lab = Lab::with([print(0, 1).crop_imm(48, 56, 64, 67)]);
    lab.succeed(&fit("guided-print", "--out run --steps 2"));
    assert_eq!(image::image_dimensions(lab.path("run/samples/0000002.png")).unwrap(), (6 * 64, 2 * 64));
}

#[test]
fn bad_options_are_refused_before_a_folder_is_made() {
    let lab = Lab::with_prints();
    lab.write("card.json", r#"{"license": "MIT"}"#);
    for (options, complaint) in [
        ("--data absent", "cannot open absent"),
        ("--data data --card card.json", "unknown field `license`"),
        ("--data data --device cuda:200", "cannot train on CUDA"),
        ("--data data --learning-rate NaN", "--learning-rate"),
        ("--data data --batch 0", "--batch"),
        ("--data data --name a/b", "--name"),
    ] {
        let log = lab.refuse(&format!("fit guided-print --out run {options}"));
        assert!(log.contains(complaint) && !lab.path("run").exists(), "{log}");
    }
    assert!(lab.refuse(&fit("guided-print", "--out data")).contains("neither empty nor a training run"));
    assert_eq!(std::fs::read_dir(lab.path("data")).unwrap().count(), 3);
}

#[test]
fn export_keeps_existing_files_and_refuses_what_it_cannot_read() {
    let lab = Lab::with_prints();
    lab.succeed(&fit("guided-print", "--out run --steps 1"));
    lab.write("precious.onnx", "mine");
    assert!(lab.refuse("export run --out precious.onnx").contains("--force"));
    assert_eq!(lab.read("precious.onnx"), b"mine");
    lab.succeed("export run --out precious.onnx --force");
    assert!(lab.read("precious.onnx") == lab.read("run/model.onnx"));

    let whole = lab.read("run/checkpoint.safetensors");
    let mut newer = whole.clone();
    let entry = br#""ridgesmith.format":""#;
    newer[whole.windows(entry.len()).position(|bytes| bytes == entry).unwrap() + entry.len()] = b'7';
    for (bytes, complaint) in [(&newer[..], "it has format 7"), (&whole[..whole.len() / 2], "cannot use")] {
        std::fs::write(lab.path("odd.safetensors"), bytes).unwrap();
        assert!(lab.refuse("export odd.safetensors --out odd.onnx").contains(complaint));
    }
}
