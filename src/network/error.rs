//! The failures of a GPU.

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
