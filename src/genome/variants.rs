//! Common inherited deletions and duplications, from gnomAD.

use super::{Bin, Build};

/// The most bases of `place` that any one common variant covers: a duplication if `is_gain`, and otherwise a deletion.
pub fn common_variant_bases(build: Build, place: Bin, is_gain: bool) -> u32 {
    let packed: &[u8] = match build {
        Build::Hg19 => include_bytes!(concat!(env!("OUT_DIR"), "/hg19.variants")),
        Build::Hg38 => include_bytes!(concat!(env!("OUT_DIR"), "/hg38.variants")),
    };
    let records = packed.as_chunks::<4>().0.as_chunks::<4>().0.iter().map(|record| record.map(u32::from_le_bytes));
    let alike = records.filter(|&[chrom, .., gain]| chrom as usize == place.chrom.index() && (gain == 1) == is_gain);
    alike.map(|[_, start, end, _]| place.overlap(Bin { start, end, ..place })).max().unwrap_or(0)
}
