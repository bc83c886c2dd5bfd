//! BAM (SAM specification, section 4). Inflating is nearly all of the work, so records are read in place.

use std::io::{BufRead, BufReader, Read};

use libdeflater::Decompressor;

use super::sam::{Contigs, MAX_HEADER_BYTES};
use super::tally::{Alignment, Tally};
use crate::genome::Chrom;
use crate::input::Sample;
use crate::input::stream::{BGZF_END, Stream};
use crate::input::{Fault, ReadOptions, pipeline};

/// A batch stays in the processor's cache from inflating to counting.
const BATCH_BYTES: usize = 256 << 10;
const BLOCK_HEADER_BYTES: usize = 18;
const MAX_BLOCK_BYTES: usize = 1 << 16;
/// A record's fields of fixed size, with the size before them.
const FIXED_BYTES: usize = 36;
const MAX_RECORD_BYTES: usize = 32 << 20;

pub(in crate::input) fn read_bam(stream: Stream, options: &ReadOptions) -> Result<Sample, Fault> {
    let mut stream = BufReader::with_capacity(128 << 10, stream);
    let mut parser = Parser { options, pending: Vec::new(), body: None };
    pipeline::run(|batch: &mut Batch| batch.fill(&mut stream), Batch::inflate, |batch| parser.parse(&batch.inflated))?;
    match parser.body {
        Some(body) if parser.pending.is_empty() => body.tally.finish(),
        _ => Err(Fault::cut_short()),
    }
}

/// Consecutive BGZF blocks.
#[derive(Default)]
struct Batch {
    compressed: Vec<u8>,
    /// Each block's size, compressed and inflated.
    sizes: Vec<(usize, usize)>,
    inflated: Vec<u8>,
    decompressor: Decompressor,
}

impl Batch {
    fn fill(&mut self, stream: &mut impl BufRead) -> Result<bool, Fault> {
        self.compressed.clear();
        self.sizes.clear();
        let mut total = 0;
        while total.max(self.compressed.len()) < BATCH_BYTES && !stream.fill_buf()?.is_empty() {
            let mut header = [0; BLOCK_HEADER_BYTES];
            stream.read_exact(&mut header)?;
            let size = usize::from(u16::from_le_bytes([header[16], header[17]])) + 1;
            if header[..4] != BGZF_END[..4] || header[12..14] != *b"BC" || size < BGZF_END.len() {
                return Err(bad_block());
            }
            self.compressed.extend_from_slice(&header);
            let rest = size - BLOCK_HEADER_BYTES;
            if stream.take(rest as u64).read_to_end(&mut self.compressed)? < rest {
                return Err(Fault::cut_short());
            }
            let inflated = word(&self.compressed, self.compressed.len() - 4) as usize;
            if inflated > MAX_BLOCK_BYTES {
                return Err(bad_block());
            }
            self.sizes.push((size, inflated));
            total += inflated;
        }
        self.inflated.resize(total, 0);
        Ok(!self.sizes.is_empty())
    }

    fn inflate(&mut self) -> Result<(), Fault> {
        let (mut from, mut to) = (0, 0);
        for &(size, inflated) in &self.sizes {
            // This checks the block's checksum and size too.
            let block = &self.compressed[from..from + size];
            self.decompressor.gzip_decompress(block, &mut self.inflated[to..to + inflated]).map_err(|_| bad_block())?;
            (from, to) = (from + size, to + inflated);
        }
        Ok(())
    }
}

fn bad_block() -> Fault {
    Fault::Corrupt("a compressed block is malformed or fails its checksum".into())
}

#[inline]
fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(*bytes[at..].first_chunk().expect("the caller checked the length"))
}

/// Parses the inflated stream, however it is cut up.
struct Parser<'a> {
    options: &'a ReadOptions,
    /// The start of a header or a record whose rest is yet to come.
    pending: Vec<u8>,
    body: Option<Body>,
}

impl Parser<'_> {
    fn parse(&mut self, mut bytes: &[u8]) -> Result<(), Fault> {
        let Some(body) = &mut self.body else { return self.parse_header(bytes) };
        while !self.pending.is_empty() && !bytes.is_empty() {
            let wanted = record_size(&self.pending)?.unwrap_or(4) - self.pending.len();
            let (part, rest) = bytes.split_at(wanted.min(bytes.len()));
            self.pending.extend_from_slice(part);
            bytes = rest;
            if body.count_records(&self.pending)?.is_empty() {
                self.pending.clear();
            }
        }
        self.pending.extend_from_slice(body.count_records(bytes)?);
        Ok(())
    }

    fn parse_header(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.pending.extend_from_slice(bytes);
        let mut header = Header { bytes: &self.pending, at: 0 };
        let Some(contigs) = header.contigs() else {
            return if header.at > MAX_HEADER_BYTES { Err(Contigs::header_too_long()) } else { Ok(()) };
        };
        let (contigs, records) = (contigs?, header.at);
        self.body = Some(Body { tally: contigs.tally(self.options)?, chroms: contigs.chroms });
        let pending = std::mem::take(&mut self.pending);
        self.parse(&pending[records..])
    }
}

/// A cursor whose reads give `None` where the header has not all come.
struct Header<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Header<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.at += length;
        self.bytes.get(self.at - length..self.at)
    }

    fn word(&mut self) -> Option<u32> {
        self.take(4).map(|bytes| word(bytes, 0))
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        self.word().and_then(|length| self.take(length as usize))
    }

    fn contigs(&mut self) -> Option<Result<Contigs, Fault>> {
        let (_magic, _sam_header) = (self.word()?, self.text()?);
        let mut contigs = Contigs::default();
        for _ in 0..self.word()? {
            let name = self.text()?;
            if let Err(fault) = contigs.add(name.strip_suffix(b"\0").unwrap_or(name), self.word()?) {
                return Some(Err(fault));
            }
        }
        Some(Ok(contigs))
    }
}

/// The size of the record that `bytes` starts with, if enough of it is there to say.
#[inline]
fn record_size(bytes: &[u8]) -> Result<Option<usize>, Fault> {
    match bytes.first_chunk().map(|&size| u32::from_le_bytes(size) as usize + 4) {
        Some(..FIXED_BYTES) => Err(bad_record()),
        Some(MAX_RECORD_BYTES..) => {
            Err(Fault::Limit { limit: MAX_RECORD_BYTES, what: "bytes in a record; it may be corrupt" })
        }
        size => Ok(size),
    }
}

#[cold]
fn bad_record() -> Fault {
    Fault::Corrupt("a record is malformed".into())
}

struct Body {
    chroms: Vec<Option<Chrom>>,
    tally: Tally,
}

impl Body {
    /// Counts the whole records in `bytes`, and returns what is left.
    fn count_records<'a>(&mut self, mut bytes: &'a [u8]) -> Result<&'a [u8], Fault> {
        while let Some((record, rest)) = record_size(bytes)?.and_then(|size| bytes.split_at_checked(size)) {
            self.tally.add(&alignment(record, &self.chroms).ok_or_else(bad_record)?);
            bytes = rest;
        }
        Ok(bytes)
    }
}

#[inline]
fn alignment(record: &[u8], chroms: &[Option<Chrom>]) -> Option<Alignment> {
    const NO_CONTIG: u32 = u32::MAX;
    /// A bit for each of the CIGAR operations M, D, N, = and X.
    const CONSUMES_REFERENCE: u32 = 0b1_1000_1101;
    let (fixed, rest) = record.split_first_chunk::<FIXED_BYTES>()?;
    let (contig, flags) = (word(fixed, 4), (word(fixed, 16) >> 16) as u16);
    let (name_bytes, operations) = (usize::from(fixed[12]), usize::from(word(fixed, 16) as u16));
    let cigar = rest.get(name_bytes..name_bytes + 4 * operations)?;
    let operations = cigar.as_chunks().0.iter().map(|&operation| u32::from_le_bytes(operation));
    let spans = operations.filter(|operation| CONSUMES_REFERENCE >> (operation & 15) & 1 == 1);
    let length = spans.fold(0_u32, |span, operation| span.saturating_add(operation >> 4));
    let chrom = if contig == NO_CONTIG { None } else { *chroms.get(contig as usize)? };
    let mut alignment =
        Alignment { flags, mapq: fixed[13], chrom, position: word(fixed, 8), mate_position: None, length };
    alignment
        .set_mate((word(fixed, 24) == contig).then(|| (word(fixed, 28), word(fixed, 32).cast_signed().unsigned_abs())));
    Some(alignment)
}
