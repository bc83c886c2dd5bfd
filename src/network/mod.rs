//! The posterior estimator: input features, the encoder, the spline flow and the model file.

mod architecture;
pub(crate) mod cpu;
mod device;
mod error;
pub(crate) mod features;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod graph;
mod lattice;
pub(crate) mod model;
pub(crate) mod objective;
mod outliers;
pub(crate) mod resnet;
pub(crate) mod spline;
#[cfg(test)]
mod tests;

pub use architecture::Architecture;
pub(crate) use cpu::CpuGraph;
pub use device::Device;
pub use error::DeviceError;
pub(crate) use features::Features;
#[cfg(feature = "gpu")]
pub(crate) use gpu::Gpu;
pub(crate) use graph::{Graph, Layer};
pub use model::{Calibration, Model, Provenance};
pub(crate) use objective::{Example, Prediction};
pub(crate) use resnet::Network;
pub(crate) use spline::{Scale, Spline};
