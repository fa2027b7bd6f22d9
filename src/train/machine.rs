//! The hardware that a run trains on. It may change when the run is resumed.

use tch::Kind;

use super::TrainError;
use super::recipe::up_to;
use crate::runtime::Device;

/// The number format of the convolutions. Weights and optimiser state are always in single precision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Precision {
    /// bf16 on a CPU with AVX-512 BF16, and fp32 everywhere else
    Auto,
    /// Single precision
    Fp32,
    /// bfloat16, which is slow on hardware without it
    Bf16,
}

/// The hardware that the user asks for.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Hardware")]
pub struct MachineOptions {
    /// auto, cpu, cuda or cuda:N. Only auto falls back to the CPU
    #[arg(long, default_value_t = Device::Auto)]
    device: Device,
    /// CPU threads [default: one for each core]
    #[arg(long, value_parser = up_to(1024))]
    threads: Option<usize>,
    /// The number format of the convolutions
    #[arg(long, value_enum, default_value_t = Precision::Auto)]
    precision: Precision,
}

/// Where, and in which number format, networks compute.
#[derive(Debug, Clone, Copy)]
pub struct Machine {
    /// The device that holds the tensors.
    pub device: tch::Device,
    /// The format of the convolutions.
    pub kind: Kind,
}

impl MachineOptions {
    /// Sets the process's thread counts, and finds the device.
    pub fn start(&self) -> Result<Machine, TrainError> {
        if let Some(threads) = self.threads {
            tch::set_num_threads(threads as i32);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
            pool.build_global().expect("nothing has used the thread pool yet");
        }
        let device = match self.device {
            Device::Cpu => tch::Device::Cpu,
            Device::Cuda(number) => cuda(number)?,
            Device::Auto => cuda(0).unwrap_or_else(|error| {
                tracing::info!("{error}; using the CPU");
                tch::Device::Cpu
            }),
        };
        let kind = match self.precision {
            Precision::Bf16 => Kind::BFloat16,
            Precision::Auto if !device.is_cuda() && cpu_has_bf16() => Kind::BFloat16,
            Precision::Auto | Precision::Fp32 => Kind::Float,
        };
        tracing::info!("device {device:?}, {kind:?} convolutions, {} CPU threads", tch::get_num_threads());
        Ok(Machine { device, kind })
    }
}

fn cuda(number: u8) -> Result<tch::Device, TrainError> {
    // The linker drops this library, because nothing calls it: it registers its kernels as it loads.
    // SAFETY: it is libtorch's own, made to be loaded beside the libtorch that is linked, and never unloaded.
    let library = unsafe { libloading::Library::new(libloading::library_filename("torch_cuda")) };
    let cause = |error: libloading::Error| std::error::Error::source(&error).unwrap_or(&error).to_string();
    let missing =
        |error| TrainError::Cuda(format!("{} (`make train CUDA=1` fetches its libraries)", cause(error)));
    std::mem::forget(library.map_err(missing)?);
    match tch::Cuda::device_count() {
        count if i64::from(number) < count => Ok(tch::Device::Cuda(number.into())),
        count => Err(TrainError::Cuda(format!("there is no GPU {number}, as libtorch sees {count}"))),
    }
}

fn cpu_has_bf16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
