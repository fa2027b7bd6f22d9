//! Telling glibc's allocator what each command needs. Other allocators are left as they are.

use std::ffi::c_int;
use std::num::NonZeroUsize;

const M_TRIM_THRESHOLD: c_int = -1;
const M_MMAP_THRESHOLD: c_int = -3;
#[cfg(feature = "train")]
const M_MMAP_MAX: c_int = -4;
const M_ARENA_MAX: c_int = -8;

/// For making samples. Each allocates and frees planes of a megabyte or so. By default glibc hands them
/// back to the kernel, and faulting them in again takes 7% of a photo's time.
pub fn keep_freed_planes(workers: NonZeroUsize) {
    /// More than one sample has in use at once.
    const KEPT_BYTES: c_int = 32 << 20;
    /// More than any of a sample's planes. An upload's larger buffers still go straight back.
    const LARGEST_KEPT_BLOCK_BYTES: c_int = 8 << 20;

    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK_BYTES);
    // Each arena keeps that much, and by default every thread that ever handles an upload gets its own.
    mallopt(M_ARENA_MAX, workers.get().div_ceil(2).try_into().unwrap_or(c_int::MAX));
}

/// For training. Every step frees tensors that the next one needs again, and faulting them back in takes a
/// tenth of a StyleGAN's time.
#[cfg(feature = "train")]
pub fn keep_freed_tensors() {
    mallopt(M_TRIM_THRESHOLD, c_int::MAX);
    mallopt(M_MMAP_MAX, 0);
}

/// For reading a large set. The few bytes that are kept of each image would otherwise land between freed
/// buffers, and strand about 20 kB of heap for each entry of a compressed zip.
pub fn return_freed_buffers() {
    /// Less than the state of a zip's decompressor.
    const LARGEST_KEPT_BLOCK_BYTES: c_int = 32 << 10;

    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK_BYTES);
}

/// Hands the free pages inside the heap back to the kernel, to make room for something large.
pub fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    malloc_trim(0);
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn mallopt(_: c_int, _: c_int) {}

// SAFETY: these are glibc's declarations. Both accept any integers, from any thread.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
unsafe extern "C" {
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    safe fn malloc_trim(kept_bytes: usize) -> c_int;
}
