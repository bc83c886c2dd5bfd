//! Tests of whole files, from their bytes to a sample.

mod alignments;
mod cohorts;
mod formats;
mod layouts;
mod properties;
mod real_files;
mod refusals;

use std::io::Write;

use rand::RngExt;

use super::*;
use crate::genome::{Bin, Grid};

/// A bin with its count.
type Counted = (Bin, u32);

/// A made-up sample in bins of `width`, with a gain on chromosome 8.
fn genome(build: Build, width: u32) -> Vec<Counted> {
    let mut rng = crate::random::stream(4, 0);
    let places =
        Chrom::all().flat_map(|chrom| (0..build.length(chrom)).step_by(width as usize).map(move |at| (chrom, at)));
    let count = |(chrom, start): (Chrom, u32)| {
        let end = build.length(chrom).min(start + width);
        let level = rng.random_range(0.9..1.1) * if chrom.index() == 7 { 1.5 } else { 1.0 };
        (Bin { chrom, start, end }, (level * f64::from(end - start) / 1000.0).ceil() as u32)
    };
    places.map(count).collect()
}

/// `header`, and then a line for each bin.
fn text(header: &str, bins: &[Counted], line: impl Fn(Bin, u32) -> String) -> String {
    bins.iter().fold(header.to_owned(), |text, &(bin, count)| text + &line(bin, count) + "\n")
}

fn bed_row(bin: Bin, value: impl std::fmt::Display) -> String {
    format!("chr{}\t{}\t{}\t{value}", bin.chrom, bin.start, bin.end)
}

fn table(bins: &[Counted]) -> String {
    text("chrom\tstart\tend\tcount\n", bins, bed_row)
}

fn wig(bins: &[Counted]) -> String {
    let width = bins[0].0.end;
    text("", bins, |bin, count| match bin.start {
        0 => format!("fixedStep chrom={} start=1 step={width} span={width}\n{count}", bin.chrom),
        _ => count.to_string(),
    })
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// BGZF with `block_size` bytes in each block.
fn bgzip(bytes: &[u8], block_size: usize) -> Vec<u8> {
    let block = |bytes: &[u8]| {
        let member = &gzip(bytes)[10..];
        [&stream::BGZF_END[..16], &(member.len() as u16 + 17).to_le_bytes(), member].concat()
    };
    bytes.chunks(block_size).flat_map(block).chain(stream::BGZF_END).collect()
}

fn parse_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<(Coverage, Option<ReadStats>), Fault> {
    parse(Box::new(bytes.as_ref()), options).map(|sample| (sample.coverage, sample.reads))
}

/// What [`read`] gives for a file of `bytes`.
fn read_as(bytes: impl AsRef<[u8]>, genome: Option<Build>) -> Result<Coverage, Fault> {
    let (coverage, reads) = parse_with(bytes, &ReadOptions { genome, ..ReadOptions::default() })?;
    sufficiency::check_sufficient(&coverage, reads.as_ref()).map(|()| coverage)
}

fn coverage(bytes: impl AsRef<[u8]>) -> Coverage {
    read_as(bytes, None).unwrap()
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, expected: &str) {
    let message = read_as(bytes, None).map(|coverage| coverage.grid).unwrap_err().to_string();
    assert!(message.contains(expected) && !message.contains('\n'), "{message}");
}

/// Asserts one grid, and values in proportion on all bins but each chromosome's short last one.
#[track_caller]
fn assert_proportional(found: &Coverage, expected: &Coverage, tolerance: f32) {
    assert_eq!(found.grid, expected.grid);
    let linear =
        |of: &Coverage, bin: usize| if of.unit == Unit::Log2Ratio { of.values[bin].exp2() } else { of.values[bin] };
    let ratio = |bin| linear(found, bin) / linear(expected, bin);
    for (index, bin) in found.grid.bins().enumerate().filter(|(_, bin)| bin.end - bin.start == found.grid.bin_size()) {
        assert!((ratio(index) / ratio(0) - 1.0).abs() <= tolerance, "{bin:?}: {} against {}", ratio(index), ratio(0));
    }
}
