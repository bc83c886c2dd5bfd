//! A file per subcommand: flags in, one library call, output.

mod completions;
mod count;
mod estimate;
mod fit_noise;
mod inputs;
mod model;
mod panel;
mod progress;
mod simulate;
mod track;
mod train;
mod validate;

use std::num::NonZeroUsize;

use anyhow::Result;
pub use progress::say;

/// Tumour fraction and ploidy of cell-free DNA from shallow whole-genome sequencing, with calibrated intervals
#[derive(Debug, clap::Parser)]
#[command(name = "ctfrac", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Use at most this many threads [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "Global options")]
    threads: Option<NonZeroUsize>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Estimate(estimate::Args),
    Count(count::Args),
    Track(track::Args),
    Panel(panel::Args),
    Validate(validate::Args),
    Simulate(simulate::Args),
    FitNoise(fit_noise::Args),
    Train(train::Args),
    Completions(completions::Args),
}

impl Cli {
    /// Runs the subcommand.
    pub fn run(self) -> Result<()> {
        // More threads than this only cost memory, and a hundred thousand would not start.
        let most = 4 * std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        // The main thread is one of the workers, so one thread means one.
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, |threads| threads.get().min(most)))
            .use_current_thread()
            .build_global()?;
        match self.command {
            Command::Estimate(args) => args.run(),
            Command::Count(args) => args.run(),
            Command::Track(args) => args.run(),
            Command::Panel(args) => args.run(),
            Command::Validate(args) => args.run(),
            Command::Simulate(args) => args.run(),
            Command::FitNoise(args) => args.run(),
            Command::Train(args) => args.run(),
            Command::Completions(args) => args.run(),
        }
    }
}
