//! `ctfrac simulate`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use ctfrac::genome::{Build, Grid};
use ctfrac::simulate::{Export, READS_AT_1X};
use ctfrac::train::Recipe;

use super::inputs::parse_bin_size;

/// Write simulated samples as wigs, with their truth
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write NAME.wig and NAME.truth.tsv in
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,

    /// The tumour fraction, 0 to 1 [default: drawn from the prior]
    #[arg(long, value_name = "F")]
    fraction: Option<f32>,

    /// The depth of coverage, where 1 is 18 million fragments [default: drawn from the prior]
    #[arg(long, value_name = "X")]
    depth: Option<f32>,

    /// The number of fragments, in place of --depth
    #[arg(long, value_name = "N", conflicts_with = "depth")]
    reads: Option<f32>,

    /// How many samples
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,

    /// The samples' name
    #[arg(long, default_value = "simulated")]
    name: String,

    /// The genome build
    #[arg(long, value_name = "BUILD", default_value_t = Build::Hg19)]
    genome: Build,

    /// Bin size: a multiple of 500 kb up to 5 Mb, such as 500000 or 1Mb
    #[arg(long, value_name = "SIZE", default_value = "1Mb", value_parser = |text: &str| parse_bin_size(text, Grid::FINEST_BIN))]
    bin_size: u32,

    /// A recipe whose prior, tumours and noise to draw from [default: the built-in settings]
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,

    /// The random seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Args { name, count, fraction, seed, .. } = self;
        let reads = self.reads.or(self.depth.map(|depth| depth * READS_AT_1X));
        ensure!(
            fraction.is_none_or(|share| (0.0..=1.0).contains(&share)),
            "--fraction must lie between 0 and 1: write 5% as 0.05"
        );
        ensure!(
            reads.is_none_or(|reads| (1e4..=1e10).contains(&reads)),
            "--depth must be 0.001 to 500, and --reads 1e4 to 1e10"
        );
        ensure!(!name.is_empty() && !name.contains(['/', '\\']), "--name must be a file name, with no folder");
        let grid = Grid::try_from((self.genome, self.bin_size)).map_err(|cause| anyhow!(cause))?;
        let world = self.recipe.as_deref().map(Recipe::load).transpose()?.unwrap_or_default().world()?;
        Ok(Export { name, count, fraction, reads, grid, seed }.write(
            &world.simulator,
            &world.tumors.test,
            &self.out,
        )?)
    }
}
