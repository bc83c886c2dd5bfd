//! What the command, the examples and the tests need beyond the API. It may change in any release.

pub use crate::files::{refuse_to_replace, write_atomically};
pub use crate::genome::{mapping::Mapping, projection::Projection, tracks::Tracks, windows::Composition};
pub use crate::input::table::{Row, Table};
#[cfg(feature = "gpu")]
pub use crate::network::gpu::Gpu;
pub use crate::network::{cpu::CpuGraph, features::Features, graph::Layer, objective::Example, resnet::Network};
pub use crate::network::{graph::Graph, model::Contents, objective::Prediction, spline::Spline};
pub use crate::noise::losses::Losses;
pub use crate::numeric::{median, percent};
pub use crate::profile::templates::{Template, Templates};
pub use crate::random::{log_normal, normal};
pub use crate::report::page::Page;
pub use crate::simulate::plasma::mix;
pub use crate::train::optimizer::Optimizer;
pub use crate::tumor::events::{Event, Scale};
pub use crate::tumor::history::History;
pub use crate::tumor::propensities::{Hotspot, Propensities, Stratum};
