//! What a page's script needs to draw one chromosome at a time. Positions are in kb.

use serde::Serialize;

use super::findings::Findings;
use crate::estimate::Status;
use crate::estimate::segments::{Direction, single_copy_shift};
use crate::genome::{Band, Bin, Chrom};

type Copies = (u32, Direction);

#[derive(Serialize)]
struct Chromosome<'a> {
    name: Chrom,
    length: u32,
    bands: Vec<([u32; 2], &'static str, &'static str)>,
    /// For each bin, the gap since the last one, its width, and 1,000 times its log2 ratio.
    bins: Vec<i32>,
    segments: Vec<([u32; 2], f32, Option<Copies>)>,
    genes: Vec<([u32; 2], &'a str, Status)>,
}

fn kilobases(place: Bin) -> [u32; 2] {
    [place.start / 1000, place.end / 1000]
}

/// JSON that is safe inside a script element.
pub(super) fn data(found: &Findings) -> String {
    let build = found.profile.grid.build();
    let bands: Vec<Band> = Band::all(build).collect();
    let chromosome = |bins: &[crate::profile::Measurement]| {
        let (name, mut reached) = (bins[0].place.chrom, 0);
        let shift = single_copy_shift(found.profile, name);
        let bin = |bin: &crate::profile::Measurement| {
            let [start, end] = kilobases(bin.place).map(u32::cast_signed);
            [start - std::mem::replace(&mut reached, end), end - start, (1000.0 * (bin.ratio.log2() + shift)) as i32]
        };
        let segments = found.copy_number.segments.iter().filter(|segment| segment.chrom == name);
        let is_labelled = |&(gene, call): &(&crate::genome::Gene, &crate::estimate::GeneCall)| {
            call.chrom == Some(name) && (gene.is_usual_target || call.status <= Status::Deleted)
        };
        let genes = found.run.genes().iter().zip(&found.genes).filter(is_labelled);
        Chromosome {
            length: build.length(name) / 1000,
            bands: bands
                .iter()
                .filter(|band| band.place.chrom == name)
                .map(|band| (kilobases(band.place), band.name, band.stain))
                .collect(),
            bins: bins.iter().flat_map(bin).collect(),
            segments: segments
                .map(|s| (kilobases(s.place()), s.log2, s.call.map(|call| (call.copies, call.direction))))
                .collect(),
            genes: genes
                .filter_map(|(_, call)| Some((kilobases(call.place()?), call.gene.as_str(), call.status)))
                .collect(),
            name,
        }
    };
    let chromosomes: Vec<_> = found.detail.0.chunk_by(|a, b| a.place.chrom == b.place.chrom).map(chromosome).collect();
    serde_json::to_string(&chromosomes).expect("it is plain data").replace('<', "\\u003c")
}
