//! Packs the reference tracks and the model's weights into arrays, so that the binary reads them without parsing.

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use flate2::read::GzDecoder;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Shares of a bin, stored as 16-bit fixed point in this order. `genome::tracks` reads them.
const SHARES: [&str; 5] = ["gc", "usable", "repeat", "long_repeat", "acen"];
/// The 10 kb rows in a 500 kb bin.
const ROWS_PER_BIN: usize = 50;

fn main() -> Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    for build in ["hg19", "hg38"] {
        fs::write(out.join(format!("{build}.tracks")), pack_tracks(build)?)?;
        let (mapping, windows) = pack_mapping(build)?;
        fs::write(out.join(format!("{build}.mapping")), mapping)?;
        fs::write(out.join(format!("{build}.windows")), windows)?;
        fs::write(out.join(format!("{build}.variants")), pack_variants(build)?)?;
    }
    detect_shared_data();
    Ok(fs::write(out.join("default.weights"), widen_weights()?)?)
}

/// The shipped model's weights as `f32`. Widening them at each start would take a third of one sample's time.
fn widen_weights() -> Result<Vec<u8>> {
    println!("cargo::rerun-if-changed=assets/default.model");
    let model = fs::read("assets/default.model")?;
    let weights = safetensors::SafeTensors::deserialize(&model)?.tensor("parameters")?;
    let halves = weights.data().as_chunks().0.iter();
    Ok(halves.flat_map(|&bytes| half::f16::from_le_bytes(bytes).to_f32().to_le_bytes()).collect())
}

/// Calls `visit` with each row of a reference table, as a function from a column's name to its cell.
fn read_rows(name: &str, mut visit: impl for<'a> FnMut(&dyn Fn(&str) -> &'a str)) -> Result<()> {
    let source = format!("assets/reference/{name}.tsv.gz");
    println!("cargo::rerun-if-changed={source}");
    let mut lines = BufReader::new(GzDecoder::new(File::open(source)?)).lines();
    let header = lines.next().ok_or("no header")??;
    let names: Vec<&str> = header.split('\t').collect();
    for line in lines {
        let line = line?;
        let cells: Vec<&str> = line.split('\t').collect();
        visit(&|name| names.iter().position(|other| *other == name).map_or("", |column| cells[column]));
    }
    Ok(())
}

/// One record of seven little-endian `u16` per 100 kb: the shares, whether the bin is on the
/// long arm, and the 100 kb bin of the other build that holds its middle (`u16::MAX` if none).
fn pack_tracks(build: &str) -> Result<Vec<u8>> {
    let mut packed = Vec::new();
    read_rows(&format!("{build}.100kb"), |field| {
        let shares = SHARES.map(|name| (field(name).parse().unwrap_or(0.0f64) * 65535.0).round() as u16);
        let long_arm = u16::from(field("arm") == "q");
        let other = field("other_build_midpoint").parse::<u32>().map_or(u16::MAX, |at| (at / 100_000) as u16);
        packed.extend(shares.into_iter().chain([long_arm, other]).flat_map(u16::to_le_bytes));
    })?;
    Ok(packed)
}

/// The columns of `genome::Mapping`, one after another, as little-endian `f32` per 500 kb; and the four bytes
/// per 10 kb that `genome::Composition` reads.
fn pack_mapping(build: &str) -> Result<(Vec<u8>, Vec<u8>)> {
    let (mut bins, mut windows) = (Vec::<[f32; 13]>::new(), Vec::new());
    read_rows(&format!("{build}.10kb"), |field| {
        let number = |name| field(name).parse::<f32>().ok();
        let [known, mappable] = ["known", "mappability"].map(|name| number(name).unwrap_or(0.0));
        let (gc, residual) = (number("gc").unwrap_or(0.41), number("residual"));
        let score = (gc.clamp(0.3, 0.65) - 0.41) / 0.05;
        // X and Y have no residuals at all. On the autosomes, most of what has none is under this mappability.
        let is_unrated = if matches!(field("chrom"), "chrX" | "chrY") { mappable < 0.55 } else { residual.is_none() };
        let percent = |share: f32| ((100.0 * share).round() as i8).cast_unsigned();
        windows.extend([known, gc, mappable].map(percent));
        windows.push(if is_unrated { i8::MIN.cast_unsigned() } else { percent(residual.unwrap_or(0.0)) });
        let shortfall = |limit: f32| known * (1.0 - mappable / limit).max(0.0);
        let above = |edge: f32| known * (gc - edge).clamp(0.0, 0.2);
        let below = |edge: f32| known * (edge - gc).clamp(0.0, 0.1);
        let row = [
            known,
            mappable,
            shortfall(0.85),
            shortfall(0.6),
            known * f32::from(is_unrated),
            residual.unwrap_or(0.0),
            known * score * score,
            (known - mappable) * score,
            below(0.35),
            below(0.38),
            above(0.46),
            above(0.5),
            above(0.54),
        ];
        if field("start").parse::<usize>().is_ok_and(|start| (start / 10_000).is_multiple_of(ROWS_PER_BIN)) {
            bins.push([0.0; _]);
        }
        let sums = bins.last_mut().expect("a chromosome starts at 0");
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value / ROWS_PER_BIN as f32);
    })?;
    let columns = (0..bins[0].len()).flat_map(|column| bins.iter().flat_map(move |bin| bin[column].to_le_bytes()));
    Ok((columns.collect(), windows))
}

/// Four little-endian `u32` per common variant: its chromosome from 0, its start, its end, and whether it is a gain.
fn pack_variants(build: &str) -> Result<Vec<u8>> {
    /// A shorter one cannot move a bin of 50 kb far.
    const LEAST_BASES: u32 = 5000;
    let mut packed = Vec::new();
    read_rows("germline_cnv", |field| {
        let position = |end: &str| field(&format!("{build}_{end}")).parse::<u32>().ok();
        let number = match field("chrom").trim_start_matches("chr") {
            "X" => Some(23),
            number => number.parse::<u32>().ok(),
        };
        if let (Some(number), Some(start), Some(end)) = (number, position("start"), position("end"))
            && end >= start + LEAST_BASES
        {
            packed.extend(
                [number - 1, start, end, u32::from(field("type") == "DUP")].into_iter().flat_map(u32::to_le_bytes),
            );
        }
    })?;
    Ok(packed)
}

/// Sets `cfg(shared_data)` if the public data is beside the checkout. Its tests can be ignored only at compile time.
fn detect_shared_data() {
    let sample = "../shared/data/plasma/mbc/MBC_315.wig";
    println!("cargo::rustc-check-cfg=cfg(shared_data)");
    // Watching a missing file would rebuild the crate every time.
    if PathBuf::from(sample).exists() {
        println!("cargo::rustc-cfg=shared_data\ncargo::rerun-if-changed={sample}");
    }
}
