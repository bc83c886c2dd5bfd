//! A capture kit's bait file: BED, Picard's interval list, or a table with a header.

use std::path::Path;

use super::bins::{CHROM, END, START};
use super::lines::Lines;
use super::reads::Contigs;
use super::table::Table;
use super::{Fault, InputError, Targets, chrom_named, stream};
use crate::genome::{Bin, Build};

/// Four times the widest exome. More would leave too little between the baits.
const MAX_BASES: u64 = 400_000_000;

/// The baits of a file. Its places are taken to be in each sample's own build.
pub fn read_targets(path: &Path) -> Result<Targets, InputError> {
    let attempt = || {
        let mut lines = Lines::new(stream::open_text(path, "give the baits as a BED file")?)?;
        // An interval list has a SAM header, and counts from 1.
        let origin = u32::from(!Contigs::read(&mut lines)?.is_empty());
        let table = Table::with_header_or_bed(lines, &[CHROM, START, END])?;
        let unknown =
            || Fault::Layout("it lists no baits; give a BED file, with the columns chrom, start and end".into());
        match Targets::new(places(table.ok_or_else(unknown)?, origin)?) {
            targets if targets.baits().is_empty() => {
                Err(Fault::Layout("it lists no baits on chromosomes 1-22, X or Y".into()))
            }
            targets if targets.bases() > MAX_BASES => Err(Fault::Limit {
                limit: MAX_BASES as usize,
                what: "bases of baits; for a whole genome, leave --targets out",
            }),
            targets => Ok(targets),
        }
    };
    attempt().map_err(|fault| fault.in_file(path))
}

fn places(mut table: Table, origin: u32) -> Result<Vec<Bin>, Fault> {
    let [chrom, start, end] = match table.names() {
        [] => [0, 1, 2],
        _ => [table.require(CHROM)?, table.require(START)?, table.require(END)?],
    };
    let mut baits = Vec::new();
    while let Some(row) = table.next_row()? {
        let Some(chrom) = chrom_named(row.bytes(chrom)) else { continue };
        let bait = Bin { chrom, start: row.position(start)?.saturating_sub(origin), end: row.position(end)? };
        if bait.end < bait.start || Build::ALL.iter().all(|build| bait.end > build.length(chrom)) {
            return Err(row.fault("the bait ends before it starts, or past its chromosome's end; correct it"));
        }
        baits.push(bait);
    }
    Ok(baits)
}
