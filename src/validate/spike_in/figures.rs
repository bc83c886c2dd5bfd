//! The figures of a spike-in experiment.

use std::io::Write;

use serde::Serialize;

use super::resample::Resampler;
use super::{Case, LOW_SAMPLES};
use crate::estimate::Call;
use crate::numeric::average;
use crate::report::page::Page;
use crate::validate::charts::percent_or_na;
use crate::validate::stats::{self, Sorted};
use crate::validate::{Accuracy, Band, Banded, Crossed, Figures};

/// The top of the paper's low range, which the headline AUC covers.
const LOW_FRACTION: f64 = 0.05;
const TOLERANCES: [f64; 7] = [0.0025, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1];
/// The number of blanks that CLSI EP17-A2 asks for.
const STANDARD_BLANKS: usize = 60;
/// Fewer dilution series cannot show a detection rate of 95%.
const FEWEST_SERIES: usize = 20;

/// The figures of a spike-in experiment.
#[derive(Clone, Debug, Serialize)]
pub struct SpikeIn {
    /// Of all spike-ins, without the blanks.
    #[serde(flatten)]
    pub overall: Accuracy,
    /// The 95% interval of the mean absolute error.
    pub mae_interval: [f64; 2],
    /// How often a spike-in of up to 5% reads higher than a blank.
    pub auc: f64,
    /// The limit of blank, in estimated fraction.
    pub lob: f64,
    /// The limit of detection, in estimated fraction, if the series include 0.5%, 1% and 1.5%.
    pub lod: f64,
    /// The lowest true fraction that is called `detected` 95% of the time, as all higher ones are, in 20 series or
    /// more.
    pub lod95: Option<f64>,
    /// The number of distinct controls, each of which is one blank.
    pub independent_blanks: usize,
    /// How many of them are called `detected`.
    pub blanks_detected: usize,
    /// The number of tumours.
    pub tumors: usize,
    /// By true fraction.
    pub by_fraction: Vec<Banded<Accuracy>>,
    /// By reads.
    pub by_depth: Vec<Banded<Accuracy>>,
    /// By share of the genome altered.
    pub by_altered: Vec<Banded<Accuracy>>,
    /// By fraction and reads.
    pub by_fraction_and_depth: Vec<Crossed>,
    /// By fraction and share altered.
    pub by_fraction_and_altered: Vec<Crossed>,
    /// At each true fraction.
    pub dose_response: Vec<Dose>,
    /// For the spike-ins of up to 1.5%, 3% and 5%, and for all.
    pub roc: Vec<Roc>,
    /// For the spike-ins of up to 5%, and for all.
    pub absolute_error: Vec<ErrorCurve>,
    /// Each control as it is.
    pub blanks: Vec<Blank>,
}

/// A control with no tumour added.
#[derive(Clone, Debug, Serialize)]
pub struct Blank {
    /// Its name.
    pub control: String,
    /// Its reads after any thinning, if it holds counts.
    pub reads: Option<u64>,
    /// Its estimated fraction.
    pub tumor_fraction: f64,
    /// The top of that estimate's interval.
    pub tumor_fraction_high: f64,
    /// Its call.
    pub call: Call,
    /// Whether it is in the panel, which then corrected its cases without it.
    pub left_out_of_panel: bool,
    /// Whether the model's noise was fitted to it.
    pub in_model: bool,
}

/// The spike-ins of one true fraction.
#[derive(Clone, Debug, Serialize)]
pub struct Dose {
    /// The true fraction.
    pub fraction: f64,
    /// Their errors and calls.
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// The 5th, 25th, 50th, 75th and 95th percentiles of their estimates.
    pub percentiles: [f64; 5],
    /// Their median signed error.
    pub median_error: f64,
    /// Its 95% interval.
    pub median_error_interval: [f64; 2],
}

/// How well the estimates tell spike-ins from blanks.
#[derive(Clone, Debug, Serialize)]
pub struct Roc {
    /// The highest true fraction among those spike-ins.
    pub up_to: f64,
    /// The area under the curve, with ties as halves.
    pub auc: f64,
    /// Its 95% interval.
    pub auc_interval: [f64; 2],
    /// The area when samples are ranked by their log odds. Unlike the estimates, those do not tie at 0.
    pub log_odds_auc: f64,
    /// Pairs of false and true positive rates.
    pub curve: Vec<[f64; 2]>,
}

/// The spread of the absolute error.
#[derive(Clone, Debug, Serialize)]
pub struct ErrorCurve {
    /// The highest true fraction among its spike-ins.
    pub up_to: f64,
    /// Pairs of an error and the share at or below it, at each percentile.
    pub ecdf: Vec<[f64; 2]>,
    /// Pairs of a tolerance and the share within it.
    pub success_rate: [[f64; 2]; TOLERANCES.len()],
}

fn estimates<'a>(cases: impl IntoIterator<Item = &'a &'a Case>) -> Sorted {
    cases.into_iter().map(|case| case.result.tumor_fraction).collect()
}

/// The `score`s of the spike-ins, and of the blanks.
fn scores(cases: &[&Case], score: fn(&Case) -> f64) -> [Sorted; 2] {
    [false, true].map(|blank| {
        cases.iter().filter(|case| case.detail.tumor_index.is_none() == blank).map(|case| score(case)).collect()
    })
}

impl SpikeIn {
    pub(super) fn of(cases: &[Case], blanks: Vec<Blank>, resampler: Resampler) -> SpikeIn {
        let mut sorted: Vec<&Case> = cases.iter().collect();
        sorted.sort_by(|a, b| a.truth.fraction.total_cmp(&b.truth.fraction));
        let (unspiked, spiked) = sorted.split_at(blanks.len());
        // The blanks and the spike-ins up to each limit, leaving out sets that are no larger than the last.
        let ranges = |limits: &[f64]| {
            let mut ends: Vec<_> = limits.iter().map(|&l| sorted.partition_point(|c| c.truth.fraction <= l)).collect();
            ends.dedup();
            ends.into_iter().filter(|&end| end > unspiked.len()).map(|end| &sorted[..end])
        };
        let roc: Vec<_> = ranges(&[0.015, 0.03, LOW_FRACTION, 1.0]).map(|cases| Roc::of(cases, resampler)).collect();
        let levels = spiked.chunk_by(|a, b| a.truth.fraction == b.truth.fraction);
        let dose_response: Vec<_> = levels.map(|cases| Dose::of(cases, resampler)).collect();
        let lob = stats::limit_of_blank(&estimates(unspiked));
        let results_at = |fraction| {
            spiked
                .iter()
                .filter(|case| case.truth.fraction == fraction)
                .map(|case| case.result.tumor_fraction)
                .collect()
        };
        let reliable = dose_response.iter().rev().take_while(|dose| dose.accuracy.detected >= 0.95);
        SpikeIn {
            overall: Accuracy::of(spiked),
            mae_interval: resampler.interval(spiked, |cases| average(cases.iter().map(|case| case.error().abs()))),
            auc: roc.iter().rfind(|roc| roc.up_to <= LOW_FRACTION).map_or(f64::NAN, |roc| roc.auc),
            lod: stats::limit_of_detection(lob, &LOW_SAMPLES.map(results_at)),
            lod95: reliable.last().filter(|dose| dose.accuracy.cases >= FEWEST_SERIES).map(|dose| dose.fraction),
            independent_blanks: blanks.len(),
            blanks_detected: blanks.iter().filter(|blank| blank.call == Call::Detected).count(),
            tumors: resampler.tumors,
            by_fraction: Band::Fraction.each(spiked, Accuracy::of),
            by_depth: Band::Depth.each(spiked, Accuracy::of),
            by_altered: Band::Altered.each(spiked, Accuracy::of),
            by_fraction_and_depth: Band::Depth.within_fractions(spiked),
            by_fraction_and_altered: Band::Altered.within_fractions(spiked),
            absolute_error: ranges(&[LOW_FRACTION, 1.0])
                .map(|cases| ErrorCurve::of(&cases[unspiked.len()..]))
                .collect(),
            lob,
            dose_response,
            roc,
            blanks,
        }
    }

    /// Warnings about the limits of blank and detection.
    pub(super) fn warnings(&self) -> [Option<String>; 3] {
        let blanks = self.independent_blanks;
        let few = match blanks {
            1 => "The LoB is that blank's own reading, and nothing here shows how donors differ.",
            2..=10 => "With so few, the LoB is the highest blank.",
            _ => "The LoB depends on the highest few.",
        };
        let rest = format!("Independent blanks: {blanks}, where CLSI EP17-A2 asks for {STANDARD_BLANKS}. {few}");
        let at_lod = self.dose_response.iter().find(|dose| dose.fraction >= self.lod);
        let flattering = at_lod.filter(|dose| dose.accuracy.detected < 0.95).map(|dose| {
            format!(
                "The LoD is in estimated units, and is low when faint tumours read 0: a true {} is called detected {} \
                 of the time. Quote lod95 as the sensitivity.",
                percent_or_na(dose.fraction, 1),
                percent_or_na(dose.accuracy.detected, 0)
            )
        });
        let series = self.overall.cases / self.dose_response.len();
        let coarse = format!("Dilution series: {series}. lod95 needs {FEWEST_SERIES}: add tumours, controls or cases.");
        [(blanks < STANDARD_BLANKS).then_some(rest), flattering, (series < FEWEST_SERIES).then_some(coarse)]
    }

    pub(super) fn lod95_in_words(&self) -> String {
        self.lod95.map_or("not shown".to_owned(), |fraction| percent_or_na(fraction, 2))
    }
}

impl Dose {
    fn of(cases: &[&Case], resampler: Resampler) -> Dose {
        let median_error = |cases: &[&Case]| Sorted::from_iter(cases.iter().map(|case| case.error())).quantile(0.5);
        let estimates = estimates(cases);
        Dose {
            fraction: cases[0].truth.fraction,
            accuracy: Accuracy::of(cases),
            percentiles: [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| estimates.quantile(share)),
            median_error: median_error(cases),
            median_error_interval: resampler.interval(cases, median_error),
        }
    }
}

impl Roc {
    /// `cases` must be sorted by true fraction, blanks first.
    fn of(cases: &[&Case], resampler: Resampler) -> Roc {
        let estimate = |case: &Case| case.result.tumor_fraction;
        let area = |[positives, blanks]: &[Sorted; 2]| stats::auc(positives, blanks);
        let estimates = scores(cases, estimate);
        Roc {
            up_to: cases[cases.len() - 1].truth.fraction,
            auc: area(&estimates),
            auc_interval: resampler.interval(cases, |cases| area(&scores(cases, estimate))),
            log_odds_auc: area(&scores(cases, |case| case.detail.log_odds.into())),
            curve: stats::roc(&estimates[0], &estimates[1]),
        }
    }
}

impl ErrorCurve {
    /// `cases` must be sorted by true fraction.
    fn of(cases: &[&Case]) -> ErrorCurve {
        let errors: Sorted = cases.iter().map(|case| case.error().abs()).collect();
        // An error equal to the limit is within it, however the subtraction rounded.
        let within = |limit: f64| [limit, errors.share_up_to(limit + 1e-12)];
        let mut ecdf: Vec<_> = (0..=100).map(|step| within(errors.quantile(f64::from(step) / 100.0))).collect();
        ecdf.dedup();
        ErrorCurve { up_to: cases[cases.len() - 1].truth.fraction, ecdf, success_rate: TOLERANCES.map(within) }
    }
}

impl Figures for SpikeIn {
    const EXPERIMENT: &'static str = "spike-in";
    type Case = Case;

    fn conclusion(&self) -> String {
        format!(
            "In {} spike-ins, the mean absolute error was {} and the 95% intervals held {} of the true fractions. \
             Blanks called detected: {} of {}. Lowest fraction detected 95% of the time (lod95): {}.",
            self.overall.cases,
            percent_or_na(self.overall.mae, 2),
            percent_or_na(self.overall.coverage, 1),
            self.blanks_detected,
            self.independent_blanks,
            self.lod95_in_words()
        )
    }

    fn draw(&self, _: &[Case], page: Page) -> Page {
        super::page::draw(self, page)
    }

    fn tabulate(&self, cases: &[Case], table: &mut csv::Writer<&mut dyn Write>) -> csv::Result<()> {
        cases.iter().try_for_each(|case| table.serialize(case))
    }
}
