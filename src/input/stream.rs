//! Opens a file or standard input, and recognises BAM, CRAM and gzip by their first bytes.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::Fault;

/// Bytes from a file or a pipe.
pub(super) type Stream<'a> = Box<dyn Read + Send + 'a>;

/// The empty block that ends every BGZF file (SAM specification, section 4.1.2).
pub(super) const BGZF_END: [u8; 28] =
    [31, 139, 8, 4, 0, 0, 0, 0, 0, 255, 6, 0, 66, 67, 2, 0, 27, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// Enough to inflate the first bytes of any gzip stream.
const HEAD_BYTES: usize = 1024;

/// An opened input, from its first byte.
pub(super) enum Content<'a> {
    /// Still compressed, so that its blocks can be inflated in parallel.
    Bam(Stream<'a>),
    Cram(Stream<'a>),
    /// Anything else, inflated.
    Text(Stream<'a>),
}

/// Opens `path`, where `-` is standard input.
pub(super) fn open(path: &Path) -> Result<Stream<'static>, Fault> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// Opens `path` as text, or refuses it with `remedy`.
pub(super) fn open_text(path: &Path, remedy: &'static str) -> Result<Stream<'static>, Fault> {
    match identify(open(path)?)? {
        Content::Text(text) => Ok(text),
        _ => Err(Fault::WrongKind { what: "an alignment file", remedy }),
    }
}

/// Finds out what `stream` holds.
pub(super) fn identify(mut stream: Stream<'_>) -> Result<Content<'_>, Fault> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    stream.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    let (is_cram, is_gzip) = (head.starts_with(b"CRAM") && head.get(4) < Some(&9), head.starts_with(&BGZF_END[..2]));
    let is_bgzf = head.starts_with(&BGZF_END[..4]) && head.get(12..14) == Some(b"BC");
    let mut magic = [0; 4];
    let is_bam = is_bgzf && MultiGzDecoder::new(&head[..]).read_exact(&mut magic).is_ok() && magic == *b"BAM\x01";
    let stream: Stream = Box::new(Cursor::new(head).chain(stream));
    let tailed = |stream| Tailed { stream, tail: Vec::new() };
    Ok(match () {
        () if is_bam => Content::Bam(Box::new(Whole::Bam(tailed(stream)))),
        () if is_cram => Content::Cram(stream),
        () if is_gzip => Content::Text(Box::new(Whole::Text(MultiGzDecoder::new(tailed(stream)).into()))),
        () => Content::Text(stream),
    })
}

/// A stream that remembers its last bytes.
struct Tailed<'a> {
    stream: Stream<'a>,
    tail: Vec<u8>,
}

impl Read for Tailed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        self.tail.extend_from_slice(&buffer[read.saturating_sub(BGZF_END.len())..read]);
        self.tail.drain(..self.tail.len().saturating_sub(BGZF_END.len()));
        Ok(read)
    }
}

/// A stream that fails at its end if its last gzip member is a BGZF block other than [`BGZF_END`]. Without this check,
/// a file cut between two blocks would pass for whole.
enum Whole<'a> {
    Bam(Tailed<'a>),
    Text(Box<MultiGzDecoder<Tailed<'a>>>),
}

impl Read for Whole<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (read, is_bgzf, source) = match self {
            Whole::Bam(source) => (source.read(buffer)?, true, &*source),
            Whole::Text(text) => {
                let read = text.read(buffer)?;
                let extra = text.header().and_then(|header| header.extra());
                (read, extra.is_some_and(|extra| extra.starts_with(b"BC")), text.get_ref())
            }
        };
        if read == 0 && !buffer.is_empty() && is_bgzf && source.tail != BGZF_END {
            return Err(io::Error::other(Fault::no_end_marker()));
        }
        Ok(read)
    }
}

/// Fails if the first bytes show that a file is empty or not a text format, and says what it is instead.
pub(super) fn refuse_foreign(head: &[u8]) -> Result<(), Fault> {
    const AS_TEXT: &str = "save it as UTF-8 text, tab- or comma-separated";
    const FORMATS: &str = "give BAM, CRAM, SAM, a wig, or a text table (plain or gzipped)";
    let starts = |magics: &[&[u8]]| magics.iter().any(|magic| head.starts_with(magic));
    let opening = head.trim_ascii_start();
    let (what, remedy) = match () {
        () if opening.is_empty() => return Err(Fault::Empty),
        () if opening.starts_with(b"<") => ("a web page (HTML), not data", "download the raw file"),
        () if starts(&[b"version https://git-lfs"]) => ("a Git LFS pointer, not data", "run `git lfs pull`"),
        () if starts(&[b"\xFF\xFE", b"\xFE\xFF"]) => ("UTF-16 text", AS_TEXT),
        () if starts(&[b"PK\x03\x04", b"\xD0\xCF\x11\xE0"]) => ("a workbook or a zip archive", AS_TEXT),
        () if starts(&[b"BZh", b"\xFD7zXZ", b"\x28\xB5\x2F\xFD"]) => {
            ("compressed with bzip2, xz or zstd", "decompress it, or use gzip")
        }
        () if starts(&[b"\x89HDF"]) => ("an HDF5 file", "run GATK CollectReadCounts with --format TSV"),
        () if starts(&[b"\x26\xFC\x8F\x88"]) => ("a bigWig file", "convert it with bigWigToBedGraph"),
        () if starts(&[b"BAI\x01", b"CSI\x01", b"TBI\x01"]) => ("an index", "give the file that it belongs to"),
        () if starts(&[b"BAM\x01"]) => ("a BAM file that was inflated or gzipped", "give the original BAM"),
        () if memchr::memchr(0, &head[..head.len().min(HEAD_BYTES)]).is_some() => ("an unknown binary format", FORMATS),
        () => return Ok(()),
    };
    Err(Fault::WrongKind { what, remedy })
}
