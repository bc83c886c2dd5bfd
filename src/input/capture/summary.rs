//! What is known of a capture library beside its off-target coverage.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::targets::Targets;
use crate::genome::{Bin, Chrom};
use crate::input::FINE_BIN;
use crate::numeric::{median, percent};

/// What starts the comment in which a wig keeps its library's summary, and each of its on-target counts.
const SUMMARY_MARK: &str = "#ctfrac off-target ";
const TILE_MARK: &str = "#ctfrac on-target ";

/// How a sample's off-target coverage was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    /// What identifies its baits and its bins. `None` if the baits were found from the reads.
    pub targets: Option<String>,
    /// False if the reads do not pile up at the baits that were given.
    pub fits_targets: bool,
    /// The share of the reads at the baits and their flanks, if the input has those.
    pub on_target_share: Option<f64>,
    /// The share that is neither there nor in another pile-up.
    pub usable_share: Option<f64>,
    /// The number of those reads, if the input counts them.
    pub usable_reads: Option<u64>,
    /// The baits, if they were given.
    #[serde(skip)]
    pub(crate) baits: Option<Arc<Targets>>,
    /// The on-target reads, or a number in proportion to them, in order.
    #[serde(skip)]
    pub(crate) on_target: Vec<(Tile, f32)>,
}

/// Such as `from off-target reads (62% on target, 8.10 million usable)`.
impl fmt::Display for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.on_target_share.map(|share| format!("{} on target", percent(share, 0))),
            self.usable_reads.map(|reads| format!("{:.2} million usable", reads as f64 / 1e6)),
            self.targets.is_none().then(|| "baits found from the reads, as there is no --targets".to_owned()),
            (!self.fits_targets)
                .then(|| "no pile-ups at these targets: unless they were removed, check the kit and build".to_owned()),
        ];
        match parts.into_iter().flatten().collect::<Vec<_>>().join(", ") {
            details if details.is_empty() => f.write_str("from off-target reads"),
            details => write!(f, "from off-target reads ({details})"),
        }
    }
}

/// One of the 50 kb bins in which on-target reads are pooled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tile(Chrom, u16);

impl Tile {
    /// The tile that holds a position.
    pub fn at(chrom: Chrom, position: u32) -> Tile {
        Tile(chrom, (position / FINE_BIN) as u16)
    }

    /// Where it lies.
    pub fn place(self) -> Bin {
        let start = u32::from(self.1) * FINE_BIN;
        Bin { chrom: self.0, start, end: start + FINE_BIN }
    }
}

impl Capture {
    /// Hybrid capture leaves a tenth of its reads or more between the baits, and PCR leaves under this share.
    pub(in crate::input) const LEAST_USABLE: f64 = 0.02;

    /// Whether the sample's coverage leaves out its baits. Baits that were not given stay in if nothing else is there.
    pub(in crate::input) fn is_applied(&self) -> bool {
        self.targets.is_some() || self.usable_share.is_none_or(|share| share >= Capture::LEAST_USABLE)
    }

    /// Takes the reads of each bait, in any order. A tile goes by its median bait, since stray PCR product from a
    /// mutation test can multiply the reads of a few exons, which would pass for an amplified gene.
    pub(in crate::input) fn set_on_target(&mut self, baits: impl Iterator<Item = (Tile, f32)>) {
        let mut baits: Vec<_> = baits.filter(|(_, reads)| reads.is_finite()).collect();
        baits.sort_by_key(|&(tile, _)| tile);
        let tile = |own: &[(Tile, f32)]| (own[0].0, own.len() as f32 * median(own.iter().map(|bait| bait.1)));
        self.on_target = baits.chunk_by(|a, b| a.0 == b.0).map(tile).collect();
    }

    /// Writes the comments that open a wig of off-target counts. Other tools skip them.
    pub(crate) fn write_comments(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{SUMMARY_MARK}{}", serde_json::to_string(self)?)?;
        for (tile, reads) in &self.on_target {
            writeln!(out, "{TILE_MARK}{} {} {reads}", tile.0, tile.place().start)?;
        }
        Ok(())
    }

    /// Whether `line` is one of those comments.
    pub(in crate::input) fn is_comment(line: &[u8]) -> bool {
        [SUMMARY_MARK, TILE_MARK].iter().any(|mark| line.starts_with(mark.as_bytes()))
    }

    /// Adds what one of those comments says to `known`. `None` if it is damaged.
    pub(in crate::input) fn read_comment(line: &[u8], known: &mut Option<Capture>) -> Option<()> {
        let line = str::from_utf8(line).ok()?;
        let Some(fields) = line.strip_prefix(TILE_MARK) else {
            *known = Some(serde_json::from_str(line.strip_prefix(SUMMARY_MARK)?).ok()?);
            return Some(());
        };
        let [chrom, start, reads] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
        let (tile, tiles) = (Tile::at(Chrom::from_name(chrom)?, start.parse().ok()?), &mut known.as_mut()?.on_target);
        let reads = reads.parse().ok().filter(|reads: &f32| reads.is_finite())?;
        tiles.last().is_none_or(|last| last.0 < tile).then(|| tiles.push((tile, reads)))
    }
}
