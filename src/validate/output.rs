//! The result of an experiment, and its three files.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::files::{WriteError, write_atomically};
use crate::panel::Assay;
use crate::report::page::{Page, Section};
use crate::report::{Credit, Summary};

const FORMAT_VERSION: u32 = 1;

/// The files that [`Validation::save`] writes in `folder`.
pub fn paths(folder: &Path) -> [PathBuf; 3] {
    ["tsv", "html", "json"].map(|kind| folder.join("validation").with_extension(kind))
}

/// What one kind of experiment measures.
pub trait Figures: Serialize {
    /// The subcommand's name.
    const EXPERIMENT: &'static str;
    /// One row of its table.
    type Case;

    /// The result in a sentence or two.
    fn conclusion(&self) -> String;

    /// Adds the figures and plots to `page`.
    #[doc(hidden)]
    fn draw(&self, cases: &[Self::Case], page: Page) -> Page;

    /// Writes a header, and a row per case.
    #[doc(hidden)]
    fn tabulate(&self, cases: &[Self::Case], table: &mut csv::Writer<&mut dyn Write>) -> csv::Result<()>;
}

/// An experiment's result. It serialises as `validation.json`.
#[derive(Debug, Serialize)]
pub struct Validation<F: Figures> {
    format_version: u32,
    ctfrac_version: &'static str,
    experiment: &'static str,
    #[serde(flatten)]
    credit: Credit,
    panel_controls: usize,
    seed: u64,
    /// How the cases were made.
    pub method: Vec<String>,
    /// What limits the figures' meaning.
    pub warnings: Vec<String>,
    /// What was measured.
    #[serde(flatten)]
    pub figures: F,
    /// Each case's truth and result.
    #[serde(skip)]
    pub cases: Vec<F::Case>,
}

impl<F: Figures> Validation<F> {
    pub(super) fn new(
        assay: &Assay,
        seed: u64,
        figures: F,
        cases: Vec<F::Case>,
        result: fn(&F::Case) -> &Summary,
    ) -> Self {
        Validation {
            format_version: FORMAT_VERSION,
            ctfrac_version: env!("CARGO_PKG_VERSION"),
            experiment: F::EXPERIMENT,
            credit: Credit::of(assay.model()).for_samples(cases.iter().map(|case| result(case).is_off_target)),
            panel_controls: assay.panel().map_or(0, |panel| panel.controls().len()),
            seed,
            method: Vec::new(),
            warnings: Vec::new(),
            figures,
            cases,
        }
    }

    /// Writes `validation.json`, `validation.tsv` and `validation.html` in `folder`, which must exist.
    pub fn save(&self, folder: &Path) -> Result<(), WriteError> {
        let [tsv, html, json] = paths(folder);
        write_atomically(&tsv, |out| {
            let mut table = csv::WriterBuilder::new().delimiter(b'\t').from_writer(out);
            self.figures.tabulate(&self.cases, &mut table)?;
            table.flush()
        })?;
        self.page().save(&html)?;
        write_atomically(&json, |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })
    }

    fn page(&self) -> Page {
        let page = Page::new(format!("Validation: {}", F::EXPERIMENT), self.figures.conclusion());
        let panel = match self.panel_controls {
            0 => "none".to_owned(),
            controls => format!("{controls} controls"),
        };
        let method = self.method.iter().fold(Section::new("Method"), Section::text).facts([
            ("Model", self.credit.to_string()),
            ("Panel", panel),
            ("Seed", self.seed.to_string()),
        ]);
        self.figures.draw(&self.cases, self.warnings.iter().fold(page, Page::warning)).section(method)
    }
}
