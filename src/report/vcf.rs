//! A sample's gains and losses as VCF 4.4.

use std::io::{self, Write};

use super::figures::DOUBTFUL;
use super::findings::Findings;
use crate::estimate::Status;
use crate::estimate::segments::{Direction, normal_copies};
use crate::genome::{Bin, Chrom};

const DEFINITIONS: &str = r#"##ALT=<ID=DEL,Description="A loss, to fewer copies than a healthy cell has">
##ALT=<ID=DUP,Description="A gain, to more copies than a healthy cell has">
##ALT=<ID=CNV,Description="A gain or loss against the tumour's baseline that is none against a healthy cell">
##FILTER=<ID=PASS,Description="All filters passed">
##FILTER=<ID=LowConfidence,Description="The direction is under 80% likely to be right">
##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="The ends are those of bins">
##INFO=<ID=END,Number=1,Type=Integer,Description="The last base">
##INFO=<ID=SVLEN,Number=A,Type=Integer,Description="The length">
##INFO=<ID=SVCLAIM,Number=A,Type=String,Description="D, since the evidence is read depth">
##INFO=<ID=DIRECTION,Number=1,Type=String,Description="gain or loss, against the tumour's commonest copy number">
##INFO=<ID=LOG2,Number=1,Type=Float,Description="The corrected log2 ratio">
##INFO=<ID=CONFIDENCE,Number=1,Type=Float,Description="The probability that the direction is right">
##INFO=<ID=CELLS,Number=1,Type=Float,Description="The share of the tumour's cells with a subclonal change">
##INFO=<ID=GENES,Number=.,Type=String,Description="The genes in it that are amplified or deleted">
##FORMAT=<ID=CN,Number=1,Type=Float,Description="The copies in the tumour">
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO	FORMAT"#;

struct Record {
    place: Bin,
    direction: Direction,
    log2: f32,
    copies: Option<f32>,
    confidence: Option<f64>,
    cell_share: Option<f64>,
}

pub(super) fn write(found: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let (build, summary) = (found.profile.grid.build(), &found.summary);
    let prefix = build.contig_prefix();
    writeln!(
        out,
        "##fileformat=VCFv4.4\n##source=ctfrac {}\n##ctfrac_call={}",
        found.run.ctfrac_version, summary.call
    )?;
    if found.copy_number.solution.is_some() {
        writeln!(out, "##ctfrac_tumor_fraction={}\n##ctfrac_ploidy={}", summary.tumor_fraction, found.ploidy())?;
    }
    for chrom in Chrom::all() {
        writeln!(out, "##contig=<ID={prefix}{chrom},length={},assembly={build}>", build.length(chrom))?;
    }
    writeln!(out, "{DEFINITIONS}\t{}", found.measures.file_stem)?;
    for Record { place, direction, log2, copies, confidence, cell_share } in records(found) {
        let against_healthy =
            copies.map(|copies| copies - normal_copies(found.profile, place.chrom).unwrap_or(2) as f32);
        let allele = match direction {
            Direction::Gain if against_healthy.is_none_or(|excess| excess > 0.0) => "DUP",
            Direction::Loss if against_healthy.is_some_and(|excess| excess < 0.0) => "DEL",
            _ => "CNV",
        };
        // A symbolic allele's position is the base before it.
        let (position, filter) = (
            place.start.max(1),
            if confidence.is_some_and(|share| share < DOUBTFUL) { "LowConfidence" } else { "PASS" },
        );
        write!(out, "{prefix}{}\t{position}\t.\tN\t<{allele}>\t.\t{filter}\t", place.chrom)?;
        write!(
            out,
            "IMPRECISE;END={};SVLEN={};SVCLAIM=D;DIRECTION={direction};LOG2={log2:.4}",
            place.end,
            place.end - position
        )?;
        for (key, share) in [("CONFIDENCE", confidence), ("CELLS", cell_share)] {
            share.map(|share| write!(out, ";{key}={share:.3}")).transpose()?;
        }
        let wanted = if direction == Direction::Gain { Status::Amplified } else { Status::Deleted };
        let genes = found
            .genes
            .iter()
            .filter(|gene| gene.status == wanted && gene.place().is_some_and(|gene| gene.overlap(place) > 0));
        for (index, gene) in genes.enumerate() {
            write!(out, "{}{}", if index == 0 { ";GENES=" } else { "," }, percent_encoded(&gene.gene))?;
        }
        writeln!(out, "\tCN\t{}", copies.map_or(".".to_owned(), |copies| copies.to_string()))?;
    }
    Ok(())
}

/// The changed segments, and the genes' amplifications and deletions that no segment shows, in order.
fn records(found: &Findings) -> Vec<Record> {
    let changed = found
        .copy_number
        .segments
        .iter()
        .filter_map(|segment| Some((segment, segment.call.filter(|call| call.direction.is_change())?)));
    let mut records: Vec<Record> = changed
        .map(|(segment, call)| Record {
            place: segment.place(),
            direction: call.direction,
            log2: segment.log2,
            copies: Some(call.copies as f32),
            confidence: call.confidence,
            cell_share: call.cell_share,
        })
        .collect();
    for gene in found.genes.iter().filter(|gene| gene.status <= Status::Deleted) {
        let (Some(place), Some(log2)) = (gene.event_place, gene.log2) else { continue };
        let direction = if gene.status == Status::Amplified { Direction::Gain } else { Direction::Loss };
        let is_shown = |record: &Record| {
            record.place == place || (record.place.overlap(place) > 0 && (record.log2 - log2).abs() < 0.1)
        };
        if !records.iter().any(is_shown) {
            records.push(Record {
                place,
                direction,
                log2,
                copies: gene.copies.map(f32::round),
                confidence: None,
                cell_share: None,
            });
        }
    }
    records.sort_by_key(|record| (record.place.chrom, record.place.start));
    records
}

/// A name with the characters that mean something in a VCF written as the specification says.
fn percent_encoded(name: &str) -> String {
    let encode = |c: char| {
        if c.is_ascii_control() || ":;=%, ".contains(c) { format!("%{:02X}", u32::from(c)) } else { c.into() }
    };
    name.chars().map(encode).collect()
}
