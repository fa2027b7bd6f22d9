//! The enhance module.
