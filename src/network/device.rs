//! Where a training step's gradient is computed.

use super::DeviceError;

/// The hardware for training.
#[derive(Debug)]
pub enum Device {
    /// Every core of the current rayon pool.
    Cpu,
    /// A GPU.
    #[cfg(feature = "gpu")]
    Gpu(super::Gpu),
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
