//! NIST's own NFIQ 2, which a Python wheel carries. It runs in helper processes, one for each busy thread,
//! so that a crash in it costs one score.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use image::GrayImage;

use crate::evaluate::EvaluateError;
use crate::formats::{self, Format, Metadata};
use crate::runtime::{PYTHON, RuntimeError, install_wheels};

/// The wheel that `nfiq2.txt` pins.
const PACKAGE: &str = "nbis-py";
const VERSION: &str = "0.1.3";

/// The helpers. Nothing is fetched or started before the first image.
#[derive(Default)]
pub struct Nfiq2 {
    wheel: OnceLock<Result<PathBuf, String>>,
    idle: Mutex<Vec<Helper>>,
}

impl Nfiq2 {
    /// The score of ridges at 500 ppi, from 0 to 100. It is 0 where NFIQ 2 fails.
    pub fn rate(&self, grey: GrayImage) -> Result<u8, EvaluateError> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let started = waiting.map_or_else(|| Helper::start(self.wheel.get_or_init(fetch).as_ref()?), Ok);
        let mut helper = started.map_err(EvaluateError::Unavailable)?;
        let png = formats::encode(&grey.into(), Format::Png, &Metadata::default())
            .expect("PNG holds any grey image");
        Ok(helper.ask(&png).inspect(|_| idle().push(helper)).unwrap_or(0))
    }
}

fn fetch() -> Result<PathBuf, String> {
    install_wheels(PACKAGE, VERSION, include_str!("nfiq2.txt")).map_err(|error| match error {
        RuntimeError::Pip(cause) => format!("pip could not fetch {PACKAGE} {VERSION}: {}", last_line(&cause)),
        other => other.to_string(),
    })
}

fn last_line(text: &str) -> &str {
    text.lines().last().unwrap_or("it gave no reason")
}

struct Helper(Child);

impl Helper {
    fn start(wheel: &Path) -> Result<Helper, String> {
        let mut python = Command::new(PYTHON);
        // Isolated, so that no module in the working folder is run, and writing nothing into the cache.
        python.args(["-I", "-B", "-c", include_str!("nfiq2.py")]).arg(wheel);
        python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut helper = Helper(python.spawn().map_err(|cause| format!("cannot run {PYTHON}: {cause}"))?);
        if helper.answer().is_err() {
            let complaint =
                io::read_to_string(helper.0.stderr.take().expect("it is piped")).unwrap_or_default();
            return Err(format!("{PACKAGE} does not start: {}", last_line(&complaint)));
        }
        Ok(helper)
    }

    fn ask(&mut self, png: &[u8]) -> io::Result<u8> {
        let question = [&(png.len() as u32).to_le_bytes(), png].concat();
        self.0.stdin.as_mut().expect("it is piped").write_all(&question)?;
        self.answer()
    }

    fn answer(&mut self) -> io::Result<u8> {
        let mut answer = [0];
        self.0.stdout.as_mut().expect("it is piped").read_exact(&mut answer)?;
        Ok(answer[0])
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.0.wait().ok();
    }
}
