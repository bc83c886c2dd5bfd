//! The posterior estimator: input features, the encoder, the spline flow and the model file.

mod architecture;
mod cpu;
mod device;
mod error;
mod features;
#[cfg(feature = "gpu")]
mod gpu;
mod graph;
mod lattice;
mod model;
mod objective;
mod outliers;
mod resnet;
mod spline;
#[cfg(test)]
mod tests;

pub use architecture::Architecture;
pub use cpu::CpuGraph;
pub use device::Device;
pub use error::DeviceError;
pub use features::Features;
#[cfg(feature = "gpu")]
pub use gpu::Gpu;
pub use graph::{Graph, Layer};
pub use model::{Calibration, Model, Provenance};
pub use objective::{Example, Prediction};
pub use resnet::Network;
pub use spline::{Scale, Spline};
