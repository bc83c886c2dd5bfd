//! SAM, and the header that BAM and CRAM share with it.

use super::tally::{Alignment, Tally};
use crate::genome::Chrom;
use crate::input::Sample;
use crate::input::lines::Lines;
use crate::input::table::number::digits;
use crate::input::{Fault, ReadOptions, chrom_named};

pub(super) const MAX_HEADER_BYTES: usize = 32 << 20;
/// Human references with every decoy and HLA allele have under 4,000.
const MAX_CONTIGS: usize = 100_000;
const FIELDS: usize = 11;

/// The contigs of a header.
#[derive(Default)]
pub(in crate::input) struct Contigs {
    /// By the index that records use, with `None` for other contigs.
    pub(super) chroms: Vec<Option<Chrom>>,
    lengths: Vec<(Chrom, u32)>,
    first_name: Option<Vec<u8>>,
}

impl Contigs {
    /// Consumes the `@` lines that `lines` starts with, if any.
    pub fn read(lines: &mut Lines) -> Result<Contigs, Fault> {
        let (mut contigs, mut bytes) = (Contigs::default(), 0);
        while lines.peek()?.next().is_some_and(|line| line.starts_with(b"@")) {
            let line = lines.next()?.unwrap_or_default();
            bytes += line.len();
            if bytes > MAX_HEADER_BYTES {
                return Err(Self::header_too_long());
            }
            contigs.add_line(line)?;
        }
        Ok(contigs)
    }

    /// Whether there was no `@SQ` line.
    pub fn is_empty(&self) -> bool {
        self.chroms.is_empty()
    }

    /// Takes the contig of an `@SQ` line, and ignores other lines.
    pub(super) fn add_line(&mut self, line: &[u8]) -> Result<(), Fault> {
        let Some(fields) = line.strip_prefix(b"@SQ\t") else { return Ok(()) };
        let field = |key: &[u8]| fields.split(|&byte| byte == b'\t').find_map(|field| field.strip_prefix(key));
        let contig = field(b"SN:").zip(field(b"LN:").and_then(|length| integer(length.trim_ascii())));
        let (name, length) = contig.ok_or_else(|| Fault::Corrupt("an @SQ line lacks its name or length".into()))?;
        self.add(name, length)
    }

    pub(super) fn add(&mut self, name: &[u8], length: u32) -> Result<(), Fault> {
        if self.chroms.len() == MAX_CONTIGS {
            return Err(Fault::Limit { limit: MAX_CONTIGS, what: "contigs; align to hg19 or hg38" });
        }
        let chrom = chrom_named(name);
        self.chroms.push(chrom);
        self.lengths.extend(chrom.map(|chrom| (chrom, length)));
        self.first_name.get_or_insert_with(|| name.to_vec());
        Ok(())
    }

    /// An empty tally for these contigs' build.
    pub(super) fn tally(&self, options: &ReadOptions) -> Result<Tally, Fault> {
        match &self.first_name {
            None => Err(Fault::WrongKind { what: "a file of unaligned reads", remedy: "align them to hg19 or hg38" }),
            Some(name) if self.lengths.is_empty() => Err(Fault::no_chromosomes(name)),
            Some(_) => Tally::new(&self.lengths, options),
        }
    }

    pub(super) fn header_too_long() -> Fault {
        Fault::Limit { limit: MAX_HEADER_BYTES, what: "bytes in the header; shorten it with `samtools reheader`" }
    }
}

/// Whether what follows the header is a SAM record, or nothing. GATK's tables have a SAM header too.
pub(in crate::input) fn is_sam(lines: &mut Lines) -> Result<bool, Fault> {
    Ok(lines.peek()?.next().is_none_or(|line| alignment(line).is_some()))
}

pub(in crate::input) fn read_sam(mut lines: Lines, contigs: &Contigs, options: &ReadOptions) -> Result<Sample, Fault> {
    // `samtools view` leaves the header out unless it is asked for.
    let mut tally = if contigs.is_empty() { Tally::new(&[], options) } else { contigs.tally(options) }?;
    let mut malformed = None;
    while let Some(line) = lines.next()? {
        match alignment(line).filter(|_| memchr::memchr_iter(b'\t', line).nth(FIELDS - 2).is_some()) {
            Some(record) => tally.add(&record),
            None if line.trim_ascii().is_empty() => {}
            None => {
                malformed = Some(lines.number());
                break;
            }
        }
    }
    match malformed {
        _ if lines.ended_mid_line() => Err(Fault::Truncated("its last record has no line ending".into())),
        Some(line) => Err(Fault::Line { line, problem: "this is not a SAM record; make the file again".into() }),
        None => tally.finish(),
    }
}

fn integer(text: &[u8]) -> Option<u32> {
    digits(text).or_else(|| str::from_utf8(text).ok()?.parse().ok())
}

/// Parses a record's first nine fields.
fn alignment(line: &[u8]) -> Option<Alignment> {
    let mut fields = line.split(|&byte| byte == b'\t').skip(1);
    let mut next = || fields.next();
    let (flags, contig, position) = (u16::try_from(integer(next()?)?).ok()?, next()?, integer(next()?)?);
    let (mapq, cigar, mate_contig) = (u8::try_from(integer(next()?)?).ok()?, next()?, next()?);
    let (mate_position, template_length) = (integer(next()?)?, next()?);
    let template_length = integer(template_length.strip_prefix(b"-").unwrap_or(template_length))?;
    let (chrom, position, length) = (chrom_named(contig), position.wrapping_sub(1), reference_span(cigar)?);
    let mut alignment = Alignment { flags, mapq, chrom, position, mate_position: None, length };
    let same_contig = mate_contig == b"=" || mate_contig == contig;
    alignment.set_mate(same_contig.then_some((mate_position.wrapping_sub(1), template_length)));
    Some(alignment)
}

fn reference_span(cigar: &[u8]) -> Option<u32> {
    if cigar == b"*" {
        return Some(0);
    }
    cigar.split_inclusive(|byte| !byte.is_ascii_digit()).try_fold(0_u32, |span, operation| {
        match operation.split_last()? {
            (b'M' | b'D' | b'N' | b'=' | b'X', length) => span.checked_add(digits(length)?),
            (b'I' | b'S' | b'H' | b'P', _) => Some(span),
            _ => None,
        }
    })
}
