//! The output folder, and the finished work in its `cache`.
//!
//! Each piece of work is a file named by a digest of all that went into it, and appears by one rename. So a
//! file that exists is whole and up to date, and runs that are killed or that overlap need no locks.

use std::fmt::Debug;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::EvaluateError;
use crate::formats::write_whole;

const CACHE: &str = "evaluate-cache";
/// Counts the changes to what cached files hold, within one release.
const LAYOUT: u32 = 1;

/// A digest of the inputs to some work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

impl Key {
    pub fn new(input: &impl Debug) -> Key {
        Key([0; 32]).and(&(env!("CARGO_PKG_VERSION"), LAYOUT, input))
    }

    pub fn and(self, input: &impl Debug) -> Key {
        self.and_bytes(format!("{input:?}").as_bytes())
    }

    pub fn and_bytes(self, input: &[u8]) -> Key {
        Key(Sha256::new_with_prefix(self.0).chain_update(input).finalize().into())
    }

    pub fn and_keys(self, keys: impl IntoIterator<Item = Key>) -> Key {
        keys.into_iter().fold(self, |key, other| key.and_bytes(&other.0))
    }

    /// A number that is as good as random.
    pub fn number(self) -> u64 {
        u64::from_le_bytes(*self.0.first_chunk().expect("a key is longer than a number"))
    }
}

/// An output folder.
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// Takes a folder that is new, empty, or an earlier evaluation's.
    pub fn open(folder: &Path) -> Result<Store, EvaluateError> {
        // Asked in this order, a shard that starts at the same moment cannot make the folder look taken.
        let has_files = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
        if has_files && !folder.join(CACHE).is_dir() {
            return Err(EvaluateError::Occupied(folder.into()));
        }
        let cache = folder.join(CACHE);
        fs::create_dir_all(&cache).map_err(|cause| EvaluateError::Write { path: cache, cause })?;
        Ok(Store { folder: folder.into() })
    }

    /// The result that is stored under the key. If there is none, it is made and stored.
    pub fn keep<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T, EvaluateError>,
    ) -> Result<T, EvaluateError> {
        let name = format!("{CACHE}/{}.json", hex::encode(&key.0[..16]));
        // A file that a power cut has damaged is made again.
        let stored =
            fs::read(self.folder.join(&name)).ok().and_then(|file| serde_json::from_slice(&file).ok());
        if let Some(stored) = stored {
            return Ok(stored);
        }
        let made = make()?;
        self.write(&name, |file| Ok(serde_json::to_writer(file, &made)?))?;
        Ok(made)
    }

    /// Writes a file of the folder, whole or not at all.
    pub fn write(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), EvaluateError> {
        let path = self.folder.join(name);
        let write = || {
            fs::create_dir_all(path.parent().expect("it is inside the folder"))?;
            write_whole(&path, &self.folder.join(CACHE), fill)
        };
        write().map_err(|cause| EvaluateError::Write { path, cause })
    }
}
