//! The commands, as a user runs them.

mod common;

use std::fs;
use std::process::Command;

use common::{Server, blank_png, fail, models, names, read_folder, ridgesmith, succeed, unzip};
use tempfile::TempDir;

fn within(folder: &TempDir, arguments: &str) -> Command {
    let mut command = ridgesmith(arguments);
    command.current_dir(folder);
    command
}

#[test]
fn a_folder_a_zip_and_a_download_hold_the_same_bytes() {
    let here = TempDir::new().unwrap();
    let generate =
        "generate fingerprints --seed 9 --count 3 --impressions 2 --enhance clahe,grayscale --roll -5";
    assert!(succeed(&mut within(&here, &format!("{generate} --out a/b --workers 1"))).contains("18 images"));
    succeed(&mut within(&here, &format!("{generate} --out c.ZIP --workers 3")));
    let zip = fs::read(here.path().join("c.ZIP")).unwrap();
    assert!(unzip(&zip).unwrap() == read_folder(&here.path().join("a/b")));
    let path = "/v1/datasets/fingerprints.zip?seed=9&count=3&impressions=2&enhance=clahe,grayscale&roll=-5";
    assert!(Server::start("").get(path).ok().body == zip);
}

#[test]
fn nothing_is_overwritten() {
    let here = models::folder(&[("a.zip", b"mine".into()), ("photo.png", blank_png())]);
    let before = read_folder(here.path());
    for out in [".", "a.zip", "photo.png"] {
        fail(&mut within(&here, &format!("generate fingerprints --out {out}")), 1, "already exists");
        fail(&mut within(&here, &format!("enhance photo.png --out {out}")), 1, "already exists");
    }
    assert!(read_folder(here.path()) == before);
    fs::create_dir(here.path().join("empty")).unwrap();
    succeed(&mut within(&here, "generate fingerprints --out empty"));
}

#[test]
fn a_wrong_option_is_named_as_a_flag_before_anything_is_written() {
    let here = TempDir::new().unwrap();
    for flags in [
        "--skin-tone 3",
        "--mirror",
        "--truncation 0.7",
        "--size 64",
        "--count 0",
        "--fingers toe",
        "--colour",
    ] {
        let flag = flags.split(' ').next().unwrap();
        fail(&mut within(&here, &format!("generate fingerprints --out data {flags}")), 2, flag);
    }
    fail(&mut within(&here, "enhance . --out data --clahe-tiles 0"), 2, "--clahe-tiles");
    assert_eq!(fs::read_dir(&here).unwrap().count(), 0);
}

#[test]
fn a_pipe_gets_one_line_of_result_and_no_progress() {
    let here = TempDir::new().unwrap();
    let outcome =
        within(&here, "generate fingerprints --seed 3 --count 2 --device auto --out a").output().unwrap();
    let result = String::from_utf8(outcome.stdout).unwrap();
    assert!(result.starts_with("a: 2 images from seed 3, in ") && result.lines().count() == 1);
    assert_eq!(String::from_utf8_lossy(&outcome.stderr), "");
}

#[cfg(unix)]
#[test]
fn bash_completes_the_values_of_a_flag() {
    let script = succeed(&mut ridgesmith("completions bash"));
    let ask = "COMP_WORDS=(ridgesmith generate --format j); COMP_CWORD=3
               _ridgesmith ridgesmith j --format; echo ${COMPREPLY[@]}";
    assert_eq!(succeed(Command::new("bash").args(["-c", &format!("{script}\n{ask}")])), "jpeg jp2\n");
}

#[test]
fn enhance_matches_the_route_and_carries_on_past_bad_photos() {
    let server = Server::start("");
    let photo = server.get("/v1/fingerphotos/11?quality=high&format=jpeg").ok().body;
    let input =
        models::folder(&[("a.png", b"torn".into()), ("b.png", blank_png()), ("c.JPG", photo.clone())]);
    let here = TempDir::new().unwrap();
    fail(within(&here, "enhance --mirror --out all").arg(input.path()), 1, "2 of 3 photos");
    succeed(within(&here, "enhance --mirror --out one").arg(input.path().join("c.JPG")));
    let written = read_folder(here.path());
    assert_eq!(names(&written), ["all/c.png", "one/c.png"]);
    let expected = server.post("/v1/enhance?mirror=true", &photo).ok().body;
    assert!(written.values().all(|file| *file == expected));
}

#[test]
fn models_and_openapi_match_the_routes_and_need_no_runtime() {
    let server = Server::start("");
    let print = |arguments| succeed(ridgesmith(arguments).env("ORT_DYLIB_PATH", "missing"));
    assert!(print("openapi").as_bytes() == server.get("/openapi.json").body);
    let listed: serde_json::Value = serde_json::from_str(&print("models --json")).unwrap();
    assert_eq!(listed, server.get("/v1/models").json());
    assert!(print("models").contains(listed["models"][1]["version"].as_str().unwrap()));
}

#[test]
fn a_model_that_does_not_fit_stops_the_start_with_its_cause() {
    let whole = models::flat("whole", 0.0);
    let cases = [
        (("cut.onnx", whole[..whole.len() / 2].to_vec()), "cut.onnx"),
        (("a.onnx", models::misshapen("wide")), "wide failed: its `image` has the shape [1, 2, "),
        (("a.onnx", models::flat("=1+1", 0.0)), "cannot name a model"),
        (("guided-print.onnx", models::flat("guided-print", 0.0)), "rename the file"),
        (("notes.txt", whole), "no .onnx file"),
    ];
    for (file, cause) in cases {
        let folder = models::folder(&[file]);
        fail(&mut within(&folder, "generate fingerprints --models . --out data"), 1, cause);
    }
}

#[test]
fn a_busy_port_is_one_clear_message() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    fail(
        &mut ridgesmith(&format!("serve --port {port}")),
        1,
        &format!("cannot listen on 127.0.0.1 port {port}"),
    );
}
