//! A sample's report.

use super::figures::DOUBTFUL;
use super::findings::Findings;
use super::json::bins_by_fate;
use super::page::{Cell, Page, Section, Table};
use super::plot::Svg;
use super::summary::{capitalised, in_words};
use super::{chromosomes, copy_tables};
use crate::estimate::segments::{Arm, Direction, Segment, amplification_threshold};
use crate::estimate::{Call, Normal, Status};
use crate::genome::{Bin, Chrom};
use crate::numeric::percent;

/// The most amplicons or genes in a list. The rest are only in the tables.
const MAX_LISTED: usize = 15;

pub(super) fn page(found: &Findings, genome: Svg, posterior: Option<Svg>, fragments: Option<Svg>) -> Page {
    let mut page = Page::new(&found.summary.sample, lead(found)).part_of("All samples", "index.html");
    page = warnings(found).into_iter().fold(headlines(page, found), Page::warning);
    page = page.section(copy_number(found, genome));
    let caption =
        "Dots are the finest bins that the input has, and lines are segments. Amplified and deleted genes are in bold.";
    page = page.section(Section::new("By chromosome").chromosomes(chromosomes::data(found), caption));
    page = page.section(copy_tables::genes(found)).section(copy_tables::segments(found));
    if let Some(picture) = posterior {
        page = page.section(fraction_and_ploidy(found, picture));
    }
    page.section(quality(found, fragments)).section(Section::new("Made with").facts(found.run.facts()))
}

fn lead(found: &Findings) -> String {
    let summary = &found.summary;
    let selected = found.estimate.reads.as_ref().is_some_and(|reads| reads.size_selection.is_some());
    let whole = if selected { "the size-selected cell-free genomes" } else { "the cell-free genomes in this sample" };
    match summary.call {
        Call::Detected | Call::NotDetected if summary.is_fraction_given() => format!(
            "The tumour fraction was given as {}, and copies are counted at it. From the data alone, tumour DNA is {}.",
            percent(summary.tumor_fraction, 1),
            in_words(summary.call)
        ),
        Call::Detected => format!(
            "Tumour DNA was detected: about {} of {whole} come from a tumour (95% interval {} to {}).",
            percent(summary.tumor_fraction, 1),
            percent(summary.tumor_fraction_low, 1),
            percent(summary.tumor_fraction_high, 1)
        ),
        Call::NotDetected => format!(
            "No tumour DNA was detected: a tumour's share of {whole} is likely {}, which rules out neither a smaller \
             share nor a tumour with few copy-number changes.",
            summary.fraction_in_words()
        ),
        Call::Unreliable => {
            "This sample has no reliable result: its data are unlike those that ctfrac can answer for. \
                             It shows neither that tumour DNA is present nor that it is absent."
                .to_owned()
        }
    }
}

fn warnings(found: &Findings) -> Vec<String> {
    found.estimate.notes().iter().map(|note| capitalised(note) + ".").collect()
}

fn headlines(page: Page, found: &Findings) -> Page {
    let summary = &found.summary;
    match summary.call {
        Call::Unreliable => page,
        _ if summary.is_fraction_given() => page
            .headline("Tumour fraction", percent(summary.tumor_fraction, 1), "as given")
            .headline("Tumour ploidy", format!("{:.2}", found.ploidy()), "that copies are counted with"),
        Call::NotDetected => page
            .headline("Tumour fraction", summary.fraction_in_words(), "the top of the 95% interval")
            .headline("Call", "not detected", "no copy-number events are called"),
        Call::Detected => {
            let range = format!(
                "95% interval {} to {}",
                percent(summary.tumor_fraction_low, 1),
                percent(summary.tumor_fraction_high, 1)
            );
            let (ploidy, ploidy_range) = match summary.ploidy_informative {
                true => (
                    format!("{:.2}", summary.ploidy),
                    format!("95% interval {:.2} to {:.2}", summary.ploidy_low, summary.ploidy_high),
                ),
                false => (summary.ploidy_in_words(), "the data say little about it".to_owned()),
            };
            page.headline("Tumour fraction", percent(summary.tumor_fraction, 1), range)
                .headline("Tumour ploidy", ploidy, ploidy_range)
                .headline("Tumour's share of the DNA", percent(summary.tumor_dna_share, 1), "from fraction and ploidy")
                .headline(
                    "Genome altered",
                    percent(found.measures.altered_share.unwrap_or(0.0), 0),
                    "of the autosomes, as called",
                )
        }
    }
}

fn copy_number(found: &Findings, picture: Svg) -> Section {
    let (copy_number, grid) = (&found.copy_number, found.profile.grid);
    let mut caption = format!(
        "Each dot is a bin of {} Mb ({}), and any line a segment's median. Triangles are off the scale.",
        f64::from(grid.bin_size()) / 1e6,
        grid.build()
    );
    if found.is_single(Chrom::X) {
        caption += " X is drawn and coloured against a man's single copy.";
    }
    let section = Section::new("Copy number");
    let genes = |status: Status| {
        let names: Vec<_> =
            found.genes.iter().filter(|gene| gene.status == status).map(|gene| gene.gene.clone()).collect();
        let unseen = if copy_number.solution.is_some() { "none seen" } else { "too little tumour to tell" };
        (format!("Genes {status}"), if names.is_empty() { unseen.to_owned() } else { at_most_listed(names) })
    };
    let Some(solution) = copy_number.solution else {
        let reliable = found.summary.call != Call::Unreliable;
        return section.figure(picture, caption).facts(reliable.then(|| genes(Status::Amplified)));
    };
    caption += &format!(
        " Pale bars are calls with a confidence under {}. Copies are counted at a fraction of {} and a ploidy of {:.2}.",
        percent(DOUBTFUL, 0),
        percent(solution.tumor_fraction, 1),
        solution.ploidy
    );
    if !found.summary.ploidy_informative || found.modes.len() > 1 {
        caption += " The ploidy is in doubt, so trust gains and losses more than the absolute numbers.";
    }
    let arms = |direction: Direction| {
        let going = copy_number.arms.iter().filter(|arm| arm.direction == direction);
        let (sure, doubtful): (Vec<_>, Vec<_>) = going.partition(|arm| arm.confidence >= Some(DOUBTFUL));
        let names = |arms: &[&Arm]| list(arms.iter().map(|arm| arm.arm.clone()));
        match (sure.is_empty(), doubtful.is_empty()) {
            (_, true) => names(&sure),
            (true, false) => format!("possibly {}", names(&doubtful)),
            (false, false) => format!("{}; possibly {}", names(&sure), names(&doubtful)),
        }
    };
    let mut amplified: Vec<&Segment> = copy_number.amplifications().collect();
    amplified.sort_by_key(|segment| std::cmp::Reverse(segment.call.map(|call| call.copies)));
    let place = |segment: &&Segment| format!("{} ({})", segment.place(), segment.call.map_or(0, |call| call.copies));
    // A narrow amplicon may show only in the fine bins, or as a segment too doubtful to be called amplified.
    let genes_places =
        found.genes.iter().filter(|gene| gene.status == Status::Amplified).filter_map(|gene| gene.event_place);
    let mut others: Vec<Bin> = Vec::new();
    for other in genes_places.chain(found.amplicons.iter().map(|amplicon| amplicon.place)) {
        if amplified
            .iter()
            .map(|segment| segment.place())
            .chain(others.iter().copied())
            .all(|listed| listed.overlap(other) == 0)
        {
            others.push(other);
        }
    }
    let regions = amplified.iter().map(place).chain(others.iter().map(Bin::to_string)).collect();
    section.figure(picture, caption).facts([
        ("Arms gained".to_owned(), arms(Direction::Gain)),
        ("Arms lost".to_owned(), arms(Direction::Loss)),
        (
            format!("Amplified ({} copies or more)", amplification_threshold(copy_number.baseline)),
            at_most_listed(regions),
        ),
        genes(Status::Amplified),
        genes(Status::Deleted),
    ])
}

fn at_most_listed(items: Vec<String>) -> String {
    let more = (items.len() > MAX_LISTED).then(|| format!("and {} more", items.len() - MAX_LISTED));
    list(items.into_iter().take(MAX_LISTED).chain(more))
}

fn fraction_and_ploidy(found: &Findings, picture: Svg) -> Section {
    let caption = match found.summary.call {
        Call::Detected => {
            "The joint posterior; darker is likelier. The margins show each 95% interval and median. \
             The dot is the solution that copies are counted with."
        }
        _ => {
            "What remains possible if there is a tumour after all; darker is likelier. \
             The upper limit above also counts the chance that there is none."
        }
    };
    let chance = |probability: f64| if probability > 0.995 { "over 99%".to_owned() } else { percent(probability, 0) };
    // Under the prior most samples hold some tumour, so even a blank's probability is well above 0. It would mislead,
    // and is shown only when tumour is detected.
    let mut facts = vec![match found.summary.call {
        Call::Detected => {
            ("Probability of any tumour, under the model's prior".to_owned(), chance(found.summary.tumor_probability))
        }
        _ => ("Evidence of tumour".to_owned(), "no more than cancer-free plasma often shows".to_owned()),
    }];
    for (number, mode) in (1..).zip(&found.modes) {
        let place = format!("fraction {}, ploidy {:.1}", percent(mode.tumor_fraction, 1), mode.ploidy);
        facts.push(match found.modes.len() {
            1 => ("Likeliest solution".to_owned(), place),
            _ => (format!("Solution {number}, probability {}", chance(mode.probability)), place),
        });
    }
    facts.push(("t-MAD-like score".to_owned(), format!("{:.4}", found.measures.t_mad)));
    Section::new("Fraction and ploidy").figure(picture, caption).facts(facts)
}

fn quality(found: &Findings, fragments: Option<Svg>) -> Section {
    let (profile, misfits) = (found.profile, &found.estimate.misfits);
    let checks = if misfits.is_empty() {
        "passed".to_owned()
    } else {
        format!("failed: {}", list(misfits.iter().map(ToString::to_string)))
    };
    let x =
        profile.sex.x_log2.map_or(" (no X in the input)".to_owned(), |log2| format!(" (X at log\u{2082} {log2:.2})"));
    let mut bins = bins_by_fate(profile);
    let measured = bins.remove("measured").unwrap_or(0);
    let drift = profile.sequencing.measured_drift();
    let drift = drift.map(|drift| ("Drift allowed for", format!("{} over 16 Mb", percent(drift.into(), 1))));
    let normal = found.estimate.normal.as_ref().map(|Normal { sample, shared_variance, .. }| {
        ("Matched normal", format!("{sample}, which shares {} of the noise", percent((*shared_variance).into(), 0)))
    });
    let facts = [
        ("Fit checks", checks),
        ("Noise", format!("SD {:.4} in 500 kb bins; MAD {:.4}", found.summary.noise, found.measures.mad)),
        ("Background removed", format!("{:.3} (RMS of log\u{2082})", profile.background_rms())),
        ("Lone spikes", format!("{} of bins", percent(profile.spike_share().into(), 1))),
        ("Sex", format!("{}{x}", profile.sex.call)),
        ("Bins measured", format!("{} of {}", grouped(measured as u64), grouped(profile.masks.len() as u64))),
        ("Bins masked", list(bins.into_iter().map(|(reason, count)| format!("{count} {}", reason.replace('_', " "))))),
    ];
    let mut section = Section::new("Quality").facts(facts.into_iter().chain(drift).chain(normal));
    if let Some((median, share)) = found.measures.median_fragment_length.zip(found.measures.short_fragment_share) {
        section = section
            .facts([("Median fragment length", format!("{median} bp")), ("Fragments under 150 bp", percent(share, 1))]);
    }
    if let Some(picture) = fragments {
        section = section.figure(picture, "Fragment lengths, before any size selection. Plasma peaks near 167 bp.");
    }
    let Some(reads) = &found.estimate.reads else { return section };
    let row = |fate: String, count: u64| {
        let share = count as f64 / reads.records as f64;
        [fate.into(), Cell::number(count as f64, grouped(count)), Cell::number(share, percent(share, 1))]
    };
    let left_out = reads.left_out.iter().filter(|(_, count)| *count > 0);
    let table = Table::new(["Records in the file", "Number", "Share"])
        .row(row("counted".to_owned(), reads.counted))
        .rows(left_out.map(|&(reason, count)| {
            row(
                format!(
                    "left out: {}",
                    reason
                        .replace("mapq", "mapping quality")
                        .replace("qc", "quality check")
                        .replace("pile_up", "pile-up")
                        .replace('_', " ")
                ),
                count,
            )
        }));
    section.table(table)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.reduce(|all, item| all + ", " + &item).unwrap_or_else(|| "none".to_owned())
}

/// A count with commas between its thousands.
pub(super) fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
