//! `ctfrac count`: saves a file's reads as a wig.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use ctfrac::genome::Build;
use ctfrac::input::{self, Capture, ReadOptions, ReadStats};
use ctfrac::internal::{refuse_to_replace, write_atomically};

use super::inputs::{ReadArgs, parse_bin_size};

/// Count reads or fragments into a wig, for ctfrac or ichorCNA
#[derive(Debug, clap::Args)]
pub struct Args {
    /// BAM, CRAM, SAM or fragment file, or - for standard input
    file: PathBuf,

    /// Write the wig to this file [default: standard output]
    #[arg(short, long, value_name = "WIG")]
    output: Option<PathBuf>,

    /// Bin size: a multiple of 10 kb up to 5 Mb, such as 50kb, 500000 or 1Mb. Genes are best read at 50kb
    #[arg(long, value_name = "SIZE", default_value = "500kb", value_parser = |text: &str| parse_bin_size(text, input::FINEST_READ_BIN))]
    bin_size: u32,

    #[command(flatten)]
    read: ReadArgs,
}

impl Args {
    /// Writes the wig, and says on standard error what became of the records.
    pub fn run(self) -> Result<()> {
        let file = self.file.display();
        self.output
            .iter()
            .try_for_each(|output| refuse_to_replace(output, self.read.path().into_iter().chain([&*self.file])))?;
        let sample = input::read_any_depth(
            &self.file,
            &ReadOptions { fine_bin_size: Some(self.bin_size), ..self.read.options()? },
        )?;
        let counted = sample.fine.zip(sample.reads);
        let (counts, stats) = counted
            .with_context(|| format!("{file}: this holds bins, not reads; `ctfrac estimate` takes it as it is"))?;
        let write = |out: &mut dyn Write| input::write_counts(&counts, self.bin_size, sample.capture.as_deref(), out);
        match &self.output {
            Some(path) => write_atomically(path, write)?,
            None => {
                let mut out = BufWriter::new(io::stdout().lock());
                write(&mut out)?;
                out.flush()?;
            }
        }
        Ok(report(&stats, counts.build, sample.capture.as_deref(), &mut io::stderr().lock())?)
    }
}

fn report(stats: &ReadStats, build: Build, capture: Option<&Capture>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{:>12} records ({build})\n{:>12} counted", stats.records, stats.counted)?;
    for (reason, number) in stats.left_out.iter().filter(|(_, number)| *number > 0) {
        writeln!(out, "{number:>12} left out: {reason}")?;
    }
    if let Some(capture) = capture.filter(|capture| capture.usable_reads == Some(stats.counted)) {
        writeln!(out, "The counts are {capture}.")?;
    }
    if let Some(lengths) = &stats.size_selection {
        let (shortest, longest) = (lengths.start(), lengths.end());
        writeln!(out, "An estimate from this wig describes the fragments of {shortest}-{longest} bp, not the plasma.")?;
    }
    Ok(())
}
