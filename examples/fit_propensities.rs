//! Fits `assets/tumor_propensities.json`.
//!
//! `cargo run --release --example fit_propensities -- OUT.json TCGA_PLOIDY.tsv SEGMENTS.tsv...`

use std::error::Error;
use std::path::{Path, PathBuf};

use ctfrac::genome::Grid;
use ctfrac::input::Fault;
use ctfrac::internal::{Hotspot, Propensities, Stratum, Table, Tracks, write_atomically};
use ctfrac::tumor::{Bulk, read_segments};
use statrs::statistics::Statistics;

const CREDIT: &str = "Fitted to CCLE and GDSC cell lines (macintyrelab/CNpare, GPL-3), breast tumours \
    (XSLiuLab/InterpretationAnalysisHRDCNA, MIT), prostate tumours (XSLiuLab/PC_CNA_signature, MIT) and \
    ASCAT's summaries of TCGA (VanLoo-lab/ascat, GPL-3).";
const HOTSPOTS: usize = 40;
/// Hotspots are at least this many bins apart.
const HOTSPOT_SPACING: usize = 20;
/// Total copy number cannot tell a quieter doubled genome from a diploid one with subclones.
const LEAST_ABERRANT_IF_DOUBLED: f64 = 0.25;

/// A row of ASCAT's summary of TCGA.
#[derive(Clone, Copy)]
struct Summary {
    doubled: bool,
    ploidy: f64,
    aberrant: f64,
    breakpoints: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let ([out, tcga], tables @ [_, ..]) = paths.split_at(paths.len().min(2)) else {
        return Err("usage: fit_propensities OUT.json TCGA_PLOIDY.tsv SEGMENTS.tsv...".into());
    };
    let mut tumors = Vec::new();
    for table in tables {
        tumors.extend(read_segments(table, None)?.into_iter().map(|tumor| Bulk::new(tumor.copies)));
    }
    let fit = Propensities {
        version: Propensities::VERSION,
        credit: CREDIT.into(),
        gain: rates(&count(&tumors, |copies, ploidy| copies > ploidy + 0.6), tumors.len()),
        loss: rates(&count(&tumors, |copies, ploidy| copies < ploidy - 0.6), tumors.len()),
        hotspots: hotspots(count(&tumors, |copies, ploidy| copies >= 3.0 * ploidy + 2.0)),
        strata: strata(&read_summaries(tcga).map_err(|fault| fault.in_file(tcga))?),
    };
    let json = serde_json::to_string(&fit)?.replace("{\"", "\n{\"").replace("],\"loss", "],\n\"loss");
    Ok(write_atomically(out, |file| writeln!(file, "{}", json.trim()))?)
}

/// For each usable bin, the tumours whose copy number and ploidy pass `test`.
fn count(tumors: &[Bulk], test: fn(f32, f32) -> bool) -> Vec<Option<usize>> {
    let tracks = Tracks::of(Grid::model().build());
    let passing = |bin: usize| tumors.iter().filter(|tumor| test(tumor.copies[bin], tumor.ploidy)).count();
    (0..Grid::model().autosomal_bins()).map(|bin| tracks.is_usable(bin).then(|| passing(bin))).collect()
}

/// Frequencies saturate and include passengers of the other sign, so rates are odds.
fn rates(counts: &[Option<usize>], tumors: usize) -> Vec<u8> {
    let odds = |window: &[Option<usize>]| {
        let frequency = window.iter().flatten().map(|&count| count as f64 / tumors as f64).mean();
        if frequency.is_nan() { 0.0 } else { frequency / (1.0 - frequency) }
    };
    let odds: Vec<f64> = counts.chunks(Propensities::WINDOW).map(odds).collect();
    let highest = Statistics::max(&odds);
    odds.iter().map(|odds| (100.0 * odds / highest).round() as u8).collect()
}

fn hotspots(counts: Vec<Option<usize>>) -> Vec<Hotspot> {
    let is_peak = |&bin: &usize| {
        let around = bin.saturating_sub(HOTSPOT_SPACING)..(bin + HOTSPOT_SPACING).min(counts.len());
        around.max_by_key(|&other| counts[other]) == Some(bin)
    };
    let hotspot = |bin: usize| Some(Hotspot { bin, tumors: counts[bin]? });
    let mut peaks: Vec<Hotspot> = (0..counts.len()).filter(is_peak).filter_map(hotspot).collect();
    peaks.sort_by_key(|peak| std::cmp::Reverse(peak.tumors));
    peaks.truncate(HOTSPOTS);
    peaks
}

fn read_summaries(path: &Path) -> Result<Vec<Summary>, Fault> {
    let names: [&[&str]; 4] = [&["WGD"], &["ploidy"], &["GI"], &["n_segs"]];
    let mut table = Table::open(path, &names)?;
    let columns = names.iter().map(|name| table.require(name)).collect::<Result<Vec<_>, _>>()?;
    let mut summaries = Vec::new();
    while let Some(row) = table.next_row()? {
        summaries.push(Summary {
            doubled: row.text(columns[0])? != "0",
            ploidy: row.number(columns[1])?,
            aberrant: row.number(columns[2])?,
            // An unbroken genome has a segment for each autosome and X.
            breakpoints: (row.number(columns[3])? - 23.0).max(0.0),
        });
    }
    summaries.retain(|tumor| !tumor.doubled || tumor.aberrant >= LEAST_ABERRANT_IF_DOUBLED);
    Ok(summaries)
}

/// Tenths by aberrant share, each cut in thirds by ploidy, for undoubled and doubled genomes.
fn strata(summaries: &[Summary]) -> Vec<Stratum> {
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    let mut strata = Vec::new();
    for doubled in [false, true] {
        let mut class: Vec<Summary> = summaries.iter().filter(|tumor| tumor.doubled == doubled).copied().collect();
        class.sort_by(|a, b| a.aberrant.total_cmp(&b.aberrant));
        let size = class.len().div_ceil(10).max(1);
        for tenth in class.chunks_mut(size) {
            // Trimmed, because draws are uniform in the range and the last tenth has a long thin tail.
            let aberrant = [tenth.len() / 20, tenth.len() * 9 / 10].map(|rank| rounded(tenth[rank].aberrant));
            tenth.sort_by(|a, b| a.ploidy.total_cmp(&b.ploidy));
            for third in tenth.chunks(tenth.len().div_ceil(3)) {
                let moments = |value: fn(&Summary) -> f64| {
                    [third.iter().map(value).mean(), third.iter().map(value).population_std_dev()].map(rounded)
                };
                let (ploidy, log_breakpoints) = (moments(|t| t.ploidy), moments(|t| t.breakpoints.ln_1p()));
                strata.push(Stratum { doubled, tumors: third.len(), aberrant, ploidy, log_breakpoints });
            }
        }
    }
    strata
}
