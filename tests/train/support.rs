//! Made-up training images, and the trainer as a user runs it.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use image::{DynamicImage, Rgb, RgbImage};
use ridgesmith::imaging::{Plane, Random};
use ridgesmith::runtime::{Device, Input, Runtime};
use tch::Tensor;
use tempfile::TempDir;

/// A speckled disc of stripes on paper, with ridges as far apart as a finger's at `scale` times 500 ppi.
pub fn print(seed: u64, scale: usize) -> DynamicImage {
    let mut random = Random::new("test print", &[seed]);
    let (sine, cosine) = random.between(0.0, TAU).sin_cos();
    let plane = Plane::from_fn(162, 177, |x, y| {
        let (x, y) = (x as f32 - 80.0, y as f32 - 88.0);
        let inside = ((76.0 - x.hypot(y)) / 4.0).clamp(0.0, 1.0);
        // Ridges far narrower than their valleys: a guide's wave does not hold that, so it has to be learnt.
        let ridge = (0.5 + 0.5 * ((x * cosine + y * sine) * TAU / 9.5).sin()).powi(4);
        0.9 - inside * (0.15 + 0.6 * ridge + random.around(0.0, 0.02))
    });
    plane.enlarge(scale).to_grey().into()
}

/// The same in the colour of skin.
pub fn photo(seed: u64) -> DynamicImage {
    let grey = print(seed, 1).to_luma8();
    let skin = |x, y| Rgb([150, 90, 60].map(|base| base + grey[(x, y)][0] / 4));
    RgbImage::from_fn(grey.width(), grey.height(), skin).into()
}

/// A temporary working folder with images in `data`.
pub struct Lab(TempDir);

impl Lab {
    pub fn with(images: impl IntoIterator<Item = DynamicImage>) -> Lab {
        let lab = Lab(TempDir::new().unwrap());
        std::fs::create_dir(lab.path("data")).unwrap();
        for (number, image) in images.into_iter().enumerate() {
            image.save(lab.path(&format!("data/{number}.png"))).unwrap();
        }
        lab
    }

    pub fn with_prints() -> Lab {
        Lab::with((0..3).map(|seed| print(seed, 1)))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        self.write_bytes(name, text.as_bytes());
    }

    pub fn write_bytes(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// The trainer with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ridgesmith-train"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    /// The log of a command that must succeed.
    pub fn succeed(&self, arguments: &str) -> String {
        self.run(arguments, &[0])
    }

    /// The log of a command that must be refused, and not by a panic.
    pub fn refuse(&self, arguments: &str) -> String {
        self.run(arguments, &[1, 2])
    }

    fn run(&self, arguments: &str, codes: &[i32]) -> String {
        let output = self.command(arguments).output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code().is_some_and(|code| codes.contains(&code)), "{arguments}: {log}");
        log
    }
}

/// The arguments of a quick run on one CPU thread.
pub fn fit(preset: &str, rest: &str) -> String {
    format!("fit {preset} --data data --device cpu --threads 1 --batch 2 --width 16 --blocks 1 {rest}")
}

/// The bytes of a file of StyleGAN weights or outputs.
pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/stylegan/{name}.safetensors", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// What a model draws in ONNX Runtime.
pub fn draw(model: &[u8], inputs: &[(&str, Tensor)]) -> Tensor {
    let flatten = |(_, tensor): &(&str, Tensor)| -> (Vec<usize>, Vec<f32>) {
        (
            tensor.size().iter().map(|&length| length as usize).collect(),
            tensor.reshape(-1).try_into().unwrap(),
        )
    };
    let arrays: Vec<_> = inputs.iter().map(flatten).collect();
    let inputs: Vec<_> = inputs
        .iter()
        .zip(&arrays)
        .map(|((name, _), (shape, values))| Input { name, shape, values })
        .collect();
    let output = Runtime::load(Device::Cpu).unwrap().session(model).unwrap().run(&inputs).unwrap();
    Tensor::from_slice(&output.values)
        .reshape(output.shape.iter().map(|&length| length as i64).collect::<Vec<_>>())
}

/// A child process that is killed when the test lets go of it, even by failing.
pub struct Background(pub Child);

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// The lines of a `figures.jsonl`.
pub fn figures(path: &Path) -> Vec<serde_json::Value> {
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
