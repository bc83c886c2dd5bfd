//! A run's table, page and MultiQC file.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;

use super::page::{Cell, Page, Section, Table};
use super::sample::write_figure;
use super::sample_page::grouped;
use super::summary::in_words;
use super::table::write_tsv;
use super::{Row, RunInfo, Summary, cohort_tables, figures, spreadsheet_text};
use crate::estimate::{Call, Status};
use crate::files::{WriteError, write_atomically};
use crate::numeric::percent;

/// Writes `summary.tsv`, `index.html`, `intervals.svg`, `ctfrac_mqc.json` and the tables of copy number into `folder`.
/// The page lists `faults`, the messages of the inputs that gave no result.
pub fn write_cohort(folder: &Path, rows: &[Row], faults: &[String], run: &RunInfo) -> Result<(), WriteError> {
    write_atomically(&folder.join("summary.tsv"), |out| write_table(rows, out))?;
    write_atomically(&folder.join("ctfrac_mqc.json"), |out| write_multiqc(rows, out))?;
    cohort_tables::write(folder, rows, run)?;
    let picture = figures::intervals(rows.iter().map(|row| &row.summary));
    write_figure(&folder.join("intervals.svg"), picture.as_ref())?;

    let count = |call: Call| grouped(rows.iter().filter(|row| row.summary.call == call).count() as u64);
    let lead = format!(
        "Tumour DNA was detected in {} of {} {}; {} not detected, {} unreliable.",
        count(Call::Detected),
        grouped(rows.len() as u64),
        if rows.len() == 1 { "sample" } else { "samples" },
        count(Call::NotDetected),
        count(Call::Unreliable)
    );
    let mut page = Page::new("Tumour fractions", lead);
    if !faults.is_empty() {
        page = page.warning(format!("Inputs that gave no result: {}. They are listed below.", faults.len()));
        let messages = Table::new(["Cause"]).rows(faults.iter().map(|fault| [fault.as_str()]));
        page = page.section(Section::new("Inputs with no result").table(messages));
    }
    if let Some(picture) = picture {
        let caption =
            "The scale is logarithmic, and values under 0.1% are drawn at 0.1%. Unreliable samples are left out.";
        page = page.section(Section::new("Intervals").figure(picture, caption));
    }
    let header =
        ["Sample", "Call", "Tumour fraction", "95% interval", "Ploidy", "Genome altered", "Noise", "Sex", "Notes"];
    let table = Table::new(header).rows(rows.iter().map(|row| cells(row, run))).filtered_by(1);
    if let Some(landscape) = figures::Landscape::of(rows) {
        let among = format!(
            "among the {} with copy numbers",
            grouped(rows.iter().filter(|row| row.has_solution).count() as u64)
        );
        let caption = format!(
            "How often each 5 Mb is gained or lost, {among}. Samples with little tumour hide some of their changes."
        );
        page = page.section(Section::new("Gains and losses").figure(landscape.frequencies(), caption));
        let caption =
            "The same samples, the highest fraction first. Red is gained and blue is lost. Over 120 share rows.";
        page = page.section(Section::new("Samples along the genome").figure(landscape.heat_map(), caption));
    }
    page.section(recurrent_genes(rows, run))
        .section(Section::new("Samples").table(table))
        .section(
            Section::new("Made with").facts(run.for_samples(rows.iter().map(|row| row.summary.is_off_target)).facts()),
        )
        .save(&folder.join("index.html"))
}

/// The genes that any sample has amplified or deleted, the commonest first.
fn recurrent_genes(rows: &[Row], run: &RunInfo) -> Section {
    let mut counts = vec![[0; Status::NotMeasured as usize + 1]; run.genes().len()];
    for row in rows {
        counts.iter_mut().zip(&row.statuses).for_each(|(counts, &status)| counts[status as usize] += 1);
    }
    let extreme = |counts: &[u64; 7]| counts[Status::Amplified as usize] + counts[Status::Deleted as usize];
    let mut genes: Vec<_> = run.genes().iter().zip(counts).filter(|(_, counts)| extreme(counts) > 0).collect();
    genes.sort_by_key(|(gene, counts)| (std::cmp::Reverse(extreme(counts)), !gene.is_usual_target));
    let section = Section::new("Recurrent genes");
    if genes.is_empty() {
        return section.text("No sample shows an amplified or deleted gene.");
    }
    let cells = genes.iter().map(|(gene, counts)| {
        std::iter::once(gene.name.as_str().into()).chain(counts.map(|count| Cell::number(count as f64, grouped(count))))
    });
    let header = ["Gene", "Amplified", "Deleted", "Gain", "Loss", "Neutral", "Undetermined", "Not measured"];
    section.text("The number of samples with each status.").table(Table::new(header).rows(cells).sortable().showing(20))
}

fn cells(Row { summary, measures, .. }: &Row, run: &RunInfo) -> [Cell; 9] {
    let shown = |known: bool, value: f64, text: String| match known {
        true => Cell::number(value, text),
        false => Cell::no_number(),
    };
    let (detected, reliable) = (summary.call == Call::Detected, summary.call != Call::Unreliable);
    let fraction = if detected { percent(summary.tumor_fraction, 1) } else { summary.fraction_in_words() };
    let interval = summary.interval_in_words('\u{2013}');
    // A row with only an upper limit sorts by that limit, below every row with a fraction.
    let rank = if detected || summary.is_fraction_given() {
        summary.tumor_fraction
    } else {
        summary.tumor_fraction_high - 1.0
    };
    let altered = measures.altered_share.unwrap_or(0.0);
    [
        Cell::link(&summary.sample, run.report_file(&summary.sample)),
        in_words(summary.call).into(),
        shown(reliable, rank, fraction),
        shown(detected, summary.tumor_fraction_low, interval),
        shown(summary.ploidy_informative, summary.ploidy, format!("{:.2}", summary.ploidy)),
        shown(detected, altered, percent(altered, 0)),
        Cell::number(summary.noise, format!("{:.3}", summary.noise)),
        summary.sex.to_string().into(),
        Cell::notes(&summary.notes),
    ]
}

fn write_table(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    let guarded = rows.iter().map(|Row { summary, measures, .. }| {
        let sample = spreadsheet_text(&summary.sample).into_owned();
        (Summary { sample, ..summary.clone() }, measures)
    });
    write_tsv(guarded, out)
}

/// Samples are named by their file stems, since MultiQC does not escape the names in its page.
fn write_multiqc(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    let entry = |Row { summary, measures, .. }: &Row| {
        let mut values =
            json!({ "call": summary.call, "noise": summary.noise, "mad": measures.mad, "sex": summary.sex });
        if summary.call != Call::Unreliable {
            let fractions = [
                ("", summary.tumor_fraction),
                ("_low", summary.tumor_fraction_low),
                ("_high", summary.tumor_fraction_high),
            ];
            fractions.into_iter().for_each(|(end, value)| values[format!("tumor_fraction{end}")] = value.into());
        }
        if summary.ploidy_informative {
            values["ploidy"] = summary.ploidy.into();
        }
        (measures.file_stem.clone(), values)
    };
    let mut content: serde_json::Value = serde_json::from_str(include_str!("../../templates/multiqc.json"))?;
    // MultiQC cuts names at `.sorted` and the like, which merges samples, unless the table is in a list.
    content["data"] = json!([rows.iter().map(entry).collect::<serde_json::Map<_, _>>()]);
    serde_json::to_writer(&mut *out, &content)?;
    writeln!(out)
}
