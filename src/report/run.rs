//! What made a set of results, and what their files are called.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::Credit;
use crate::archive::digest;
use crate::genome::Gene;
use crate::input::ReadOptions;
use crate::panel::{Assay, Panel, templates_fingerprint};

/// Leaves room for the longest suffix within the 255 bytes that file systems allow.
const MAX_STEM_BYTES: usize = 200;

/// The release, model and settings behind a run's results.
#[derive(Clone, Debug, Serialize)]
pub struct RunInfo {
    pub(super) ctfrac_version: &'static str,
    #[serde(flatten)]
    credit: Credit,
    #[serde(serialize_with = "as_map")]
    pub(super) settings: Vec<(String, String)>,
    /// The lower-case forms that several samples' names share.
    #[serde(skip)]
    ambiguous: Arc<HashSet<String>>,
    /// The user's genes, in place of the shipped ones.
    #[serde(skip)]
    genes: Option<Arc<[Gene]>>,
}

impl RunInfo {
    /// For a run of `assay` over the samples with these `names`, read with `options`.
    pub fn new<'a>(assay: &Assay, options: &ReadOptions, names: impl IntoIterator<Item = &'a str>) -> RunInfo {
        let mut uses = HashMap::new();
        names.into_iter().for_each(|name| *uses.entry(name.to_lowercase()).or_insert(0) += 1);
        let lengths = options.fragment_length.as_ref().map(|kept| format!("{}-{}", kept.start(), kept.end()));
        let describe = |panel: &Panel| {
            let kind = if panel.is_of_patients() { "draws of patients" } else { "controls" };
            format!("{} {kind} ({})", panel.controls().len(), templates_fingerprint(&panel.templates(&[])))
        };
        let run = RunInfo {
            ctfrac_version: env!("CARGO_PKG_VERSION"),
            credit: Credit::of(assay.model()),
            settings: Vec::new(),
            genes: None,
            ambiguous: Arc::new(uses.into_iter().filter(|(_, count)| *count > 1).map(|(name, _)| name).collect()),
        };
        let targets = options.targets.iter().map(|targets| {
            format!(
                "{} baits over {:.2} Mb ({})",
                targets.baits().len(),
                targets.bases() as f64 / 1e6,
                targets.fingerprint()
            )
        });
        let run = targets.fold(run, |run, targets| run.setting("targets", targets));
        run.setting("panel", assay.panel().map_or("none".to_owned(), describe))
            .setting("genome", options.genome.map_or("from the file".to_owned(), |build| build.to_string()))
            .setting("min_mapq", options.min_mapq)
            .setting("fragment_length", lengths.as_deref().unwrap_or("all"))
    }

    /// The run as it was for some samples, given whether each is of off-target reads.
    pub(super) fn for_samples(&self, off_target: impl Iterator<Item = bool> + Clone) -> RunInfo {
        RunInfo { credit: self.credit.for_samples(off_target), ..self.clone() }
    }

    /// Reports these genes, and not the shipped ones.
    pub fn with_genes(self, genes: Vec<Gene>) -> RunInfo {
        let run = self.setting("genes", format!("{} from a file", genes.len()));
        RunInfo { genes: Some(genes.into()), ..run }
    }

    /// The genes that are reported.
    pub fn genes(&self) -> &[Gene] {
        self.genes.as_deref().unwrap_or_else(|| Gene::shipped())
    }

    /// Records one more setting, under a `snake_case` name.
    pub(crate) fn setting(mut self, name: &str, value: impl ToString) -> RunInfo {
        self.settings.push((name.to_owned(), value.to_string()));
        self
    }

    /// What a sample's file names start with: its name where that is safe, and else a cleaned name, `~` and a digest.
    /// No two samples of the run share a file, even where the file system ignores case.
    pub fn file_stem(&self, name: &str) -> String {
        if is_safe(name) && !self.ambiguous.contains(&name.to_lowercase()) {
            return name.to_owned();
        }
        let cleaned: String = name.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        format!("{cleaned}~{}", digest([name.as_bytes()]))
    }

    /// The name of a sample's page, for linking to it.
    pub(crate) fn report_file(&self, name: &str) -> String {
        self.file_stem(name) + ".report.html"
    }

    /// Names and values for a page.
    pub(super) fn facts(&self) -> Vec<(String, String)> {
        let made_by =
            [("ctfrac".to_owned(), self.ctfrac_version.to_owned()), ("Model".to_owned(), self.credit.to_string())];
        let in_words = |(name, value): &(String, String)| {
            let words = match name.as_str() {
                "min_mapq" => "least mapping quality".to_owned(),
                "fragment_length" => "fragment lengths kept".to_owned(),
                name => name.replace('_', " "),
            };
            (super::summary::capitalised(&words), value.clone())
        };
        made_by.into_iter().chain(self.settings.iter().map(in_words)).collect()
    }
}

fn is_safe(name: &str) -> bool {
    let lower = name.to_lowercase();
    // Windows keeps these for devices, whatever follows the first dot.
    let head = lower.split('.').next().unwrap_or_default();
    let numbered = head.len() == 4 && head.ends_with(|c: char| c.is_ascii_digit());
    let device = ["con", "prn", "aux", "nul"].contains(&head)
        || numbered && ["com", "lpt"].contains(&head.get(..3).unwrap_or(""));
    // `a.cna` would write the `.cna.seg` of `a`, and MultiQC would take `a_mqc.json` for its own.
    let taken = lower.ends_with(".cna") || lower.contains("_mqc");
    name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c))
        && name.len() <= MAX_STEM_BYTES
        && !device
        && !taken
}

/// Writes pairs as a JSON object, in their order.
pub(super) fn as_map<S: serde::Serializer>(
    pairs: &[(impl Serialize, impl Serialize)],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_are_plain_distinct_file_names() {
        let long = "é".repeat(300);
        let odd =
            ["../up", "a/b", "a_b ", "-rf", ".", "", "NUL.x", "com1", "p.cna", "ctfrac_mqc", "Twin", "twin", &long];
        let plain = ["MBC_315", "p", "a_b", "Müller-2.T1"];
        let run = RunInfo::new(
            &Assay::new(crate::network::Model::shipped()),
            &ReadOptions::default(),
            odd.into_iter().chain(plain),
        );
        assert_eq!(plain.map(|name| run.file_stem(name)), plain);
        let stems = odd.map(|name| run.file_stem(name).to_lowercase());
        for stem in &stems {
            assert!(
                stem.contains('~') && !stem.contains(['/', '.', ' ', '-']) && stem.len() <= MAX_STEM_BYTES,
                "{stem}"
            );
        }
        assert_eq!(stems.iter().collect::<HashSet<_>>().len(), odd.len());
    }
}
