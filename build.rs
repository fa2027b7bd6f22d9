//! Lets the trainer find libtorch at run time where it was at build time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Only set with the `train` feature, by torch-sys.
    if let Ok(folder) = std::env::var("DEP_TCH_LIBTORCH_LIB") {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
