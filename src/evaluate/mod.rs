//! Measuring a set of images: its realism, privacy and variety.

pub mod fid;
