//! Running the real binary as a service: access, overload, faults, limits, logs and users' own files.

#![cfg(target_os = "linux")]

mod access;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod fuzz;
mod limits;
mod load;
mod observe;
mod overload;
mod reload;
mod saved;
mod shims;

/// Minutes of work, which no test waits for.
const ENDLESS: &str = "GET /v1/datasets/fingerphotos.zip?count=100000";

/// Each route that does work.
const WORK: [&str; 7] = [
    "POST /v1/fingerprints",
    "POST /v1/fingerphotos",
    "GET /v1/fingerprints/1",
    "GET /v1/fingerphotos/1",
    "GET /v1/datasets/fingerprints.zip",
    "GET /v1/datasets/fingerphotos.zip",
    "POST /v1/enhance",
];
