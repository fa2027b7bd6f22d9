//! A model's bytes, and the faster forms that are made of them.

use std::fs;
use std::path::{Component, Path};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use bytes::Bytes;
use fearless_simd::Level;

use crate::kernels::Method;
use crate::onnx::fuse::Fused;
use crate::onnx::{ModelFile, halved};

/// The files are read once, so one that changes later cannot belie the version. Each form is made when a worker
/// first needs it, and then shared.
pub(super) struct Files {
    pub onnx: Bytes,
    /// The graph that a CPU runs in its place, if the file carries one.
    pub int8: Option<Bytes>,
    /// The files that the graph keeps its weights in, by name, as PyTorch's exporter does by default.
    pub weights: Vec<(String, Arc<[u8]>)>,
    /// The session of `onnx` that was opened last for pictures that overflow in int8.
    pub exact: Mutex<Weak<Mutex<ort::session::Session>>>,
    fused: OnceLock<Option<Arc<Fused>>>,
    half: OnceLock<Option<Vec<u8>>>,
}

impl Files {
    /// Reads the files of `weights` that the graph names.
    pub fn new<'a>(
        onnx: Bytes,
        int8: Option<Vec<u8>>,
        folder: &Path,
        weights: impl IntoIterator<Item = &'a String>,
    ) -> Result<Files, String> {
        let weights = weights.into_iter().map(|name| Ok((name.clone(), weight_file(folder, name)?)));
        let weights = weights.collect::<Result<_, String>>()?;
        let (exact, fused, half) = Default::default();
        Ok(Files { onnx, int8: int8.map(Bytes::from), weights, exact, fused, half })
    }

    /// The graph for a CPU, unless there is a [`fused`](Self::fused) one.
    pub fn for_cpu(&self) -> &Bytes {
        self.int8.as_ref().unwrap_or(&self.onnx)
    }

    /// That graph with our own kernels, if any suits it.
    pub fn fused(&self) -> Option<&Arc<Fused>> {
        let fuse = || {
            let (file, level) = (ModelFile::parse(self.for_cpu().clone()).ok()?, Level::new());
            match self.int8 {
                Some(_) => Fused::of_int8(&file, level, Method::best(level)).map(Arc::new),
                None => Fused::of(&file, level).map(Arc::new),
            }
        };
        self.fused.get_or_init(fuse).as_ref()
    }

    /// The graph for a GPU. One that has proved faithful in 8 bits is so in 16.
    pub fn for_gpu(&self) -> &[u8] {
        let half = self.half.get_or_init(|| self.int8.as_ref().and_then(|_| halved(&self.onnx).ok()));
        half.as_deref().unwrap_or(&self.onnx)
    }
}

fn weight_file(folder: &Path, name: &str) -> Result<Arc<[u8]>, String> {
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(format!("its weights are in {name:?}, outside its folder"));
    }
    fs::read(folder.join(name))
        .map(Arc::from)
        .map_err(|cause| format!("its weights are in {name:?}: {cause}"))
}
