//! Shards, resuming, and the output folder.

use super::*;
use crate::common::fail;

#[test]
fn shards_add_up_to_the_whole_and_are_not_scored_twice() {
    let scratch = Scratch::with_sets();
    // Files that give no template make many pairs cheaply, and so several parts.
    (0..1100).for_each(|number| scratch.put(&format!("fake/empty{number}.png"), number.to_string()));
    let whole = scratch.report("fake --real real");
    let closest = scratch.text("out/closest.csv");
    fs::remove_dir_all(scratch.path("out")).unwrap();

    let shard = |index| scratch.command(&format!("evaluate fake --real real --out out --shard {index}/3"));
    let answers = std::thread::scope(|scope| {
        [0, 1, 2]
            .map(|index| scope.spawn(move || succeed(&mut shard(index))))
            .map(|shard| shard.join().unwrap())
    });
    assert!(answers.iter().all(|answer| answer.contains("pairs scored")), "{answers:?}");
    assert!(!scratch.path("out/report.json").exists());
    for again in ["1/3", "0/1"] {
        let answer =
            succeed(&mut scratch.command(&format!("evaluate fake --real real --out out --shard {again}")));
        assert!(answer.contains("no pairs left"), "{answer}");
    }
    assert_eq!(
        (scratch.report("fake --real real"), scratch.text("out/closest.csv")),
        (whole.clone(), closest)
    );

    // What a power cut has damaged is done again.
    for name in read_folder(&scratch.path("out/evaluate-cache")).keys().step_by(2) {
        scratch.put(&format!("out/evaluate-cache/{name}"), "{\"mated\":");
    }
    assert_eq!(scratch.report("fake --real real"), whole);
}

#[test]
fn a_limit_on_pairs_is_admitted_and_an_exact_copy_is_found_despite_it() {
    let scratch = Scratch::new();
    (1..=12).for_each(|person| {
        scratch.put(&format!("{}/{person}.png", ["fake", "real"][person as usize % 2]), print(person, 0))
    });
    (0..300).for_each(|number| scratch.put(&format!("fake/empty{number}.png"), ""));
    scratch.put("fake/copy.png", print(1, 0));
    let report = scratch.report("fake --real real --privacy-pairs 1");
    assert_eq!(
        [&report["privacy"]["scores"]["pairs"], &report["privacy"]["possible_pairs"]],
        [128 * 6, 307 * 6]
    );
    assert_eq!(
        (status(&report, "privacy"), &report["privacy"]["closest"][0]["same_pixels"]),
        ("fail", &true.into())
    );
}

#[test]
fn other_files_and_wrong_flags_are_refused() {
    let scratch = Scratch::new();
    scratch.put("set/a.png", "");
    scratch.put("taken/report.html", "mine");
    for (arguments, code, words) in [
        ("set --out taken", 1, "holds other files"),
        ("set --out set/report", 1, "inside a set"),
        ("nowhere --out out", 1, "cannot open nowhere"),
        ("set --out out --shard 3/3", 2, "I/N"),
        ("set --out out --pairs 0", 2, "whole number"),
        ("set --out out --ppi 5", 2, "--ppi"),
        ("set --out out --shard 0/2 --export-pairs", 2, "cannot be used with"),
    ] {
        fail(&mut scratch.command(&format!("evaluate {arguments}")), code, words);
    }
    assert!(scratch.text("taken/report.html") == "mine" && !scratch.path("out").exists());
}
