//! The figures of a calibration run.

use std::io::Write;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::estimate::{Diagnostics, Placement};
use crate::report::page::Page;
use crate::validate::charts::percent_or_na;
use crate::validate::stats::sd;
use crate::validate::{Accuracy, Band, Banded, Case, Crossed, Figures};

/// Where one case's truths fall in its posterior.
#[derive(Clone, Copy, Debug)]
pub struct Placements {
    /// The fraction's place.
    pub fraction: Placement,
    /// The ploidy's, if there is a tumour.
    pub ploidy: Option<Placement>,
}

impl Serialize for Placements {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = [["fraction_rank", "fraction_z", "fraction_sd"], ["ploidy_rank", "ploidy_z", "ploidy_sd"]];
        let mut row = serializer.serialize_struct("Placements", 6)?;
        for (names, place) in names.into_iter().zip([Some(self.fraction), self.ploidy]) {
            for (index, name) in names.into_iter().enumerate() {
                row.serialize_field(name, &place.map(|place| [place.rank, place.z, place.sd][index] as f32))?;
            }
        }
        row.end()
    }
}

/// The calibration of fraction or ploidy.
#[derive(Clone, Debug, Serialize)]
pub struct Quantity {
    /// The mean posterior SD as a share of the prior's.
    pub shrinkage: f64,
    /// The SD of the truths of the whole run.
    pub prior_sd: f64,
    /// Coverage, z-scores and ranks.
    #[serde(flatten)]
    pub diagnostics: Diagnostics,
}

/// The figures of all cases, or of one band.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// The errors, and the coverage of the printed intervals.
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// The fraction's calibration, blanks included.
    pub fraction: Quantity,
    /// The ploidy's, where there is a tumour.
    pub ploidy: Quantity,
}

/// The figures of a calibration run.
#[derive(Clone, Debug, Serialize)]
pub struct Calibration {
    /// Of all cases.
    #[serde(flatten)]
    pub overall: Group,
    /// By true fraction.
    pub by_fraction: Vec<Banded<Group>>,
    /// By reads.
    pub by_depth: Vec<Banded<Group>>,
    /// By both.
    pub by_fraction_and_depth: Vec<Crossed>,
}

impl Calibration {
    pub(super) fn of(cases: &[Case<Placements>]) -> Calibration {
        let cases: Vec<_> = cases.iter().collect();
        let fraction_sd = sd(&cases.iter().map(|case| case.truth.fraction).collect::<Vec<_>>());
        let ploidy_sd = sd(&cases.iter().filter_map(|case| case.truth.ploidy.map(f64::from)).collect::<Vec<_>>());
        let quantity = |placements: Vec<Placement>, prior_sd: f64| {
            let diagnostics = Diagnostics::of(&placements);
            Quantity { shrinkage: diagnostics.posterior_sd / prior_sd, prior_sd, diagnostics }
        };
        let group = |cases: &[&Case<Placements>]| Group {
            accuracy: Accuracy::of(cases),
            fraction: quantity(cases.iter().map(|case| case.detail.fraction).collect(), fraction_sd),
            ploidy: quantity(cases.iter().filter_map(|case| case.detail.ploidy).collect(), ploidy_sd),
        };
        Calibration {
            overall: group(&cases),
            by_fraction: Band::Fraction.each(&cases, group),
            by_depth: Band::Depth.each(&cases, group),
            by_fraction_and_depth: Band::Depth.within_fractions(&cases),
        }
    }
}

impl Figures for Calibration {
    const EXPERIMENT: &'static str = "calibration";
    type Case = Case<Placements>;

    fn conclusion(&self) -> String {
        let Accuracy { cases, coverage, ploidy_coverage, .. } = self.overall.accuracy;
        format!(
            "In {cases} simulated samples, the 95% intervals held {} of the true fractions and {} of the true ploidies.",
            percent_or_na(coverage, 1),
            percent_or_na(ploidy_coverage, 1)
        )
    }

    fn draw(&self, cases: &[Self::Case], page: Page) -> Page {
        super::page::draw(self, cases, page)
    }

    fn tabulate(&self, cases: &[Self::Case], table: &mut csv::Writer<&mut dyn Write>) -> csv::Result<()> {
        cases.iter().try_for_each(|case| table.serialize(case))
    }
}
