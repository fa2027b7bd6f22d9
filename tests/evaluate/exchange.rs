//! Pairs for another matcher, and its scores.

use ridgesmith::imaging::Random;

use super::*;
use crate::common::fail;

/// Exports the pairs, and scores them as a matcher that misses the people numbered 1 would.
fn scored_rows(scratch: &Scratch) -> Vec<[String; 3]> {
    succeed(&mut scratch.command("evaluate fake --real real --out out --export-pairs"));
    let row = |(number, line): (usize, &str)| {
        let [probe, reference, mated] = Vec::from_iter(line.split(',')).try_into().unwrap();
        assert!(scratch.path("out/images").join(probe).is_file(), "{probe}");
        let score = if mated == "true" { 0.75 } else { 0.25 + number as f64 / 1024.0 };
        [
            probe.into(),
            reference.into(),
            if probe.contains("/1_") { String::new() } else { score.to_string() },
        ]
    };
    scratch.text("out/pairs.csv").lines().skip(1).enumerate().map(row).collect()
}

#[test]
fn scores_come_back_however_they_were_saved() {
    let scratch = Scratch::with_sets();
    let rows = scored_rows(&scratch);
    assert_eq!(rows.len(), 66 + 66 + 144);
    let table = |head: &str, line: fn(&[String; 3]) -> String| {
        scratch.put("scores.csv", head.to_owned() + &String::from_iter(rows.iter().map(line)));
        scratch.report("fake --real real --scores scores.csv")
    };
    let plain = table("probe,reference,score\n", |row| row.join(",") + "\n");
    assert_eq!(plain["real"]["verification"]["eer"]["percent"], 0.0);
    assert_eq!(
        (&plain["matcher"], &plain["synthetic"]["mated"]["mean"]),
        (&"imported".into(), &0.625.into())
    );
    assert_eq!(plain["synthetic"]["identification"]["cmc"][0]["count"], 5);
    // So few pairs cannot tell what chance scores on an unknown scale.
    assert_eq!(status(&plain, "privacy"), "not_measured");

    let spreadsheet =
        table("\u{feff}My scores;;\r\n;;\r\nScore;Probe;Gallery\r\n", |[probe, reference, score]| {
            format!("{};{probe};{reference}\r\n;;\r\n", score.replace('.', ","))
        });
    let both_ways = table("probe\treference\tscore\n", |[probe, reference, score]| {
        let windows = format!("C:\\images\\{}", reference.replace('/', "\\"));
        format!("{windows}\t{probe}\t{score}\n{probe}\t{reference}\t{score}\nprobe\treference\tscore\n")
    });
    let own_paths = table("probe,reference,score\n", |row| {
        row.join(",").replace(".png.png", ".png").replace("synthetic/", "") + "\n"
    });
    assert!(spreadsheet == plain && both_ways == plain && own_paths == plain);
}

/// The verdicts on 150 synthetic and 150 real people whose scores have an exponential tail, like VeriFinger's.
fn verdicts(synthetic_stretch: f64, planted: &str) -> [String; 2] {
    let (scratch, mut random) = (Scratch::new(), Random::new("scores", &[]));
    let sets = ["synthetic", "real"].into_iter();
    let names: Vec<_> =
        sets.flat_map(|set| (0..150).map(move |image| format!("{set}/{image}.png"))).collect();
    let mut table = format!("probe,reference,score\n{planted}\n");
    for (place, name) in names.iter().enumerate() {
        scratch.put(name, "");
        for other in &names[..place] {
            let stretch = if place < 150 { synthetic_stretch } else { 1.0 };
            table +=
                &format!("{other},{name},{:.2}\n", -12.0 * stretch * f64::from(1.0 - random.unit()).log10());
        }
    }
    scratch.put("scores.csv", table);
    let report = scratch.report("synthetic --real real --scores scores.csv");
    ["privacy", "variety"].map(|question| status(&report, question).into())
}

#[test]
fn another_matchers_scale_is_learnt_from_the_real_strangers() {
    assert_eq!(verdicts(1.0, ""), ["pass", "pass"]);
    assert_eq!(verdicts(1.0, "synthetic/3.png,real/9.png,150"), ["fail", "pass"]);
    // No two fingers are the same, but strangers match far too often.
    assert_eq!(verdicts(1.5, ""), ["pass", "fail"]);
}

#[test]
fn doubtful_scores_are_refused_with_their_cause() {
    let scratch = Scratch::new();
    ["a", "b", "c"].iter().for_each(|name| scratch.put(&format!("set/{name}.png"), ""));
    let pair = "probe,reference,score\nsynthetic/a.png,synthetic/b.png";
    for (table, words) in [
        ("a,b,c\n1,2,3".into(), "needs the columns"),
        ("probe,reference,score\n".into(), "holds no scores"),
        (format!("{pair},high"), "line 2: \"high\" is not a score"),
        (format!("{pair},inf"), "is not a score"),
        (format!("{pair},12,5"), "decimal comma"),
        (format!("{pair},\"1,234\""), "decimals or thousands"),
        (format!("{pair},\"1,5\"\nsynthetic/a.png,synthetic/c.png,1.234"), "mix decimal points"),
        (format!("{pair},1\nsynthetic/a.png,real/b.png,2"), "line 3: \"real/b.png\" is not an image"),
    ] {
        scratch.put("scores.csv", table);
        fail(&mut scratch.command("evaluate set --out out --scores scores.csv"), 1, words);
    }
}
