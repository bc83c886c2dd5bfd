//! Tables of absolute copy-number segments: `sample chrom start end copies`.

use std::collections::HashMap;
use std::path::Path;

use super::TumorError;
use super::layout::LAYOUT;
use crate::genome::{Build, Chrom, Grid, Projection};
use crate::input::table::Table;
use crate::input::{Fault, sample_name};
use crate::numeric::percent;

const SAMPLE: &[&str] = &["sample", "sample_id", "sample_name", "tumor", "tumour", "id"];
const CHROM: &[&str] = &["chrom", "chr", "chromosome", "seqnames", "contig"];
const START: &[&str] = &["start", "startpos", "loc.start", "chromStart", "start_position"];
const END: &[&str] = &["end", "endpos", "loc.end", "chromEnd", "end_position", "stop"];
const COPIES: &[&str] =
    &["copies", "total_cn", "copy_number", "total_copy_number", "cn", "tcn", "tcn.em", "CNt", "segVal"];

/// ichorCNA's columns for subclonal segments. Its usual column gives the subclone's own copy number, so where the first
/// of these is set, the mean over all cells is read from the second.
const SUBCLONAL: [&[&str]; 2] = [&["subclone.status"], &["logR_Copy_Number"]];

const MOST_TUMORS: usize = 50_000;
const MOST_COPIES: f64 = 10_000.0;
/// Tools that work in bins may round a chromosome's end up by this much.
const END_SLACK: u32 = 1_000_000;

/// A real tumour's absolute copy numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct RealTumor {
    /// Its sample name.
    pub name: String,
    /// The copy number of each autosomal bin of the model grid.
    pub copies: Vec<f32>,
}

struct Segment {
    chrom: Chrom,
    start: u32,
    end: u32,
    copies: f32,
}

/// Reads the tumours of a segment table, in order of appearance. A table with no sample column is one tumour.
/// The build is found from the chromosomes' ends; `genome` settles a table whose ends do not tell.
pub fn read_segments(path: &Path, genome: Option<Build>) -> Result<Vec<RealTumor>, TumorError> {
    let read = || {
        let tumors = read_rows(path)?;
        let build = find_build(tumors.iter().flat_map(|(_, segments)| segments), genome)?;
        let on_grid = |(name, segments): (String, _)| match bin(segments, build) {
            Ok(copies) => Ok(RealTumor { name, copies }),
            Err(problem) => Err(Fault::Layout(format!("tumour {name:?} {problem}"))),
        };
        tumors.into_iter().map(on_grid).collect::<Result<_, _>>()
    };
    read().map_err(|fault| match fault {
        Fault::NotFound => TumorError::Missing(path.to_owned()),
        fault => TumorError::Segments { path: path.to_owned(), cause: fault.to_string() },
    })
}

fn read_rows(path: &Path) -> Result<Vec<(String, Vec<Segment>)>, Fault> {
    let mut table = Table::open(path, &[CHROM, START, END, COPIES])?;
    let (sample, only_name) = (table.column(SAMPLE)?, sample_name(path));
    let (chrom, start, end) = (table.require(CHROM)?, table.require(START)?, table.require(END)?);
    let (copies, subclonal) = (table.require(COPIES)?, table.column(SUBCLONAL[0])?.zip(table.column(SUBCLONAL[1])?));
    let (mut tumors, mut places) = (Vec::<(String, Vec<Segment>)>::new(), HashMap::new());
    while let Some(row) = table.next_row()? {
        let Some(chrom) = Chrom::from_name(row.text(chrom)?).filter(|chrom| chrom.is_autosome()) else { continue };
        let is_subclonal = |&(status, mean): &(usize, usize)| {
            matches!(row.bytes(status), [b'T' | b't' | b'1', ..]) && !row.is_missing(mean)
        };
        let copies = subclonal.filter(is_subclonal).map_or(copies, |(_, mean)| mean);
        let (start, end, copies) = (row.position(start)?, row.position(end)?, row.number(copies)?);
        if copies.is_nan() {
            continue;
        } else if end < start {
            return Err(row.fault("the segment ends before it starts; check the order of the columns"));
        } else if !(-0.5..=MOST_COPIES).contains(&copies) {
            // Unrounded estimates of a homozygous loss scatter a little below 0.
            return Err(row.fault(format!("{copies} is not a copy number; give absolute copies, not log ratios")));
        }
        let name = sample.map_or(Ok(only_name.as_str()), |column| row.text(column))?;
        if name.is_empty() {
            return Err(row.fault("the sample name is empty; give it on every row"));
        } else if !places.contains_key(name) {
            if tumors.len() == MOST_TUMORS {
                return Err(Fault::Limit { limit: MOST_TUMORS, what: "tumours; divide the table" });
            }
            places.insert(name.to_owned(), tumors.len());
            tumors.push((name.to_owned(), Vec::new()));
        }
        tumors[places[name]].1.push(Segment { chrom, start, end, copies: copies.max(0.0) as f32 });
    }
    if tumors.is_empty() {
        return Err(Fault::Layout("no row has a copy number on chromosomes 1-22".into()));
    }
    Ok(tumors)
}

/// Each build has some chromosomes that are longer than in the other, so segments that reach the ends fit only one.
fn find_build<'a>(segments: impl Iterator<Item = &'a Segment>, asked: Option<Build>) -> Result<Build, Fault> {
    let mut ends = [0; Chrom::AUTOSOMES];
    segments.for_each(|segment| ends[segment.chrom.index()] = ends[segment.chrom.index()].max(segment.end));
    let fitting = |slack: u32| {
        let fits = |build: &Build| Chrom::autosomes().all(|chrom| ends[chrom.index()] <= build.length(chrom) + slack);
        Some(Vec::from_iter(Build::ALL.into_iter().filter(fits))).filter(|builds| !builds.is_empty())
    };
    let builds = fitting(0).or_else(|| fitting(END_SLACK));
    match (builds.as_deref(), asked) {
        (None, _) => Err(Fault::OtherGenome("its segments run past the chromosomes' ends".into())),
        (Some(&[found]), Some(asked)) if found != asked => {
            Err(Fault::Layout(format!("its chromosome ends are those of {found}, not {asked}; leave the genome out")))
        }
        (Some(&[build]), _) | (_, Some(build)) => Ok(build),
        _ => Err(Fault::Layout("its chromosome ends fit both builds; give the genome, hg19 or hg38".into())),
    }
}

/// Each model bin's mean copy number. Bins with no segment take the nearest bin that has one.
fn bin(mut segments: Vec<Segment>, build: Build) -> Result<Vec<f32>, String> {
    segments.sort_by_key(|segment| (segment.chrom, segment.start, segment.end));
    // Inclusive coordinates can share a base.
    if let Some(pair) =
        segments.windows(2).find(|pair| pair[0].chrom == pair[1].chrom && pair[0].end > pair[1].start + 1)
    {
        let Segment { chrom, start, .. } = pair[1];
        return Err(format!("has overlapping segments at {chrom}:{start}; give one copy number per place and sample"));
    }
    let grid = Grid::finest(build);
    let (size, mut sums) = (grid.bin_size(), vec![(0.0f64, 0u32); grid.autosomal_bins()]);
    for Segment { chrom, start, end, copies } in segments {
        let reached = (0..).zip(&mut sums[grid.range(chrom)]).take(end.div_ceil(size) as usize);
        for (index, (sum, covered)) in reached.skip((start / size) as usize) {
            let bases = end.min((index + 1) * size) - start.max(index * size);
            (*sum, *covered) = (*sum + f64::from(bases) * f64::from(copies), *covered + bases);
        }
    }
    let means: Vec<f32> = sums.iter().map(|&(sum, covered)| (sum / f64::from(covered)) as f32).collect();
    let mut copies = Projection { from: grid, to: Grid::model() }.apply(&means);
    copies.truncate(LAYOUT.bins);
    let missing = LAYOUT.share(&copies, f32::is_nan);
    if missing > 0.3 {
        return Err(format!("lacks {} of the autosomes; list its unaltered segments too", percent(missing.into(), 0)));
    }
    let known = copies.iter().filter(|copies| !copies.is_nan());
    let typical = (known.clone().sum::<f32>() / known.count() as f32).round();
    LAYOUT.autosomes.iter().for_each(|autosome| fill_gaps(&mut copies[autosome.bins.clone()], typical));
    Ok(copies)
}

/// Fills each half of a gap from its nearer side. A chromosome with no segment at all is `typical` throughout.
fn fill_gaps(copies: &mut [f32], typical: f32) {
    let mut next = 0;
    while let Some(start) = (next..copies.len()).find(|&bin| copies[bin].is_nan()) {
        next = (start..copies.len()).find(|&bin| !copies[bin].is_nan()).unwrap_or(copies.len());
        let (before, after) = (copies[..start].last().copied(), copies.get(next).copied());
        copies[start..next].fill(after.or(before).unwrap_or(typical));
        copies[start..start.midpoint(next)].fill(before.or(after).unwrap_or(typical));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two copies throughout, but for `chr1_rows` in place of chromosome 1.
    fn table(build: Build, chr1_rows: &str) -> String {
        let rows = Chrom::all().skip(1).map(|chrom| format!("chr{chrom}\t0\t{}\t2\n", build.length(chrom)));
        format!("chrom\tstart\tend\tcopies\n{chr1_rows}{}", rows.collect::<String>())
    }

    fn read(text: &str, genome: Option<Build>) -> Result<Vec<RealTumor>, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("T1.tsv");
        std::fs::write(&path, text).unwrap();
        read_segments(&path, genome).map_err(|error| error.to_string())
    }

    #[test]
    fn bins_are_means_and_gaps_take_the_nearer_segment() {
        let rows =
            "1\t1500000\t5250000\t1\n1\t5250000\t10000000\t4\n1\t10000000\t12000000\tNA\n1\t12000000\t99000000\t3\n";
        let tumors = read(&table(Build::Hg19, rows), None).unwrap();
        let RealTumor { name, copies } = &tumors[0];
        assert_eq!((tumors.len(), name.as_str(), copies.len()), (1, "T1", LAYOUT.bins));
        assert_eq!([0, 9, 10, 11, 21, 22, 400, 600].map(|bin| copies[bin]), [1.0, 1.0, 2.5, 4.0, 4.0, 3.0, 3.0, 2.0]);
    }

    #[test]
    fn hg38_is_recognised_and_lifted() {
        // ABL1 lies at 130.8 Mb in hg38, and at 133.7 Mb in hg19.
        let split = "chr9\t0\t130000000\t2\nchr9\t130000000\t131500000\t7\nchr9\t131500000\t";
        let copies = &read(&table(Build::Hg38, "").replace("chr9\t0\t", split), None).unwrap()[0].copies;
        let at = |position| copies[Grid::model().index(Chrom::numbered(9).unwrap(), position).unwrap()];
        assert_eq!([at(130_800_000), at(133_700_000)], [2.0, 7.0]);
        assert!(copies.iter().all(|copies| copies.is_finite()));
    }

    #[test]
    fn a_spreadsheets_export_reads_like_the_clean_table() {
        let clean = table(Build::Hg19, "1\t0\t99000000\t2.5\n");
        let saved = clean.replace("chrom\tstart\tend\tcopies", "My tumour\n\nChromosome\tStart\tEnd\tTotal CN");
        let saved = saved.replace('\t', ";").replace('.', ",").replace('\n', "\r\n");
        assert_eq!(read(&saved, None).unwrap(), read(&clean, None).unwrap());
    }

    #[test]
    fn tables_that_would_mislead_are_refused_by_name() {
        let header = "chrom\tstart\tend\tcopies\n";
        let cases = [
            (table(Build::Hg19, "1\t0\t9000\t-1.2\n"), None, "not log ratios"),
            (table(Build::Hg19, "1\t9000\t10\t2\n"), None, "ends before it starts"),
            (table(Build::Hg19, "1\t0\t9000\t2\n1\t5000\t9000\t3\n"), None, "overlapping"),
            (table(Build::Hg19, "1\t0\t900000000\t2\n"), None, "past the chromosomes' ends"),
            (table(Build::Hg19, ""), Some(Build::Hg38), "those of hg19"),
            (format!("{header}1\t0\t9000\t3\n"), None, "fit both builds"),
            (format!("{header}1\t0\t9000\t3\n"), Some(Build::Hg19), "unaltered segments"),
            (format!("{header}X\t0\t9000\t3\n"), None, "chromosomes 1-22"),
        ];
        for (text, genome, cause) in cases {
            let message = read(&text, genome).unwrap_err();
            assert!(message.contains("T1.tsv") && message.contains(cause), "{message}");
        }
    }
}
