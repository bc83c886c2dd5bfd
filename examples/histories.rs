//! Prints and times simulated tumours. `benches/peers/cnasim_check.py` reads its tables.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use ctfrac::internal::History;
use ctfrac::random::stream;
use ctfrac::tumor::{Bulk, Evolution, Library, TumorSettings};
use rayon::prelude::*;

#[derive(Parser)]
enum Task {
    /// The events and cell ploidies of histories at CNAsim's defaults, with four clones.
    Events {
        histories: u64,
        cells: usize,
        #[arg(long)]
        doubled: bool,
    },
    /// A summary of each of a library's draws.
    Draws {
        count: u64,
        /// A TOML file with the keys of a recipe's `[tumors]` table.
        settings: PathBuf,
    },
    /// Times one history of 500 cells, then a library and 250,000 profiles from it.
    Time {
        /// As for `draws`. The paper's if left out.
        settings: Option<PathBuf>,
    },
}

fn main() -> Result<(), Box<dyn Error>> {
    let read = |path| Ok::<TumorSettings, Box<dyn Error>>(toml::from_str(&std::fs::read_to_string(path)?)?);
    match Task::parse() {
        Task::Events { histories, cells, doubled } => print_events(histories, cells, doubled),
        Task::Draws { count, settings } => print_draws(&Library::build(&read(settings)?, 1)?, count),
        Task::Time { settings } => time(&settings.map_or(Ok(TumorSettings::paper()), read)?)?,
    }
    Ok(())
}

fn print_events(histories: u64, cells: usize, doubled: bool) {
    let evolution = Evolution { doubling: doubled.then_some(0.0), ..Evolution::default() };
    println!("history\tkind\tbins\tcopies");
    for index in 0..histories {
        let (history, events) = History::simulate(&evolution, cells, &mut stream(1, index));
        events.iter().for_each(|event| println!("{index}\t{:?}\t{}\t{}", event.scale, event.bins, event.copies));
        for copies in (0..cells).map(|cell| history.cell(cell).copies) {
            println!("{index}\tCell\t{}\t{}", copies.len(), copies.iter().sum::<f32>() / copies.len() as f32);
        }
    }
}

fn print_draws(library: &Library, count: u64) {
    println!("ploidy\taltered\tbreakpoints\tspread\tsubclonal\tlost\thighest");
    for index in 0..count {
        let bulk = library.draw(&mut stream(2, index));
        let Bulk { copies, ploidy } = &bulk;
        let mean = |value: &dyn Fn(f32) -> f32| copies.iter().map(|&c| value(c)).sum::<f32>() / copies.len() as f32;
        let breakpoints = copies.windows(2).filter(|pair| (pair[0] - pair[1]).abs() > 0.5).count();
        let spread = mean(&|copies| (copies - ploidy).abs());
        let subclonal = mean(&|copies| ((copies - copies.round()).abs() > 0.15).into());
        let (lost, highest) = (mean(&|copies| (copies < 0.5).into()), copies.iter().copied().fold(0.0, f32::max));
        println!("{ploidy}\t{}\t{breakpoints}\t{spread}\t{subclonal}\t{lost}\t{highest}", bulk.altered_share());
    }
}

fn time(settings: &TumorSettings) -> Result<(), Box<dyn Error>> {
    let (start, evolution) = (Instant::now(), Evolution { doubling: Some(0.0), ..Evolution::default() });
    (0..100).for_each(|index| drop(History::simulate(&evolution, 500, &mut stream(1, index))));
    println!("one doubled history of 500 cells: {:.2?}", start.elapsed() / 100);
    let start = Instant::now();
    let library = Library::build(settings, 1)?;
    println!("{}: {:.2?}", library.sources().join("; "), start.elapsed());
    let start = Instant::now();
    let ploidy = |index: u64| f64::from(library.draw(&mut stream(2, index)).ploidy);
    let mean = (0..250_000).into_par_iter().map(ploidy).sum::<f64>() / 250_000.0;
    println!("250,000 profiles, of mean ploidy {mean:.2}: {:.2?}", start.elapsed());
    Ok(())
}
