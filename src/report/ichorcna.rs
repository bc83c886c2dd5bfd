//! The files that ichorCNA 0.3.2 writes, with its headers and key order. Coordinates are 1-based and inclusive.
//!
//! A sample is named by its file stem, as in ichorCNA, so no name can break a parser's line.

use std::fmt;
use std::io::{self, Write};

use super::findings::Findings;
use super::tsv::{Decimal, OrNa, finite};
use crate::estimate::Call;
use crate::estimate::segments::{Segment, relative_log2};
use crate::genome::{Bin, Chrom};
use crate::input::Choice;
use crate::profile::Mask;

/// ichorCNA's floor for `logR_Copy_Number`, whose logarithm scripts take.
const MIN_COPIES: f64 = 1.0 / 64.0;

pub(super) fn write_params(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let (id, summary, sex) = (&found.measures.file_stem, &found.summary, found.profile.sex);
    // Parsers written for ichorCNA do not read the call, so an unreliable sample's numbers are written as NA.
    let trusted = |value: f64| OrNa((summary.call != Call::Unreliable).then_some(value)).to_string();
    let (fraction, ploidy) = (trusted(summary.tumor_fraction), trusted(found.ploidy()));
    writeln!(out, "Sample\tTumor Fraction\tPloidy\n{id}\t{fraction}\t{ploidy}\n\n\n{id}")?;
    let absent = || "NA".to_owned();
    let subclones = found.copy_number.subclones();
    let share = |share: Option<f64>| format!("{:.3}", OrNa(share));
    let lines = [
        ("Gender:\t", sex.call.to_string()),
        ("Tumor Fraction:\t", fraction),
        ("Ploidy:\t", ploidy),
        ("Subclone Fraction:\t", share(subclones.and_then(|found| found.0))),
        ("Fraction Genome Subclonal:\t", share(subclones.map(|found| found.1))),
        ("Fraction CNA Subclonal:\t", share(subclones.map(|found| found.2))),
        ("Coverage:\t", absent()),
        ("ChrY coverage fraction:\t", format!("{:.6}", OrNa(sex.y_arms_share))),
        ("ChrX median log ratio:\t", format!("{:.4}", OrNa(sex.x_log2))),
        ("Student's t mean: ", absent()),
        ("Student's t precision: ", absent()),
        ("Gamma Rate Init:\t", absent()),
        ("GC-Map correction MAD:\t", found.measures.mad.to_string()),
        ("ctfrac call:\t", summary.call.to_string()),
        ("ctfrac fraction low:\t", trusted(summary.tumor_fraction_low)),
        ("ctfrac fraction high:\t", trusted(summary.tumor_fraction_high)),
        ("ctfrac version:\t", found.run.ctfrac_version.to_owned()),
    ];
    lines.iter().try_for_each(|(key, value)| writeln!(out, "{key}{value}"))?;
    if found.estimate.choice != Choice::default() {
        writeln!(out, "ctfrac choice:\t{}", found.estimate.choice)?;
    }
    writeln!(out, "\n\ninit\tn_est\tphi_est\tBIC\tFrac_genome_subclonal\tFrac_CNA_subclonal\tloglik")?;
    for (number, mode) in (1..).zip(&found.modes) {
        writeln!(out, "mode{number}\t{:.3}\t{:.3}\tNA\tNA\tNA\tNA", 1.0 - mode.tumor_fraction, mode.ploidy)?;
    }
    Ok(())
}

pub(super) fn write_seg(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "sample\tchr\tstart\tend\tevent\tcopy.number\tbins\tmedian")?;
    for segment in &found.copy_number.segments {
        let (copies, event) = state(found, Some(segment));
        let (place, bins, log2) = (place(found, segment), segment.measured_bins, segment.log2);
        writeln!(out, "{place}\t{event}\t{copies}\t{bins}\t{log2:.4}")?;
    }
    Ok(())
}

pub(super) fn write_seg_txt(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "ID\tchrom\tstart\tend\tnum.mark\tseg.median.logR\tcopy.number\tcall\tsubclone.status\t")?;
    writeln!(out, "logR_Copy_Number\tCorrected_Copy_Number\tCorrected_Call")?;
    for segment in &found.copy_number.segments {
        let (copies, event) = state(found, Some(segment));
        let (place, bins, log2) = (place(found, segment), segment.measured_bins, segment.log2);
        let unrounded = unrounded(found, segment.chrom, log2);
        let subclonal = OrNa(segment.call.map(|call| if call.subclonal { "TRUE" } else { "FALSE" }));
        writeln!(out, "{place}\t{bins}\t{log2:.4}\t{copies}\t{event}\t{subclonal}\t{unrounded:.4}\t{copies}\t{event}")?;
    }
    Ok(())
}

pub(super) fn write_cna_seg(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let columns = "copy.number event logR subclone.status Corrected_Copy_Number Corrected_Call logR_Copy_Number";
    let named: Vec<_> = columns.split(' ').map(|column| format!("{}.{column}", found.measures.file_stem)).collect();
    writeln!(out, "chr\tstart\tend\t{}", named.join("\t"))?;
    for (Bin { chrom, start, end }, log2, segment) in bins(found) {
        let (copies, event) = state(found, segment);
        let unrounded = unrounded(found, chrom, segment.filter(|_| log2.is_nan()).map_or(log2, |segment| segment.log2));
        let subclonal = OrNa(segment.and_then(|segment| segment.call).map(|call| u8::from(call.subclonal)));
        let (start, log2) = (start + 1, finite(log2));
        writeln!(
            out,
            "{chrom}\t{start}\t{end}\t{copies}\t{event}\t{log2:.4}\t{subclonal}\t{copies}\t{event}\t{unrounded:.4}"
        )?;
    }
    Ok(())
}

pub(super) fn write_corrected_depth(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "chr\tstart\tend\tlog2_TNratio_corrected")?;
    bins(found).try_for_each(|(bin, log2, _)| {
        writeln!(out, "{}\t{}\t{}\t{:.4}", bin.chrom, bin.start + 1, bin.end, finite(log2))
    })
}

/// The bins of 1-22 and X that are measured or inside a segment. Like ichorCNA, it leaves out centromeres.
fn bins<'a>(found: &'a Findings) -> impl Iterator<Item = (Bin, f32, Option<&'a Segment>)> {
    let profile = found.profile;
    (0..profile.grid.range(Chrom::X).end).filter_map(move |index| {
        let segment = found.copy_number.segment_at(index);
        let listed = profile.masks[index].is_none_or(|mask| mask != Mask::Centromere && segment.is_some());
        listed.then(|| (profile.grid.bin(index), relative_log2(profile, index), segment))
    })
}

fn place(found: &Findings, segment: &Segment) -> String {
    format!("{}\t{}\t{}\t{}", found.measures.file_stem, segment.chrom, segment.start + 1, segment.end)
}

fn unrounded(found: &Findings, chrom: Chrom, log2: f32) -> Decimal {
    Decimal(found.unrounded_copies(chrom, log2).max(MIN_COPIES))
}

/// The copy number and its event. On a man's X, one copy is `NEUT`.
fn state(found: &Findings, segment: Option<&Segment>) -> (OrNa<u32>, OrNa<Event>) {
    let copies = segment.and_then(|segment| segment.call).map(|call| call.copies);
    let shift = u32::from(segment.is_some_and(|segment| found.is_single(segment.chrom)));
    (OrNa(copies), OrNa(copies.map(|copies| Event(copies + shift))))
}

/// ichorCNA's name for a copy number.
struct Event(u32);

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ["HOMD", "HETD", "NEUT", "GAIN", "AMP", "HLAMP"].get(self.0 as usize) {
            Some(name) => f.write_str(name),
            None => write!(f, "HLAMP{}", self.0 - 4),
        }
    }
}
