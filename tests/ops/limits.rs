//! Files that claim or unpack to far more than they are, in a process that has little memory.

use std::io::{Cursor, Read};
use std::process::Command;

use crate::common::{self, Server, after, models, read_folder, ridgesmith, zip};

/// The command with 400 MB for its heap, and a number of threads that does not depend on the machine.
fn capped(command: &mut Command) -> Command {
    command.envs([("TOKIO_WORKER_THREADS", "2"), ("RAYON_NUM_THREADS", "2")]);
    after("ulimit -d 400000", command.env("ORT_DYLIB_PATH", common::runtime_library()))
}

/// In each format, the start of a colour file that claims to be a square of that side.
fn headers(side: u16) -> [(&'static str, Vec<u8>); 5] {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, side.into(), side.into());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, b"\x78\x01").unwrap();

    let written = |format| {
        let mut file = Cursor::new(Vec::new());
        image::RgbImage::new(13, 13).write_to(&mut file, format).unwrap();
        file.into_inner()
    };
    let resized = |format, old: &[u8], new: &[u8]| {
        let mut file = written(format);
        while let Some(at) = file.windows(old.len()).position(|bytes| bytes == old) {
            file[at..][..old.len()].copy_from_slice(new);
        }
        file
    };
    let ([high, low], wide) = (side.to_be_bytes(), u32::from(side).to_le_bytes());
    [
        ("a.png", png),
        ("a.jpg", resized(image::ImageFormat::Jpeg, &[0, 13, 0, 13], &[high, low, high, low])),
        ("a.bmp", resized(image::ImageFormat::Bmp, &[13, 0, 0, 0], &wide)),
        ("a.tif", one_strip_tiff(side.into())),
        ("a.ppm", format!("P6 {side} {side} 65535 abc").into()),
    ]
}

/// A grey 16-bit TIFF whose one strip is all but missing.
fn one_strip_tiff(side: u32) -> Vec<u8> {
    let tags = [(256_u16, side), (257, side), (258, 16), (259, 1), (262, 1), (273, 8), (278, side), (279, 8)];
    let entry = |(tag, value): (u16, u32)| {
        [&tag.to_le_bytes()[..], b"\x04\0\x01\0\0\0", &value.to_le_bytes()].concat()
    };
    [b"II*\0\x08\0\0\0\x08\0".as_slice(), &tags.map(entry).concat(), &[0; 4]].concat()
}

/// Over the limit on pixels, and just under it but cut short.
const SIDES: [(u16, &str); 2] = [(16_000, "over the limit"), (10_900, "memory")];

#[test]
fn the_route_refuses_oversized_and_truncated_images_and_carries_on() {
    let server = Server::spawn(&mut capped(&mut ridgesmith("serve --workers 1")));
    let photo = server.get("/v1/fingerphotos/11?quality=high&format=jpeg").ok().body;
    let before = server.peak_mb();
    for (side, cause) in SIDES {
        for (name, file) in headers(side) {
            let refusal = server.post("/v1/enhance", file);
            assert!(
                [413, 422].contains(&refusal.status) && refusal.text().contains(cause),
                "{name}: {}",
                refusal.text()
            );
        }
    }
    for length in [0, 3, 200, photo.len() / 2, photo.len() - 2] {
        assert!([415, 422].contains(&server.post("/v1/enhance", &photo[..length]).status), "{length}");
    }
    assert!(server.peak_mb() < before + 20);
    server.post("/v1/enhance", &photo).ok();
}

#[test]
fn a_bomb_in_a_header_is_not_unpacked() {
    let server = Server::start("--workers 1");
    let before = server.peak_mb();
    let (mut file, mut info) = (Vec::new(), png::Info::with_size(1, 1));
    info.icc_profile = Some(vec![0; 150 << 20].into());
    png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap().write_image_data(&[0]).unwrap();
    server.post("/v1/enhance", file).is_problem(422, Some("body"));
    assert!(server.peak_mb() < before + 100);
}

#[test]
fn an_operator_can_lower_the_limit_on_an_uploads_pixels() {
    let server = Server::start("--upload-megapixels 1");
    let refusal = server.post("/v1/enhance", "P5 1001 1000 255 ");
    refusal.is_problem(413, Some("body"));
    assert!(refusal.text().contains("limit of 1 megapixel"), "{}", refusal.text());
    server.post("/v1/enhance", "P5 1000 1000 255 ").is_problem(422, Some("body"));
}

/// The commands that read users' folders and zips, without their input and `--out`.
fn readers() -> Vec<Command> {
    #[allow(unused_mut)]
    let mut commands = vec![ridgesmith("enhance")];
    #[cfg(feature = "train")]
    {
        let mut trainer = Command::new(env!("CARGO_BIN_EXE_ridgesmith-train"));
        trainer.args(["prepare", "--size", "8"]);
        commands.push(trainer);
    }
    commands
}

/// Asserts that each command fails on the input by itself, says all those words, and writes no image.
#[track_caller]
fn is_refused(files: &[(&str, Vec<u8>)], input: &str, words: &[&str]) {
    for mut command in readers() {
        let folder = models::folder(files);
        command
            .current_dir(&folder)
            .arg(folder.path().join(input))
            .arg("--out")
            .arg(folder.path().join("deep/out"));
        let output = capped(&mut command).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && words.iter().all(|word| log.contains(word)),
            "{}: {log}",
            output.status
        );
        assert_eq!(read_folder(folder.path()).len(), files.len());
    }
}

#[test]
fn the_commands_refuse_oversized_and_truncated_images() {
    for (side, cause) in SIDES {
        is_refused(&headers(side), "", &[cause, "a.png", "a.jpg", "a.bmp", "a.tif", "a.ppm"]);
    }
}

#[test]
fn the_commands_refuse_bombs_and_truncated_zips() {
    let mut writer = ::zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = ::zip::write::SimpleFileOptions::default().compression_level(Some(1));
    writer.start_file("a.png", options).unwrap();
    std::io::copy(&mut std::io::repeat(0).take(500 << 20), &mut writer).unwrap();
    let bomb = writer.finish().unwrap().into_inner();
    is_refused(&[("a.zip", bomb.clone())], "a.zip", &["a.png", "memory"]);
    is_refused(&[("a.zip", bomb[..bomb.len() / 2].into())], "a.zip", &["cannot open", "a.zip"]);

    let mut stated = zip(&[("a.png", b""), ("labels.csv", b"")]);
    for at in 0..stated.len() {
        if stated[at..].starts_with(b"PK\x01\x02") {
            // The size that the directory states.
            stated[at + 24..][..4].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
        }
    }
    is_refused(&[("a.zip", stated)], "a.zip", &["2 left out", "larger than the limit"]);
}

#[test]
fn no_entry_of_a_zip_escapes_its_folder() {
    let photo = Server::start("").get("/v1/fingerphotos/11?quality=high&format=jpeg").ok().body;
    let names = ["../a.jpg", "b/../../b.jpg", "..\\c.jpg", "./../d.jpg", "C:../e.jpg"];
    is_refused(
        &[("a.zip", zip(&names.map(|name| (name, &*photo))))],
        "a.zip",
        &["5 left out", "leads outside"],
    );
}
