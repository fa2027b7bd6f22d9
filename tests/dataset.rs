//! Datasets from `generate`: their tables, making them again, carrying on after a kill, and shards.

mod common;

use std::fs;
use std::path::Path;
use std::process::{Child, Command};

use common::{Files, Server, contains, fail, names, read_folder, ridgesmith, succeed, unzip, wait_until};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// A folder to run `generate` in.
struct Here(TempDir);

impl Here {
    fn new() -> Here {
        Here(TempDir::new().unwrap())
    }

    fn generate(&self, arguments: &str) -> Command {
        let mut command = ridgesmith(&format!("generate --workers 1 {arguments}"));
        command.current_dir(&self.0);
        command
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Files {
        let path = self.path(name);
        if path.is_dir() { read_folder(&path) } else { unzip(&fs::read(path).unwrap()).unwrap() }
    }

    fn entries(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Starts a job, and returns once its journal has noted a few samples.
    fn start(&self, arguments: &str, journal: &str) -> Running {
        let job = Running(self.generate(arguments).spawn().unwrap());
        wait_until("it has made some samples", || lines(&self.path(journal)) > 8);
        job
    }
}

/// A job that is killed outright when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn lines(path: &Path) -> usize {
    fs::read(path).unwrap_or_default().iter().filter(|&&byte| byte == b'\n').count()
}

fn text<'a>(files: &'a Files, name: &str) -> &'a str {
    str::from_utf8(&files[name]).unwrap()
}

#[test]
fn checksums_cover_every_other_file_and_pairs_name_real_ones() {
    let here = Here::new();
    succeed(&mut here.generate("fingerprints --seed 5 --count 2 --impressions 2 --truth --out a"));
    let files = here.read("a");
    let line = |(name, file)| format!("{}  {name}", hex::encode(Sha256::digest(file)));
    let mut expected: Vec<_> = files.iter().filter(|(name, _)| *name != "SHA256SUMS").map(line).collect();
    let mut listed: Vec<_> = text(&files, "SHA256SUMS").lines().collect();
    expected.sort();
    listed.sort();
    assert_eq!((listed.len(), listed), (4 * 5 + 3, expected.iter().map(String::as_str).collect()));
    assert_eq!(
        text(&files, "pairs.csv"),
        "reference,probe,mated,variant,finger_code\n\
         raw/5_02_0.png,raw/5_02_1.png,true,raw,2\n\
         raw/5_02_0.png,raw/6_02_0.png,false,raw,2\n\
         raw/6_02_0.png,raw/6_02_1.png,true,raw,2\n\
         raw/5_02_0.png,raw/6_02_1.png,false,raw,2\n"
    );
}

#[test]
fn a_transaction_holds_the_fingers_of_one_person_and_impression() {
    let here = Here::new();
    let options = "--seed 5 --fingers left_ring,right_thumb --impressions 2";
    succeed(&mut here.generate(&format!("fingerprints {options} --format an2 --out a.zip")));
    succeed(&mut here.generate(&format!("fingerprints {options} --format wsq --out b")));
    let (transactions, images) = (here.read("a.zip"), here.read("b"));
    assert_eq!(names(&transactions)[3..5], ["raw/5_0.an2", "raw/5_1.an2"]);
    for impression in 0..2 {
        let transaction = &transactions[&format!("raw/5_{impression}.an2")];
        let places = ["09", "01"].map(|code| {
            let image = &images[&format!("raw/5_{code}_{impression}.wsq")];
            transaction.windows(image.len()).position(|part| part == image).unwrap()
        });
        assert!(places.is_sorted());
    }
    assert!(text(&transactions, "metadata.csv").contains("\nraw/5_1.an2,raw,5,right_thumb,1,1,"));
    let path = "/v1/datasets/fingerprints.zip?seed=5&fingers=left_ring,right_thumb&impressions=2&format=an2";
    assert!(unzip(&Server::start("").get(path).ok().body).unwrap() == transactions);
}

#[test]
fn a_generated_set_is_read_without_its_masks_and_tables() {
    let here = Here::new();
    for format in ["wsq", "jp2"] {
        succeed(
            &mut here.generate(&format!("fingerprints --seed 5 --truth --format {format} --out {format}")),
        );
    }
    let set = ridgesmith::dataset::ImageSet::open(here.0.path()).unwrap();
    assert_eq!(
        (set.names(), set.skipped()),
        (&["jp2/raw/5_02_0.jp2", "wsq/raw/5_02_0.wsq"].map(String::from)[..], &[][..])
    );
    let [exact, lossy] = [0, 1].map(|index| set.read(index).unwrap().into_bytes());
    let error: usize = exact.iter().zip(&lossy).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(exact.len() == 128 * 128 && error < 12 * exact.len(), "{error}");
}

#[test]
fn request_json_makes_the_same_data_as_windows_saves_it_and_yields_to_flags() {
    let here = Here::new();
    succeed(&mut here.generate("fingerphotos --blur 0.1 --mirror --truth --raw false --format wsq --out a"));
    let first = here.read("a");
    let saved = format!("\u{feff}{}", text(&first, "request.json").replace('\n', "\r\n"));
    fs::write(here.path("saved.json"), saved).unwrap();
    succeed(&mut here.generate("--request saved.json --out b.zip"));
    assert!(here.read("b.zip") == first);
    succeed(&mut here.generate("fingerphotos --request saved.json --seed 3 --format png --out c"));
    assert!(here.read("c").contains_key("clahe/3_02_0.png"));
    fail(&mut here.generate("--request saved.json --blur NaN --out d"), 2, "--blur");
}

#[test]
fn a_request_of_the_first_format_works_once_its_model_version_does() {
    let here = Here::new();
    let first_format = json!({"count": 2, "dataset_format": 1, "enhance": [], "fingers": ["right_index"],
        "first_impression": 0, "format": "png", "impressions": 1, "modality": "fingerprint", "size": 128,
        "model": "guided-print", "model_version": "0123", "quality": "typical", "release": "0.1.0", "seed": 4});
    fs::write(here.path("old.json"), first_format.to_string()).unwrap();
    fail(&mut here.generate("--request old.json --out a"), 2, "(release 0.1.0)");
    let models: Value = serde_json::from_str(&succeed(&mut ridgesmith("models --json"))).unwrap();
    let model = models["models"].as_array().unwrap().iter().find(|model| model["name"] == "guided-print");
    let version = model.unwrap()["version"].as_str().unwrap();
    let again = format!("--request old.json --model-version {version} --out a");
    assert!(succeed(&mut here.generate(&again)).contains("2 images from seed 4"));
}

#[test]
fn a_bad_request_file_is_named_with_its_cause() {
    let here = Here::new();
    let cases: [(&[u8], &str); 7] = [
        (b"\xff\xfe{\0}\0", "UTF-16"),
        (b"file_name,variant", "not a JSON object"),
        (br#"{"dataset_format": 99}"#, "newer ridgesmith"),
        (br#"{"modality": "fingerphoto"}"#, "for fingerphotos"),
        (br#"{"count": "many"}"#, "r.json: count: "),
        (br#"{"count": 0}"#, "r.json: count: must be from 1"),
        (br#"{"colour": 1}"#, "r.json: colour: "),
    ];
    for (contents, cause) in cases {
        fs::write(here.path("r.json"), contents).unwrap();
        fail(&mut here.generate("fingerprints --request r.json --out a"), 2, cause);
    }
    fail(&mut here.generate("--request missing.json --out a"), 2, "missing.json");
    fail(&mut here.generate("--out a"), 2, "required");
    assert_eq!(here.entries(), ["r.json"]);
}

#[test]
fn a_killed_job_carries_on_past_torn_files_to_the_same_bytes() {
    // Impressions are quick, because their finger is grown once.
    let job = "fingerprints --seed 1 --impressions 60 --fingers left_ring,left_thumb --format an2";
    let whole = Here::new();
    succeed(&mut whole.generate(&format!("{job} --out a.zip")));
    for (out, journal, torn) in [
        ("a.zip", ".a.zip.journal", ".a.zip.partial"),
        ("a", "a/.ridgesmith-journal", "a/raw/1_3.an2"),
        ("a --shard 0/1", ".a.partial/.ridgesmith-journal", ".a.partial/raw/1_3.an2"),
    ] {
        let (here, job, name) = (Here::new(), format!("{job} --out {out}"), out.split(' ').next().unwrap());
        drop(here.start(&job, journal));
        assert!(!here.path("a/metadata.csv").exists() && here.path(name).exists() == (out == "a"));
        let mut file = fs::read(here.path(torn)).unwrap();
        let middle = file.len() / 2;
        file[middle] ^= 1;
        fs::write(here.path(torn), file).unwrap();

        assert!(succeed(&mut here.generate(&job)).contains("kept from before"));
        assert!(here.read(name) == whole.read("a.zip") && here.entries() == [name], "{out}");
        assert!(name == "a" || fs::read(here.path(name)).unwrap() == fs::read(whole.path(name)).unwrap());
        assert!(succeed(&mut here.generate(&job)).contains("already complete"));
    }
}

#[cfg(unix)]
#[test]
fn an_unfinished_job_keeps_its_drawn_seed_and_its_place() {
    let (here, journal) = (Here::new(), "a/.ridgesmith-journal");
    let endless = "fingerprints --impressions 100000 --out a";
    let mut first = here.start(endless, journal);
    fail(&mut here.generate(endless), 1, "another process");
    common::terminate(&first.0);
    assert_eq!(first.0.wait().unwrap().code(), Some(1));
    let before = here.read("a");
    fail(&mut here.generate("fingerprints --out a"), 1, "unfinished job with `impressions` 100000");
    assert!(here.read("a") == before);

    let second = here.start(endless, journal);
    let noted = before[".ridgesmith-journal"].split(|&byte| byte == b'\n').count();
    wait_until("it has gone further", || lines(&here.path(journal)) > noted);
    drop(second);
    let after = here.read("a");
    assert!(before.iter().all(|(name, file)| after[name].starts_with(file)));
}

#[test]
fn another_job_may_take_the_name_of_an_unfinished_zip() {
    let here = Here::new();
    drop(here.start("fingerprints --seed 1 --impressions 100000 --out a.zip", ".a.zip.journal"));
    succeed(&mut here.generate("fingerprints --seed 2 --out a.zip"));
    assert!(here.entries() == ["a.zip"] && here.read("a.zip").len() == 5);
}

#[test]
fn shards_together_are_the_whole_job_and_are_made_once() {
    let here = Here::new();
    let job = "fingerprints --seed 7 --count 5 --impressions 2";
    succeed(&mut here.generate(&format!("{job} --out whole")));
    let images = |name: &str| here.read(name).into_iter().filter(|(name, _)| name.starts_with("raw/"));
    let shards = [("0/3", "s/0"), ("1/3", "s/1.zip"), ("2/3", "s/2")];
    let run = |(shard, out)| here.generate(&format!("{job} --shard {shard} --out {out}"));
    shards.into_iter().for_each(|shard| _ = succeed(&mut run(shard)));
    assert!(
        shards.into_iter().flat_map(|(_, out)| images(out)).collect::<Files>() == images("whole").collect()
    );

    let before = here.read("s");
    // A finished shard does not even load the runtime.
    shards.into_iter().for_each(|shard| _ = succeed(run(shard).env("ORT_DYLIB_PATH", "missing")));
    fail(&mut run(("2/3", "s/0")), 1, "already exists");
    fail(&mut run(("2/3", "s/1.zip")), 1, "`seed` 8");
    fail(&mut run(("0/6", "s/3")), 2, "--shard");
    fail(&mut here.generate("fingerprints --count 2 --shard 0/2 --out s/3"), 2, "--seed");
    assert!(here.read("s") == before && contains(&before["2/request.json"], "\"seed\": 10"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_one_clear_message_and_the_job_carries_on_later() {
    let (here, job) = (Here::new(), "fingerprints --seed 1 --count 3 --out a.zip");
    std::os::unix::fs::symlink("/dev/full", here.path(".a.zip.partial")).unwrap();
    let outcome = here.generate(job).output().unwrap();
    let message = String::from_utf8(outcome.stderr).unwrap();
    assert_eq!((outcome.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(message.contains("a.zip is not complete: No space left on device"), "{message}");
    fs::remove_file(here.path(".a.zip.partial")).unwrap();
    succeed(&mut here.generate(job));
    assert!(here.entries() == ["a.zip"] && here.read("a.zip").len() == 7);
}
