//! What the report says of honest, leaking, collapsed and unusable sets.

use super::*;

/// The same print with other pixels: moved by a few, and saved as JPEG.
fn retouched(png: &[u8], shift: u32) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let moved = image::load_from_memory(png).unwrap().crop_imm(shift, shift, 490, 490);
    moved.write_to(&mut file, image::ImageFormat::Jpeg).unwrap();
    file.into_inner()
}

fn flagged(report: &Value, question: &str) -> Vec<String> {
    let closest = report[question]["closest"].as_array().unwrap().iter();
    closest
        .filter(|pair| pair["flagged"] == true)
        .map(|pair| pair["image"].as_str().unwrap().into())
        .collect()
}

#[test]
fn one_planted_finger_is_a_leak_and_an_honest_set_is_not() {
    let scratch = Scratch::with_sets();
    let honest = scratch.report("fake --real real");
    assert_eq!(status(&honest, "privacy"), "pass");
    assert_ne!(status(&honest, "variety"), "fail");
    assert_eq!([&honest["privacy"]["scores"]["pairs"], &honest["variety"]["scores"]["pairs"]], [144, 60]);
    assert_eq!(honest["synthetic"]["identification"]["cmc"][0]["percent"], 100.0);
    assert!(!scratch.text("out/report.html").contains("<img"));

    scratch.put("fake/planted.jpg", retouched(print(7, 0), 5));
    let copied = scratch.report("fake --real real --embed-images");
    assert_eq!(
        (status(&copied, "privacy"), flagged(&copied, "privacy")),
        ("fail", vec!["synthetic/planted.jpg".into()])
    );
    assert!(scratch.text("out/closest.csv").contains("\nsynthetic/planted.jpg,real/7_02_0.png,"));
    assert!(scratch.text("out/report.html").contains(r#"alt="real/7_02_0.png""#));

    // Now the real set holds only another impression of the planted finger.
    fs::remove_file(scratch.path("real/7_02_0.png")).unwrap();
    assert_eq!(flagged(&scratch.report("fake --real real"), "privacy"), ["synthetic/planted.jpg"]);

    // The same name with other contents is not taken from the cache.
    scratch.put("fake/planted.jpg", retouched(print(1, 0), 5));
    assert_eq!(status(&scratch.report("fake --real real"), "privacy"), "pass");
}

#[test]
fn a_planted_finger_is_found_at_the_real_sets_scale_and_not_at_its_neighbours() {
    let scratch = Scratch::new();
    succeed(&mut scratch.command("generate fingerprints --seed 20 --count 4 --out fake"));
    for person in 7..=10 {
        // At 290 ppi, which no file states, among prints that state 200.
        let small = image::load_from_memory(print(person, 0)).unwrap().thumbnail(297, 297);
        fs::create_dir_all(scratch.path("real")).unwrap();
        small.save(scratch.path(format!("real/{person}.bmp"))).unwrap();
        small.save(scratch.path("fake/raw/planted.jpg")).unwrap();
    }
    assert_eq!(flagged(&scratch.report("fake --real real"), "privacy"), ["synthetic/raw/planted.jpg"]);
}

#[test]
fn a_collapsed_set_lacks_variety() {
    let scratch = Scratch::new();
    (0..8).for_each(|seed| {
        scratch.put(&format!("fake/sample_{seed}.jpg"), retouched(print(1, seed % 2), seed))
    });
    let report = scratch.report("fake");
    assert_eq!((status(&report, "variety"), &report["variety"]["flagged_images"]), ("fail", &8.into()));
    // Two images that are each other's closest share a row.
    let rows = report["variety"]["closest"].to_string();
    assert!((0..8).all(|seed| rows.contains(&format!("sample_{seed}.jpg"))), "{rows}");
    assert_eq!(
        ["privacy", "realism", "matching"].map(|question| status(&report, question)),
        ["not_measured"; 3]
    );
}

#[test]
fn images_without_templates_prove_nothing_and_names_stay_text() {
    let scratch = Scratch::with_sets();
    scratch.put("odd/=1+1&amp.png", print(1, 0));
    scratch.put("odd/broken.png", "not an image");
    scratch.put("odd/blank.png", common::blank_png());
    let report = scratch.report("odd --real real");
    assert_eq!([status(&report, "privacy"), status(&report, "variety")], ["not_measured"; 2]);
    assert_eq!(report["synthetic"]["without_template"], 2);
    assert_eq!(report["realism"]["minutiae"]["synthetic"]["images"], 1);
    assert!(scratch.text("out/report.html").contains("=1+1&amp;amp.png"));
    assert!(scratch.text("out/closest.csv").contains("\nsynthetic/=1+1&amp.png,"));
}

#[test]
fn photos_are_mirrored_to_meet_prints_and_go_through_each_pipeline() {
    let scratch = Scratch::with_sets();
    succeed(
        &mut scratch.command(
            "generate fingerphotos --seed 7 --count 2 --impressions 2 --quality high --out photos.zip",
        ),
    );
    let report = scratch.report("photos.zip --real real");
    let set = &report["synthetic"];
    assert_eq!(
        (&set["images"], &set["kind"], &set["mirrored"]),
        (&4.into(), &"fingerphoto".into(), &true.into())
    );
    assert_eq!(status(&report, "privacy"), "fail");
    for pipeline in ["grayscale", "clahe", "clahe_denoise"] {
        assert_eq!(set["pipelines"][pipeline]["images"], 4);
    }
}

#[test]
fn missing_helpers_are_named_and_stop_nothing() {
    let scratch = Scratch::with_sets();
    scratch.put("no-cache", "a file where the cache's folder should be");
    let mut command = scratch.command("evaluate fake --real real --out out --sample 2");
    succeed(command.env("RIDGESMITH_CACHE_DIR", scratch.path("no-cache")));
    let report: Value = serde_json::from_str(&scratch.text("out/report.json")).unwrap();
    for missing in [&report["realism"]["nfiq2"]["synthetic"], &report["realism"]["distance"]] {
        assert!(missing["not_measured"].as_str().unwrap().contains("no-cache"), "{missing}");
    }
}
