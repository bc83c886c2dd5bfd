//! The figures of agreement.

use std::io::Write;

use rand::seq::IndexedRandom;
use serde::Serialize;

use super::Pair;
use crate::numeric::average;
use crate::report::page::Page;
use crate::report::spreadsheet_text;
use crate::validate::Figures;
use crate::validate::accuracy::holds;
use crate::validate::charts::{decimal, percent_or_na};
use crate::validate::stats::{self, BlandAltman, SignedRank};

/// One method against the reference, on the samples that have both.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The number of such samples.
    pub cases: usize,
    /// Pearson's correlation.
    pub pearson: f64,
    /// Its 95% bootstrap interval.
    pub pearson_interval: [f64; 2],
    /// Its two-sided P value.
    pub pearson_p: f64,
    /// Spearman's correlation.
    pub spearman: f64,
    /// Its two-sided P value, by the t approximation.
    pub spearman_p: f64,
    /// The mean absolute difference.
    pub mae: f64,
    /// The root mean square difference.
    pub rmse: f64,
    /// The mean difference, and the limits of agreement.
    pub bland_altman: BlandAltman,
}

/// Another method in the table.
#[derive(Clone, Debug, Serialize)]
pub struct Method {
    /// Its column's name.
    pub name: String,
    /// Its agreement with the reference.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// ctfrac's mean absolute difference on the same samples.
    pub ctfrac_mae: f64,
    /// The test of its absolute differences against ctfrac's.
    pub wilcoxon: SignedRank,
}

/// The figures of agreement.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    /// The reference column's name.
    pub reference: String,
    /// What its values were multiplied by.
    pub scale: f64,
    /// ctfrac's agreement with the reference.
    #[serde(flatten)]
    pub ours: Comparison,
    /// The share of reference values inside ctfrac's 95% intervals.
    pub coverage: f64,
    /// The other methods.
    pub methods: Vec<Method>,
}

impl Comparison {
    /// From pairs of a reference value and an estimate.
    fn of(points: &[(f64, f64)], seed: u64) -> Comparison {
        let (references, estimates): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
        let differences: Vec<f64> = points.iter().map(|(reference, estimate)| estimate - reference).collect();
        let (pearson, spearman) = (stats::pearson(&references, &estimates), stats::spearman(&references, &estimates));
        Comparison {
            cases: points.len(),
            pearson,
            pearson_interval: stats::bootstrap(seed, |rng| {
                let (x, y): (Vec<f64>, Vec<f64>) = points.iter().filter_map(|_| points.choose(rng)).copied().unzip();
                stats::pearson(&x, &y)
            }),
            pearson_p: stats::correlation_p(pearson, points.len()),
            spearman,
            spearman_p: stats::correlation_p(spearman, points.len()),
            mae: stats::mae(&differences),
            rmse: stats::rmse(&differences),
            bland_altman: BlandAltman::of(&differences),
        }
    }
}

impl Agreement {
    /// `columns` names the reference, and then the pairs' methods.
    pub(super) fn of(pairs: &[Pair], columns: &[String], scale: f64, seed: u64) -> Agreement {
        let method = |(index, name): (usize, &String)| {
            let both = || pairs.iter().filter(|pair| !pair.methods[index].is_nan());
            let points: Vec<_> = both().map(|pair| (pair.reference, pair.methods[index])).collect();
            let our_error = |pair: &Pair| (pair.result.tumor_fraction - pair.reference).abs();
            // Rounded, so that differences which are equal as typed also tie in the ranks.
            let gain = |pair: &Pair| (((pair.methods[index] - pair.reference).abs() - our_error(pair)) * 1e12).round();
            Method {
                name: name.clone(),
                comparison: Comparison::of(&points, seed),
                ctfrac_mae: average(both().map(our_error)),
                wilcoxon: stats::signed_rank(&both().map(gain).collect::<Vec<_>>()),
            }
        };
        let points: Vec<_> = pairs.iter().map(|pair| (pair.reference, pair.result.tumor_fraction)).collect();
        Agreement {
            reference: columns[0].clone(),
            scale,
            ours: Comparison::of(&points, seed),
            coverage: stats::share(pairs.iter().map(|pair| holds(&pair.result, pair.reference))),
            methods: columns[1..].iter().enumerate().map(method).collect(),
        }
    }
}

impl Figures for Agreement {
    const EXPERIMENT: &'static str = "agreement";
    type Case = Pair;

    fn conclusion(&self) -> String {
        format!(
            "In {} samples, Pearson's r with the reference was {} and the mean absolute difference {}. \
             The 95% intervals held {} of the reference values.",
            self.ours.cases,
            decimal(self.ours.pearson, 3),
            percent_or_na(self.ours.mae, 2),
            percent_or_na(self.coverage, 1)
        )
    }

    fn draw(&self, pairs: &[Pair], page: Page) -> Page {
        super::page::draw(self, pairs, page)
    }

    fn tabulate(&self, pairs: &[Pair], table: &mut csv::Writer<&mut dyn Write>) -> csv::Result<()> {
        let own = ["sample", "call", "tumor_fraction", "tumor_fraction_low", "tumor_fraction_high", "reference"];
        let others = self.methods.iter().map(|method| format!("method_{}", spreadsheet_text(&method.name)));
        table.write_record(own.map(str::to_owned).into_iter().chain(others))?;
        for Pair { result, reference, methods } in pairs {
            let numbers = [result.tumor_fraction, result.tumor_fraction_low, result.tumor_fraction_high, *reference];
            let numbers = numbers.iter().chain(methods).map(|n| if n.is_nan() { String::new() } else { n.to_string() });
            let texts = [spreadsheet_text(&result.sample).into_owned(), result.call.to_string()];
            table.write_record(texts.into_iter().chain(numbers))?;
        }
        Ok(())
    }
}
