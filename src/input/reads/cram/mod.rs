//! CRAM 3.0 and 3.1.
//!
//! CRAM stores each field of its records as a separate series. Counting needs flags, positions and lengths, and no
//! names, bases or qualities. So this decodes only those few series, which is several times faster than whole records,
//! and needs no reference genome.

mod block;
mod bytes;
mod codecs;
mod encoding;
mod plan;
mod slice;

use std::io::{BufRead, BufReader, Read};

use super::sam::Contigs;
use super::tally::Alignment;
use crate::genome::Chrom;
use crate::input::Sample;
use crate::input::stream::Stream;
use crate::input::{Fault, ReadOptions, pipeline};
use block::Block;
use bytes::Bytes;
use plan::Plan;

/// The largest container, and the largest block once it is decompressed.
const MAX_BYTES: usize = 256 << 20;
/// The start position that marks the container which ends a file.
const END_MARK: i32 = 4_542_278;

pub(in crate::input) fn read_cram(stream: Stream, options: &ReadOptions) -> Result<Sample, Fault> {
    let mut stream = BufReader::new(stream);
    let contigs = read_header(&mut stream)?;
    let mut tally = contigs.tally(options)?;
    let mut at_end_mark = false;
    let fill = |container: &mut Container| {
        if stream.fill_buf()?.is_empty() {
            return if at_end_mark { Ok(false) } else { Err(Fault::no_end_marker()) };
        }
        container.fill(&mut stream)?;
        at_end_mark = container.records == 0 && container.start == END_MARK;
        Ok(true)
    };
    let decode = |container: &mut Container| container.decode(&contigs.chroms).ok_or_else(malformed);
    pipeline::run(fill, decode, |container| {
        container.alignments.iter().for_each(|record| tally.add(record));
        Ok(())
    })?;
    tally.finish()
}

fn malformed() -> Fault {
    Fault::Corrupt("a CRAM container is malformed or fails its checksum".into())
}

fn read_header(stream: &mut impl Read) -> Result<Contigs, Fault> {
    let mut definition = [0; 26];
    stream.read_exact(&mut definition)?;
    if !matches!(definition[4..6], [3, 0 | 1]) {
        let remedy = "convert it with `samtools view -O cram,version=3.0`";
        return Err(Fault::WrongKind { what: "a version of CRAM other than 3.0 and 3.1", remedy });
    }
    let mut container = Container::default();
    container.fill(stream)?;
    let block = Block::read(&mut Bytes(&container.body)).and_then(|block| block.decompress()).ok_or_else(malformed)?;
    let mut block = Bytes(&block);
    let text = block.word().and_then(|length| block.take(length as usize)).ok_or_else(malformed)?;
    let mut contigs = Contigs::default();
    text.split(|&byte| byte == b'\n').try_for_each(|line| contigs.add_line(line))?;
    Ok(contigs)
}

#[derive(Default)]
struct Container {
    start: i32,
    records: usize,
    /// Where each slice starts in `body`.
    landmarks: Vec<usize>,
    body: Vec<u8>,
    alignments: Vec<Alignment>,
}

impl Container {
    fn fill(&mut self, stream: &mut impl Read) -> Result<(), Fault> {
        let mut header = HeaderReader { stream, seen: Vec::new() };
        let length = Bytes(header.take(4)?).word().ok_or_else(malformed)? as usize;
        let (_contig, start, _span, records) = (header.itf8()?, header.itf8()?, header.itf8()?, header.size()?);
        let (_record_counter, _bases) = (header.number(8)?.len(), header.number(8)?.len());
        let (_blocks, slices) = (header.itf8()?, header.size()?);
        if slices > records.min(length) + 2 {
            return Err(malformed());
        }
        self.landmarks = (0..slices).map(|_| header.size()).collect::<Result<_, _>>()?;
        let checksum = libdeflater::crc32(&header.seen);
        if Bytes(header.take(4)?).word() != Some(checksum) {
            return Err(malformed());
        }
        for (size, limit, what) in [
            (length, MAX_BYTES, "bytes in a container; rewrite the file with `samtools view -C`"),
            (records, slice::MAX_RECORDS, "records in a container; rewrite the file with `samtools view -C`"),
        ] {
            if size > limit {
                return Err(Fault::Limit { limit, what });
            }
        }
        (self.start, self.records) = (start, records);
        self.body.clear();
        self.body.reserve(length);
        if stream.take(length as u64).read_to_end(&mut self.body)? < length {
            return Err(Fault::cut_short());
        }
        Ok(())
    }

    fn decode(&mut self, chroms: &[Option<Chrom>]) -> Option<()> {
        self.alignments.clear();
        if self.records == 0 {
            return Some(());
        }
        let plan = Plan::read(Bytes(&Block::read(&mut Bytes(&self.body))?.decompress()?))?;
        for &landmark in &self.landmarks {
            slice::decode(Bytes(self.body.get(landmark..)?), &plan, chroms, &mut self.alignments)?;
        }
        (self.alignments.len() == self.records).then_some(())
    }
}

/// Reads a container's header one field at a time, since its length is not stated, and keeps its bytes for the
/// checksum.
struct HeaderReader<'a, R> {
    stream: &'a mut R,
    seen: Vec<u8>,
}

impl<R: Read> HeaderReader<'_, R> {
    fn take(&mut self, length: usize) -> Result<&[u8], Fault> {
        let start = self.seen.len();
        self.seen.resize(start + length, 0);
        self.stream.read_exact(&mut self.seen[start..])?;
        Ok(&self.seen[start..])
    }

    /// The bytes of an ITF-8 or LTF-8 integer, which has at most `following` bytes after its first.
    fn number(&mut self, following: u32) -> Result<&[u8], Fault> {
        let start = self.seen.len();
        let following = self.take(1)?[0].leading_ones().min(following);
        self.take(following as usize)?;
        Ok(&self.seen[start..])
    }

    fn itf8(&mut self) -> Result<i32, Fault> {
        Bytes(self.number(4)?).itf8().ok_or_else(malformed)
    }

    fn size(&mut self) -> Result<usize, Fault> {
        self.itf8()?.try_into().map_err(|_| malformed())
    }
}
