//! Simulated samples as wig files, with their truth.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::{Case, Simulator};
use crate::files::{WriteError, write_atomically};
use crate::genome::{Build, Grid};
use crate::input::{Capture, write_wig};
use crate::random::stream;
use crate::tumor::Library;

/// Which samples to write. What is `None` is drawn from the prior for each.
#[derive(Clone, Debug)]
pub struct Export {
    /// The files' name; several are numbered after it.
    pub name: String,
    /// How many samples.
    pub count: u32,
    /// The tumour fraction.
    pub fraction: Option<f32>,
    /// The number of fragments.
    pub reads: Option<f32>,
    /// The bins.
    pub grid: Grid,
    /// The seed. One seed gives the same tumours at any fraction and depth.
    pub seed: u64,
}

#[derive(Serialize)]
struct Truth {
    sample: String,
    tumor_fraction: f32,
    ploidy: f32,
    altered_share: f32,
    reads: u64,
    genome: Build,
}

impl Export {
    /// Writes `NAME.wig` for each sample, and `NAME.truth.tsv`, into `folder`.
    pub fn write(&self, simulator: &Simulator, tumors: &Library, folder: &Path) -> Result<(), WriteError> {
        std::fs::create_dir_all(folder).map_err(|cause| WriteError { path: folder.to_owned(), cause })?;
        let digits = self.count.to_string().len();
        let one = |number: u32| {
            let rng = &mut stream(self.seed, number.into());
            let draw = if self.fraction.is_some() { Simulator::draw_case } else { Simulator::draw_from_prior };
            let drawn = draw(simulator, tumors, rng);
            let case = Case {
                fraction: self.fraction.unwrap_or(drawn.fraction),
                reads: self.reads.unwrap_or(drawn.reads),
                grid: self.grid,
                ..drawn
            };
            let sample = if self.count == 1 { self.name.clone() } else { format!("{}_{number:0digits$}", self.name) };
            write_atomically(&folder.join(format!("{sample}.wig")), |out| {
                if simulator.is_of_capture() {
                    Capture { fits_targets: true, ..Capture::default() }.write_comments(out)?;
                }
                write_wig(&simulator.coverage(&case, rng), out)
            })?;
            let Case { fraction, tumor, reads, grid, .. } = case;
            Ok(Truth {
                sample,
                tumor_fraction: fraction,
                ploidy: tumor.ploidy,
                altered_share: tumor.altered_share(),
                reads: reads as u64,
                genome: grid.build(),
            })
        };
        let truths = (1..=self.count).into_par_iter().map(one).collect::<Result<Vec<_>, WriteError>>()?;
        write_atomically(&folder.join(format!("{}.truth.tsv", self.name)), |out| {
            let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(out);
            truths.iter().try_for_each(|truth| writer.serialize(truth)).map_err(io::Error::from)?;
            writer.flush()
        })
    }
}
