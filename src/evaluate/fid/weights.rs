//! The feature network's weights, from the Hugging Face Hub by way of the user's cache.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use super::{FeatureNetwork, FidError};
use crate::formats::write_whole;
use crate::runtime::{RuntimeError, cache_folder};

const REVISION: &str = "491b427b45c94c7fb0e78b5474cc919aff584bbf";
const SHA256: &str = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612";
const BYTES: u64 = 46_807_446;
/// A machine without a connection should say so soon.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Enough for 0.5 Mbit/s.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(900);

/// The bytes of the published safetensors file, and of no other.
pub fn read() -> Result<Vec<u8>, FidError> {
    let folder = cache_folder()?;
    let path = folder.join("resnet18.a1_in1k.safetensors");
    if !path.exists() {
        // Hugging Face's own clients take a mirror from this variable.
        let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let url = format!("{hub}/{}/resolve/{REVISION}/model.safetensors", FeatureNetwork::NAME);
        tracing::info!("fetching {} into {}", FeatureNetwork::NAME, folder.display());
        let failed = |cause: Box<dyn Error>| FidError::Fetch {
            url: url.clone(),
            path: path.clone(),
            cause: cause.to_string(),
        };
        fetch(&url, &folder, &path).map_err(failed)?;
    }
    let bytes = fs::read(&path).map_err(|cause| RuntimeError::Load(path.clone(), cause.to_string()))?;
    if is_published(&bytes) { Ok(bytes) } else { Err(FidError::Damaged(path)) }
}

/// The file appears by one rename, so a killed or concurrent download leaves no part of it.
fn fetch(url: &str, folder: &Path, path: &Path) -> Result<(), Box<dyn Error>> {
    #[expect(deprecated, reason = "a public file with a pinned checksum needs no post-quantum secrecy")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let request = ureq::get(url).config().tls_config(tls.build());
    let request = request.timeout_connect(Some(CONNECT_TIMEOUT)).timeout_global(Some(DOWNLOAD_TIMEOUT));
    let bytes = request.build().call()?.into_body().into_with_config().limit(2 * BYTES).read_to_vec()?;
    if !is_published(&bytes) {
        return Err("its checksum is wrong".into());
    }
    fs::create_dir_all(folder)?;
    Ok(write_whole(path, folder, |file| file.write_all(&bytes))?)
}

fn is_published(bytes: &[u8]) -> bool {
    hex::encode(Sha256::digest(bytes)) == SHA256
}
