//! The records of a slice (CRAM specification, section 10).

use std::borrow::Cow;

use super::block::Block;
use super::bytes::{Bits, Bytes};
use super::encoding::{CORE, Streams};
use super::plan::{Plan, Series::*};
use crate::genome::Chrom;
use crate::input::reads::tally::{Alignment, flag};

/// The most records in a container. samtools writes 10,000, or 100,000 for archiving.
pub(super) const MAX_RECORDS: usize = 4_000_000;

const NO_CONTIG: i32 = -1;
const MANY_CONTIGS: i32 = -2;

// The bits of a record's CRAM flags.
const HAS_QUALITIES: i32 = 1;
const DETACHED: i32 = 2;
const MATE_FOLLOWS: i32 = 4;
const NO_BASES: i32 = 8;
/// The bit of a detached record's mate flags.
const MATE_IS_UNMAPPED: i32 = 2;

/// What is needed, beyond its [`Alignment`], to pair a record with a mate in the same slice.
#[derive(Clone, Copy)]
struct Link {
    contig: i32,
    end: u32,
    /// The index of the next record of the same fragment.
    next: Option<u32>,
}

/// Appends the records of the slice that `bytes` starts with.
pub(super) fn decode(mut bytes: Bytes, plan: &Plan, chroms: &[Option<Chrom>], out: &mut Vec<Alignment>) -> Option<()> {
    let header = Block::read(&mut bytes)?.decompress()?;
    let mut header = Bytes(&header);
    let (contig, start, _span, records) = (header.itf8()?, header.itf8()?, header.itf8()?, header.size()?);
    header.skip_ltf8()?;
    let mut blocks = vec![Cow::Borrowed(&[][..]); plan.sources.len()];
    for _ in 0..header.size()? {
        let block = Block::read(&mut bytes)?;
        if let Some(index) = plan.sources.iter().position(|&source| source == (block.id, true)) {
            blocks[index] = block.decompress()?;
        }
    }
    let first = out.len();
    if first + records > MAX_RECORDS {
        return None;
    }
    let external = blocks.iter().map(|block| Bytes(block)).collect();
    let streams = Streams { core: Bits { bytes: &blocks[CORE], at: 0 }, external };
    let mut reader = Reader { plan, streams, chroms, contig, position: start };
    let mut links = Vec::with_capacity(records);
    for index in 0..records {
        let (alignment, link) = reader.record(index as u32)?;
        out.push(alignment);
        links.push(link);
    }
    pair_up(&mut out[first..], &mut links)
}

struct Reader<'a> {
    plan: &'a Plan,
    streams: Streams<'a>,
    chroms: &'a [Option<Chrom>],
    /// The slice's contig.
    contig: i32,
    /// The last record's position, from 1.
    position: i32,
}

impl Reader<'_> {
    /// Reads every field in the specification's order. Those that the plan skips cost next to nothing.
    #[inline]
    fn record(&mut self, index: u32) -> Option<(Alignment, Link)> {
        let (plan, streams) = (self.plan, &mut self.streams);
        let (mut flags, cram_flags) = (streams.integer(&plan[BF])? as u16, streams.integer(&plan[CF])?);
        let contig = if self.contig == MANY_CONTIGS { streams.integer(&plan[RI])? } else { self.contig };
        let (bases, position) = (streams.integer(&plan[RL])?, streams.integer(&plan[AP])?);
        self.position = if plan.positions_are_deltas { self.position.wrapping_add(position) } else { position };
        streams.integer(&plan[RG])?;
        if plan.has_names {
            streams.skip_array(&plan[RN])?;
        }
        let (mut mate, mut next) = (None, None);
        if cram_flags & DETACHED != 0 {
            if streams.integer(&plan[MF])? & MATE_IS_UNMAPPED != 0 {
                flags |= flag::MATE_UNMAPPED;
            }
            if !plan.has_names {
                streams.skip_array(&plan[RN])?;
            }
            let (mate_contig, position) = (streams.integer(&plan[NS])?, streams.integer(&plan[NP])?);
            let length = streams.integer(&plan[TS])?.unsigned_abs();
            mate = (mate_contig == contig).then_some((zero_based(position), length));
        } else if cram_flags & MATE_FOLLOWS != 0 {
            next = Some(u32::try_from(streams.integer(&plan[NF])?).ok()? + index + 1);
        }
        for tag in plan.tags(streams.integer(&plan[TL])?)? {
            streams.skip_array(tag)?;
        }
        let (mut span, mut mapq) = (0, 0);
        if flags & flag::UNMAPPED == 0 {
            span = bases.wrapping_add(features(plan, streams)?).max(0).cast_unsigned();
            mapq = streams.integer(&plan[MQ])? as u8;
        } else if cram_flags & NO_BASES == 0 {
            streams.skip_bytes(&plan[BA], bases)?;
        }
        if cram_flags & HAS_QUALITIES != 0 {
            streams.skip_bytes(&plan[QS], bases)?;
        }
        let chrom = if contig == NO_CONTIG { None } else { *self.chroms.get(usize::try_from(contig).ok()?)? };
        let position = zero_based(self.position);
        let mut alignment = Alignment { flags, mapq, chrom, position, mate_position: None, length: span };
        alignment.set_mate(mate);
        Some((alignment, Link { contig, end: position.saturating_add(span), next }))
    }
}

fn zero_based(position: i32) -> u32 {
    position.cast_unsigned().wrapping_sub(1)
}

/// Reads a record's differences from the reference, and returns its span on the reference less its read length.
#[inline]
fn features(plan: &Plan, streams: &mut Streams) -> Option<i32> {
    /// More than any real read has. A constant series takes no bytes, so without a limit a tiny file could ask for
    /// billions of features.
    const MAX_FEATURES: i32 = 1 << 22;
    let mut extra = 0_i32;
    for _ in 0..streams.integer(&plan[FN]).filter(|&features| features <= MAX_FEATURES)? {
        let (code, _position) = (streams.byte(&plan[FC])?, streams.integer(&plan[FP])?);
        extra = extra.wrapping_add(match code {
            b'X' => streams.byte(&plan[BS]).map(|_| 0),
            b'S' => streams.skip_array(&plan[SC]).map(i32::wrapping_neg),
            b'I' => streams.skip_array(&plan[IN]).map(i32::wrapping_neg),
            b'i' => streams.byte(&plan[BA]).map(|_| -1),
            b'D' => streams.integer(&plan[DL]),
            b'N' => streams.integer(&plan[RS]),
            b'H' => streams.integer(&plan[HC]).map(|_| 0),
            b'P' => streams.integer(&plan[PD]).map(|_| 0),
            b'B' => streams.byte(&plan[BA]).and_then(|_| streams.byte(&plan[QS])).map(|_| 0),
            b'Q' => streams.byte(&plan[QS]).map(|_| 0),
            b'b' => streams.skip_array(&plan[BB]).map(|_| 0),
            b'q' => streams.skip_array(&plan[QQ]).map(|_| 0),
            _ => None,
        }?);
    }
    Some(extra)
}

/// Works out the mate fields that CRAM leaves implicit when a fragment's records share a slice.
fn pair_up(records: &mut [Alignment], links: &mut [Link]) -> Option<()> {
    let mut fragment = Vec::new();
    for first in 0..records.len() {
        if links[first].next.is_none() {
            continue;
        }
        fragment.clear();
        let (mut next, mut left, mut right) = (Some(first as u32), u32::MAX, 0);
        while let Some(index) = next.map(|index| index as usize) {
            next = links.get_mut(index)?.next.take();
            (left, right) = (left.min(records[index].position), right.max(links[index].end));
            fragment.push(index);
        }
        for (place, &index) in fragment.iter().enumerate() {
            let mate = fragment.get(place + 1).map_or(first, |&mate| mate);
            let Alignment { flags, position, .. } = records[mate];
            if flags & flag::UNMAPPED != 0 {
                records[index].flags |= flag::MATE_UNMAPPED;
            }
            let same_contig = links[mate].contig == links[index].contig;
            records[index].set_mate(same_contig.then_some((position, right.saturating_sub(left))));
        }
    }
    Some(())
}
