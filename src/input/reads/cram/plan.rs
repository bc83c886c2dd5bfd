//! A container's compression header, cut down to the series that counting must read.

use std::collections::HashMap;
use std::ops::Index;

use super::bytes::Bytes;
use super::encoding::{Encoding, Source};

/// The data series, by their names in the specification. Counting uses those up to [`Series::MQ`].
#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms)]
#[rustfmt::skip]
pub(super) enum Series {
    BF, CF, RI, RL, AP, MF, NS, NP, TS, NF, FN, FC, DL, RS, IN, SC, MQ,
    RG, RN, TL, FP, BA, QS, BS, PD, HC, BB, QQ,
}

const NAMES: &[[u8; 2]] = b"BFCFRIRLAPMFNSNPTSNFFNFCDLRSINSCMQRGRNTLFPBAQSBSPDHCBBQQ".as_chunks().0;
/// The most series and tags in a container.
const MAX_ENCODINGS: usize = 4096;

/// How to read the records of a container's slices.
pub(super) struct Plan {
    pub has_names: bool,
    pub positions_are_deltas: bool,
    /// One for each [`Series`], and then those of the tags.
    encodings: Vec<Encoding>,
    /// For each combination of tags, the `encodings` of those that must be read.
    tag_lines: Vec<Vec<usize>>,
    /// The blocks that `encodings` refer to, and whether each must be decompressed.
    pub sources: Vec<(Source, bool)>,
}

impl Index<Series> for Plan {
    type Output = Encoding;

    #[inline]
    fn index(&self, series: Series) -> &Encoding {
        &self.encodings[series as usize]
    }
}

impl Plan {
    pub fn read(mut header: Bytes) -> Option<Plan> {
        let (mut has_names, mut positions_are_deltas, mut dictionary) = (true, true, Bytes::default());
        let mut map = header.sized()?;
        for _ in 0..map.size()? {
            match &map.array()? {
                b"RN" => has_names = map.byte()? != 0,
                b"AP" => positions_are_deltas = map.byte()? != 0,
                b"TD" => dictionary = map.sized()?,
                b"SM" => _ = map.take(5)?,
                _ => _ = map.byte()?,
            }
        }
        let mut sources = vec![None];
        let mut encodings: Vec<Encoding> = NAMES.iter().map(|_| Encoding::Skipped).collect();
        let entries = |map: &mut Bytes| map.size().filter(|&entries| entries <= MAX_ENCODINGS);
        let mut map = header.sized()?;
        for _ in 0..entries(&mut map)? {
            let (name, encoding) = (map.array()?, Encoding::read(&mut map, &mut sources, false)?);
            if let Some(series) = NAMES.iter().position(|known| *known == name) {
                encodings[series] = encoding;
            }
        }
        let (mut map, mut tags) = (header.sized()?, HashMap::new());
        for _ in 0..entries(&mut map)? {
            tags.insert(map.itf8()?, encodings.len());
            encodings.push(Encoding::read(&mut map, &mut sources, false)?);
        }
        let needed = skip_unneeded(&mut encodings, sources.len());
        let tag_line = |line: &[u8]| {
            let keys =
                line.as_chunks().0.iter().map(|&[first, second, kind]| i32::from_be_bytes([0, first, second, kind]));
            let indices = keys.filter_map(|key| tags.get(&key).copied());
            indices.filter(|&index| !matches!(encodings[index], Encoding::Skipped)).collect()
        };
        let tag_lines = dictionary.0.split(|&byte| byte == 0).map(tag_line).collect();
        Some(Plan {
            has_names,
            positions_are_deltas,
            encodings,
            tag_lines,
            sources: sources.into_iter().zip(needed).collect(),
        })
    }

    /// The encodings of the tags in combination `line` that must be read past.
    #[inline]
    pub fn tags(&self, line: i32) -> Option<impl Iterator<Item = &Encoding>> {
        Some(self.tag_lines.get(usize::try_from(line).ok()?)?.iter().map(|&index| &self.encodings[index]))
    }
}

/// Marks the series that can go unread, and says which blocks the others need. A series that shares a block with a
/// needed one must be read past, and is then needed itself. samtools gives nearly every series its own block.
fn skip_unneeded(encodings: &mut [Encoding], blocks: usize) -> Vec<bool> {
    let sources: Vec<Vec<usize>> = encodings.iter().map(Encoding::sources).collect();
    let mut is_read = vec![false; encodings.len()];
    let mut needed = vec![false; blocks];
    let mut added: Vec<usize> = (0..=Series::MQ as usize).collect();
    while !added.is_empty() {
        for &series in &added {
            is_read[series] = true;
            sources[series].iter().for_each(|&block| needed[block] = true);
        }
        let reads_tags = is_read[NAMES.len()..].contains(&true);
        let is_needed = |series: usize| {
            sources[series].iter().any(|&block| needed[block]) || (reads_tags && series == Series::TL as usize)
        };
        added = (0..encodings.len()).filter(|&series| !is_read[series] && is_needed(series)).collect();
    }
    encodings
        .iter_mut()
        .zip(is_read)
        .filter(|(_, is_read)| !is_read)
        .for_each(|(encoding, _)| *encoding = Encoding::Skipped);
    needed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_that_shares_a_needed_block_is_read_past() {
        let mut encodings: Vec<Encoding> = NAMES.iter().map(|_| Encoding::Skipped).collect();
        encodings[Series::BF as usize] = Encoding::External(1);
        encodings[Series::TL as usize] = Encoding::External(3);
        encodings[Series::RG as usize] = Encoding::External(2);
        encodings[Series::QS as usize] = Encoding::External(4);
        // A tag with its lengths among the flags, and its bytes among the read groups.
        encodings.push(Encoding::Counted(Box::new([Encoding::External(1), Encoding::External(2)])));
        assert_eq!(skip_unneeded(&mut encodings, 5), [false, true, true, true, false]);
        assert!(matches!(encodings[Series::RG as usize], Encoding::External(2)));
        assert!(matches!(encodings[Series::QS as usize], Encoding::Skipped));
    }
}
