//! A run survives a kill, and is resumed only as itself.

use std::process::Stdio;
use std::time::Duration;

use crate::support::{Background, Lab, figures, fit, print};

#[test]
fn a_killed_run_ends_with_the_weights_of_an_unbroken_one() {
    let lab = Lab::with_prints();
    let run = |folder| fit("guided-print", &format!("--steps 300 --save-every 20 --out {folder}"));
    lab.succeed(&run("unbroken"));

    let mut victim = Background(lab.command(&run("killed")).stderr(Stdio::null()).spawn().unwrap());
    while !lab.path("killed/samples/0000060.png").exists() {
        assert_eq!(victim.0.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(1));
    }
    drop(victim);
    assert!(!lab.path("killed/model.onnx").exists());

    let log = lab.succeed(&run("killed"));
    assert!(log.contains("resuming after step") && !log.contains("after step 0"), "{log}");
    assert!(lab.read("killed/model.onnx") == lab.read("unbroken/model.onnx"));
    let losses = |folder: &str| -> Vec<_> {
        let lines = figures(&lab.path(folder).join("figures.jsonl"));
        lines.iter().map(|line| [line["step"].clone(), line["critic"].clone(), line["l1"].clone()]).collect()
    };
    assert_eq!(losses("killed"), losses("unbroken"));
    assert_eq!(losses("killed").len(), 15);
}

#[test]
fn other_options_or_images_are_refused_and_change_nothing() {
    let lab = Lab::with_prints();
    lab.succeed(&fit("guided-print", "--out run --steps 2 --seed 5"));
    let checkpoint = lab.read("run/checkpoint.safetensors");

    assert!(lab.refuse(&fit("guided-print", "--out run --steps 2")).contains("started with --seed 5:"));
    assert!(lab.refuse(&fit("guided-photo", "--out run --steps 2 --seed 5")).contains("with guided-print:"));
    print(9, 1).save(lab.path("data/0.png")).unwrap();
    assert!(lab.refuse(&fit("guided-print", "--out run --steps 2 --seed 5")).contains("other images"));
    assert!(lab.read("run/checkpoint.safetensors") == checkpoint);
}

#[test]
fn two_processes_cannot_train_in_one_folder() {
    let lab = Lab::with_prints();
    let run = fit("guided-print", "--out run --steps 1000000");
    let mut first = Background(lab.command(&run).stderr(Stdio::null()).spawn().unwrap());
    while !lab.path("run/options.json").exists() {
        assert_eq!(first.0.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(lab.refuse(&run).contains("another process is training"));
}
