//! Where a training step's gradient is computed.

/// The hardware for training.
#[derive(Debug)]
pub enum Device {
    /// Every core of the current rayon pool.
    Cpu,
    /// A GPU.
    #[cfg(feature = "gpu")]
    Gpu(super::Gpu),
}

/// A GPU cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    /// The `gpu` feature is off.
    #[error("this build has no GPU support: install ctfrac with `--features gpu`, or leave out --gpu")]
    NotBuilt,
    /// No device could be opened.
    #[error("cannot open a GPU ({0}): install its Vulkan driver, or leave out --gpu")]
    NoGpu(String),
    /// The device failed during a pass.
    #[error("the GPU failed ({0}): run again to resume, with or without --gpu")]
    Failed(String),
}

impl Device {
    /// The fastest GPU.
    pub fn gpu() -> Result<Device, DeviceError> {
        #[cfg(feature = "gpu")]
        return super::Gpu::open().map(Device::Gpu);
        #[cfg(not(feature = "gpu"))]
        Err(DeviceError::NotBuilt)
    }

    /// Its name, for people.
    pub fn name(&self) -> &str {
        match self {
            Device::Cpu => "the CPU",
            #[cfg(feature = "gpu")]
            Device::Gpu(gpu) => &gpu.name,
        }
    }
}
