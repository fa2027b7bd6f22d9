//! Labels from each kind of source.

use super::*;
use crate::dataset::tests::{IMAGE, open_file, zip_of};

/// `person finger` for each image, in the order of the names.
fn labels(images: &[&str], annotations: &[(&str, &str)]) -> Result<Vec<String>, String> {
    let annotations = annotations.iter().map(|&(name, text)| (name, text.as_bytes()));
    let files: Vec<_> = images.iter().map(|&name| (name, IMAGE)).chain(annotations).collect();
    let labels =
        open_file("set.zip", &zip_of(&files)).0.unwrap().labels().map_err(|error| error.to_string())?;
    let show = |Label { finger, person }| {
        format!("{} {}", person.unwrap_or("?".into()), finger.map_or("?".into(), |finger| finger.to_string()))
    };
    Ok(labels.into_iter().map(show).collect())
}

#[test]
fn paths_name_people_and_fingers() {
    for (path, expected) in [
        ("SOCOFing/Real/100__M_Left_index_finger.BMP", "100 left_index"),
        ("images/001_07_1.png", "001 left_index"),
        ("raw/7_00_0.png", "7 ?"),
        ("Right Pinky/IMG_0001.JPG", "? right_little"),
        ("alice/left/ring/1_b.jpg", "alice left_ring"),
        ("LM/bob/1.png", "bob left_middle"),
        ("session2/Subject07-RightThumb.png", "07 right_thumb"),
        ("left_index/take_r1.png", "? left_index"),
        ("IMG_01_002.jpg", "? ?"),
        ("lindex.png", "? left_index"),
        ("101_3.tif", "101 ?"),
        ("left_and_right/index.png", "? ?"),
        ("bright_string_00001.png", "? ?"),
    ] {
        assert_eq!(labels(&[path, "~/other.png"], &[]).unwrap()[0], expected, "{path}");
    }
}

#[test]
fn every_fingers_own_name_and_code_are_read_back() {
    for &finger in Finger::ALL {
        assert_eq!(words::finger_named(&finger.to_string()), Some(finger));
        assert_eq!(words::finger_coded(finger.code().into()), Some(finger));
    }
}

#[test]
fn tables_are_read_as_people_save_them() {
    for table in [
        "file,subject,finger\nimages/a.png,1,left_index\nimages/b.png,2,right_ring\n",
        "\u{feff}Study 3;;\r\n\r\nFile Name;Subject ID;Finger\r\nA.PNG;001;Left Index\r\n;;\r\nb;2.0;RR\r\nTotal;;",
        "finger_code\tperson\tpath\n07\t1\tC:\\set\\images\\a.png\n4.0\t2\t./images/b.png",
        "image,hand,finger,user\na.png,L,index,1\nb.png,right,4,2",
        "image,label,user\na.png,left_index,1\nimage,label,user\nb.png,right_ring,2",
    ] {
        let found = labels(&["images/a.png", "images/b.png"], &[("Labels.CSV", table)]);
        assert_eq!(found.unwrap(), ["1 left_index", "2 right_ring"], "{table}");
    }
}

#[test]
fn a_manifest_is_read_where_it_lies() {
    for manifest in [
        r#"{"labels": [["a.png", 1], ["b.png", 0]], "classes": ["right_ring", "left_index"]}"#,
        r#"{"labels": [["a.png", "Left index"], ["b.png", "right_ring"]]}"#,
        r#"{"labels": [["a.png", 0], ["b.png", 6]]}"#,
        r#"{"labels": [["a.png", [1, 0]], ["b.png", [0.0, 1.0]]], "classes": ["LI", "RR"]}"#,
    ] {
        let found = labels(&["set/a.png", "set/b.png"], &[("set/dataset.json", manifest)]);
        assert_eq!(found.unwrap(), ["? left_index", "? right_ring"], "{manifest}");
    }
}

#[test]
fn a_stated_name_beats_the_path_and_the_path_beats_a_bare_number() {
    let manifest = r#"{"labels": [["1_02_0.png", "left_ring"], ["2_02_0.png", 0]]}"#;
    let found = labels(&["1_02_0.png", "2_02_0.png"], &[("dataset.json", manifest)]);
    assert_eq!(found.unwrap(), ["1 left_ring", "2 right_index"]);
}

#[test]
fn labels_that_make_no_sense_are_refused_with_their_place() {
    for (name, text, words) in [
        ("l.csv", "file,finger\na.png,toe", r#"l.csv: line 2: "toe" is not a finger"#),
        ("l.csv", "file,finger\na.png,0", r#"line 2: "0" is not a finger"#),
        ("l.csv", "file,finger\na.png,1\na.png,2", "already has another finger"),
        ("dataset.json", r#"{"labels": [["a.png", 1"#, "dataset.json: EOF"),
        ("dataset.json", r#"{"labels": [["a.png", 1]], "classes": ["LI"]}"#, "no name for the label 1"),
        ("dataset.json", r#"{"labels": [["a.png", 10]]}"#, "to name them"),
    ] {
        let error = labels(&["a.png"], &[(name, text)]).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
