//! `ridgesmith-train`, run as a user runs it.
#![cfg(feature = "train")]

mod import;
mod latent;
mod refusals;
mod resume;
mod round_trip;
mod support;
