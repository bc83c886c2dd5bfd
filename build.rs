//! Packs the reference tracks into arrays, so that the binary reads them without parsing.

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use flate2::read::GzDecoder;

/// Shares of a bin, stored as 16-bit fixed point in this order. `genome::tracks` reads them.
const SHARES: [&str; 5] = ["gc", "usable", "repeat", "long_repeat", "acen"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    for build in ["hg19", "hg38"] {
        let source = format!("assets/reference/{build}.100kb.tsv.gz");
        println!("cargo::rerun-if-changed={source}");
        fs::write(out.join(format!("{build}.tracks")), pack(&source)?)?;
    }
    Ok(())
}

/// One record of seven little-endian `u16` per 100 kb: the shares, whether the bin is on the
/// long arm, and the 100 kb bin of the other build that holds its middle (`u16::MAX` if none).
fn pack(source: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut lines = BufReader::new(GzDecoder::new(File::open(source)?)).lines();
    let header = lines.next().ok_or("no header")??;
    let mut packed = Vec::new();
    for line in lines {
        let line = line?;
        let field = |name: &str| {
            let mut cells = header.split('\t').zip(line.split('\t'));
            cells.find(|(key, _)| *key == name).map_or("", |(_, cell)| cell)
        };
        let shares = SHARES.map(|name| (field(name).parse().unwrap_or(0.0f64) * 65535.0).round() as u16);
        let long_arm = u16::from(field("arm") == "q");
        let other = field("other_build_midpoint").parse::<u32>().map_or(u16::MAX, |at| (at / 100_000) as u16);
        packed.extend(shares.into_iter().chain([long_arm, other]).flat_map(u16::to_le_bytes));
    }
    Ok(packed)
}
