//! The tables of genes and segments on a sample's page.

use super::findings::Findings;
use super::page::{Cell, Section, Table};
use super::summary::in_words;
use super::tsv::{Decimal, finite};
use crate::estimate::segments::Segment;
use crate::estimate::{GeneCall, Status};
use crate::numeric::percent;

/// The rows that each table shows until it is asked for the rest.
const SHOWN: usize = 20;

fn number(value: Option<impl Into<f64>>, text: impl Fn(f64) -> String) -> Cell {
    value.map(Into::into).map_or_else(Cell::no_number, |value| Cell::number(value, text(value)))
}

fn width(bases: f64) -> String {
    if bases < 1e6 { format!("{:.0} kb", bases / 1e3) } else { format!("{:.1} Mb", Decimal(bases / 1e6)) }
}

pub(super) fn genes(found: &Findings) -> Section {
    let mut genes: Vec<_> = found.genes.iter().zip(found.run.genes()).collect();
    genes.sort_by_key(|(call, gene)| (call.status.min(Status::Gain), !gene.is_usual_target, call.status));
    let row = |gene: &GeneCall| {
        let interval = match (gene.copies_low, gene.copies_high) {
            (Some(low), Some(high)) => {
                Cell::number(low.into(), format!("{:.1}\u{2013}{:.1}", finite(low), finite(high)))
            }
            (low, _) => number(low, |low| format!("{low:.0} or more")),
        };
        [
            gene.gene.as_str().into(),
            gene.place()
                .map_or(String::new(), |place| {
                    format!("chr{}:{:.1}\u{a0}Mb", place.chrom, Decimal(f64::from(place.start) / 1e6))
                })
                .into(),
            in_words(gene.status).into(),
            number(gene.log2, |log2| format!("{:.2}", Decimal(log2))),
            number(gene.copies, |copies| format!("{:.1}", Decimal(copies))),
            interval,
            number(gene.event_width, width),
            number(gene.least_visible_copies, |copies| (copies.ceil() as u64).to_string()),
        ]
    };
    let header = [
        "Gene",
        "Place",
        "Status",
        "Log\u{2082} ratio",
        "Copies",
        "95% interval",
        "Width of the event",
        "Fewest copies visible",
    ];
    let text = "Amplified and deleted genes come first, then those that reports usually list. An undetermined gene \
                may be changed: the last column is the least gain over 500 kb that this sample could have shown.";
    Section::new("Genes")
        .text(text)
        .table(Table::new(header).rows(genes.iter().map(|gene| row(gene.0))).filtered_by(2).showing(SHOWN))
}

pub(super) fn segments(found: &Findings) -> Section {
    let row = |segment: &Segment| {
        let call = segment.call.filter(|_| found.copy_number.solution.is_some());
        [
            segment.place().to_string().replace(' ', "\u{a0}").into(),
            call.map_or("undetermined".to_owned(), |call| call.direction.to_string()).into(),
            number(Some(segment.place().width()), width),
            number(Some(segment.log2), |log2| format!("{log2:.3}")),
            number(call.map(|call| call.copies), |copies| copies.to_string()),
            number(call.and_then(|call| call.confidence), |share| percent(share.min(0.99), 0)),
            number(call.and_then(|call| call.cell_share), |share| percent(share, 0)),
        ]
    };
    let header =
        ["Place", "Direction", "Width", "Log\u{2082} ratio", "Copies", "Confidence", "Share of cells, if subclonal"];
    Section::new("Segments")
        .table(Table::new(header).rows(found.copy_number.segments.iter().map(row)).filtered_by(1).showing(SHOWN))
}
