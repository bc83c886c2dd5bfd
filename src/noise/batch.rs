//! Fitting one batch of controls.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::NoiseError;
use super::mixture::Mixture;
use super::pca::{self, Component};
use crate::genome::{Grid, Projection};
use crate::input::{Sample, Unit};
use crate::numeric::{add_scaled, dot, mad, mean, median, neighbour_noise, quantile};
use crate::profile::{Corrector, Mask, Template, Templates, despike, is_wild};

/// The fewest controls that make a batch.
pub const MIN_CONTROLS: usize = 3;
/// The most controls in a batch. More would not improve the fit.
const MAX_CONTROLS: usize = 2000;
const EXPLAINED_VARIANCE: f64 = 0.95;
const MAX_COMPONENTS: usize = 60;
const OUTLIER_MADS: f32 = 5.0;
/// A component whose neighbouring bins correlate less than this is one control's counting noise.
const STRUCTURED_CORRELATION: f32 = 0.1;
/// The number of components that become templates, besides the mean.
const TEMPLATE_COMPONENTS: usize = 4;
/// A bin is masked if its mean lies this far from its neighbours', in log2: its coverage then depends on the aligner
/// and filters.
const WILD_LOG2: f32 = 0.2;

/// The noise of one batch, after GC correction and before any background is removed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    /// The batch's name. What precedes its first `_` names the lab.
    pub name: String,
    /// The bins of its mean and components.
    pub grid: Grid,
    /// The fingerprint of each control that it was fitted to.
    pub controls: Vec<String>,
    /// The controls that were left out, because their noise did not fit their depth.
    pub outliers: Vec<String>,
    /// The k of SD = k / sqrt(reads), in log2.
    pub depth_law: f32,
    /// The controls' typical MAD in log2, which turns z-scores back into log2.
    pub(super) scale: f32,
    /// The 99th percentile of the absolute z that the components leave unexplained.
    pub(super) residual: f32,
    /// The number of components that are smooth, rather than counting noise. They come first.
    pub(super) structured: usize,
    pub(super) mixture: Mixture,
    /// Bins whose mean lies far from their neighbours', or that spike in many controls.
    unstable: Vec<usize>,
    /// The mean z per autosomal bin, NaN where the controls have no data, then each component.
    #[serde(skip)]
    pub(super) patterns: Vec<f32>,
}

struct Control<'a> {
    name: &'a str,
    fingerprint: String,
    z: Vec<f32>,
    sd: f32,
    reads: f32,
}

impl Batch {
    /// Fits the paper's model: z-scores, outlier removal, PCA, and a mixture on the scores.
    /// Controls on other grids are carried to the first one's build and the coarsest bins.
    pub fn fit(name: &str, samples: &[Sample]) -> Result<Batch, NoiseError> {
        let refuse = |cause| NoiseError::Batch { name: name.to_owned(), cause };
        if !(MIN_CONTROLS..=MAX_CONTROLS).contains(&samples.len()) {
            return Err(refuse(format!(
                "it has {} controls, and needs {MIN_CONTROLS} to {MAX_CONTROLS}",
                samples.len()
            )));
        }
        let coarsest = samples.iter().map(|sample| sample.coverage.grid.bin_size()).max().unwrap_or_default();
        let grid = Grid::new(samples[0].coverage.grid.build(), coarsest).expect("a control has these bins");
        let corrector = Corrector::new(Templates::default());
        let mut controls: Vec<Control> =
            samples.par_iter().map(|sample| standardise(sample, &corrector, grid)).collect();
        if let Some(flat) = controls.iter().find(|control| !control.sd.is_normal()) {
            return Err(refuse(format!("{} has no bin-to-bin variation", flat.name)));
        }
        let outliers = remove_outliers(&mut controls);
        let (bins, count) = (grid.autosomal_bins(), controls.len());

        let typical: Vec<f32> = (0..bins).map(|bin| typical_value(&controls, bin)).collect();
        let (mut rows, spikes) = deviations(&controls, &typical, grid);
        let mut offset = vec![0.0; bins];
        rows.chunks_exact(bins).for_each(|row| add_scaled(&mut offset, 1.0 / count as f32, row));
        rows.chunks_exact_mut(bins).for_each(|row| add_scaled(row, -1.0, &offset));
        let mut patterns = typical;
        add_scaled(&mut patterns, 1.0, &offset);

        let mut components = pca::components(&rows, bins, EXPLAINED_VARIANCE, MAX_COMPONENTS);
        components.sort_by_key(|component| !is_structured(component));
        for component in &components {
            rows.chunks_exact_mut(bins)
                .zip(&component.scores)
                .for_each(|(row, score)| add_scaled(row, -score, &component.pattern));
        }
        let scores: Vec<Vec<f32>> =
            (0..count).map(|row| components.iter().map(|component| component.scores[row]).collect()).collect();
        let scale = median(controls.iter().map(|control| control.sd));
        let gaps = corrector.masks(grid);
        let unstable = unstable_bins(&patterns, scale, &spikes, count, &gaps);
        patterns.extend(components.iter().flat_map(|component| &component.pattern));
        Ok(Batch {
            name: name.to_owned(),
            controls: controls.iter().map(|control| control.fingerprint.clone()).collect(),
            depth_law: depth_law(&controls),
            residual: quantile(rows.iter().map(|z| z.abs()), 0.99),
            structured: components.iter().filter(|component| is_structured(component)).count(),
            mixture: Mixture::fit(&scores),
            grid,
            outliers,
            scale,
            unstable,
            patterns,
        })
    }

    /// The lab that the batch belongs to.
    pub fn lab(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    /// The number of principal components.
    pub fn components(&self) -> usize {
        self.mixture.0.first().map_or(0, |cluster| cluster.axes.len())
    }

    /// The batch's mean, which masks its unstable bins, and its leading smooth components.
    pub(crate) fn templates(&self) -> Templates {
        let patterns =
            self.patterns.chunks_exact(self.grid.autosomal_bins()).take(1 + self.structured.min(TEMPLATE_COMPONENTS));
        let template = |(index, pattern): (usize, &[f32])| {
            let mut values: Vec<f32> = pattern.iter().map(|z| if z.is_nan() { 0.0 } else { z * self.scale }).collect();
            if index > 0 {
                return Template { name: format!("{} component {index}", self.name), grid: self.grid, values };
            }
            self.unstable.iter().for_each(|&bin| values[bin] = f32::NAN);
            Template { name: format!("{} mean", self.name), grid: self.grid, values }
        };
        Templates(patterns.enumerate().map(template).collect())
    }

    /// The same batch on the 500 kb grid `to`.
    pub(crate) fn projected(&self, to: Grid) -> Batch {
        let carry = |pattern| Projection { from: self.grid, to }.blend(pattern).into_iter().take(to.autosomal_bins());
        let patterns = self.patterns.chunks_exact(self.grid.autosomal_bins()).flat_map(carry).collect();
        Batch { grid: to, patterns, unstable: Vec::new(), ..self.clone() }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let whole = !self.mixture.0.is_empty()
            && self.mixture.0.iter().all(|cluster| cluster.axes.len() == self.components())
            && self.structured <= self.components()
            && self.unstable.iter().all(|&bin| bin < self.grid.autosomal_bins());
        if whole { Ok(()) } else { Err(format!("the parts of the batch {} do not match", self.name)) }
    }
}

fn standardise<'a>(sample: &'a Sample, corrector: &Corrector, grid: Grid) -> Control<'a> {
    let profile = corrector.correct(&sample.coverage);
    let mut z = Projection { from: profile.grid, to: grid }.blend(&profile.as_control());
    z.truncate(grid.autosomal_bins());
    let (centre, sd) = (median(z.iter().copied()), mad(&z));
    z.iter_mut().for_each(|value| *value = (*value - centre) / sd);
    let reads = match sample.coverage.unit {
        Unit::Count => sample.coverage.values.iter().filter(|count| !count.is_nan()).sum(),
        // Ratios have no total, so take the one that would give their noise.
        _ => profile.grid.autosomal_bins() as f32 / profile.noise.powi(2),
    };
    Control { name: &sample.name, fingerprint: sample.coverage.fingerprint(), z, sd, reads }
}

/// Least squares of SD on 1 / sqrt(reads), through the origin.
fn depth_law(controls: &[Control]) -> f32 {
    let sum = |term: fn(&Control) -> f32| controls.iter().map(term).sum::<f32>();
    sum(|control| control.sd / control.reads.sqrt()) / sum(|control| control.reads.recip())
}

fn remove_outliers(controls: &mut Vec<Control>) -> Vec<String> {
    let law = depth_law(controls);
    let misfit = |control: &Control| control.sd - law / control.reads.sqrt();
    let misfits: Vec<f32> = controls.iter().map(misfit).collect();
    let (centre, limit) = (median(misfits.iter().copied()), OUTLIER_MADS * mad(&misfits));
    // The MAD of a handful of controls is too uncertain to call one an outlier.
    let judged = controls.len() >= 8 && limit > 0.0;
    controls
        .extract_if(.., |control| judged && (misfit(control) - centre).abs() > limit)
        .map(|control| control.name.to_owned())
        .collect()
}

/// The median z of a bin that most controls have.
fn typical_value(controls: &[Control], bin: usize) -> f32 {
    let known = controls.iter().filter(|control| !control.z[bin].is_nan()).count();
    if 2 * known > controls.len() { median(controls.iter().map(|control| control.z[bin])) } else { f32::NAN }
}

/// Each control less the typical profile, with missing bins imputed as typical and spikes removed,
/// since one donor's variant would otherwise be a component. Also each bin's number of spikes.
fn deviations(controls: &[Control], typical: &[f32], grid: Grid) -> (Vec<f32>, Vec<usize>) {
    let (mut rows, mut spikes) = (Vec::new(), vec![0; typical.len()]);
    for control in controls {
        let differences = || control.z.iter().zip(typical).map(|(z, typical)| z - typical);
        let mut known: Vec<f32> = differences().filter(|z| !z.is_nan()).collect();
        let noise = neighbour_noise(&known);
        despike(&mut known, noise, grid);
        let centre = mean(&known);
        let mut smooth = known.into_iter();
        for (raw, spikes) in differences().zip(&mut spikes) {
            let value = if raw.is_nan() { None } else { smooth.next() };
            *spikes += usize::from(value.is_some_and(|value| value != raw));
            rows.push(value.map_or(0.0, |value| value - centre));
        }
    }
    (rows, spikes)
}

fn is_structured(Component { pattern, .. }: &Component) -> bool {
    dot(pattern, &pattern[1..]) > STRUCTURED_CORRELATION * dot(pattern, pattern)
}

fn unstable_bins(mean: &[f32], scale: f32, spikes: &[usize], controls: usize, masks: &[Option<Mask>]) -> Vec<usize> {
    let mappable = |bin: usize| masks[bin].is_none();
    // If the controls lack only a few bins, their source probably dropped those as unreliable, so they are masked. If
    // they lack many, that says nothing about the bins.
    let few_missing = 20 * (0..mean.len()).filter(|&bin| mappable(bin) && mean[bin].is_nan()).count() < mean.len();
    // The mean of a few shallow controls is itself noisy.
    let known: Vec<f32> = mean.iter().copied().filter(|z| !z.is_nan()).collect();
    let limit = (WILD_LOG2 / scale).max(4.0 * neighbour_noise(&known));
    let unstable = |&bin: &usize| {
        let erratic = spikes[bin] >= (controls / 10).max(2);
        mappable(bin) && (erratic || is_wild(mean, bin, limit) || (few_missing && mean[bin].is_nan()))
    };
    (0..mean.len()).filter(unstable).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::plasma;
    use crate::genome::Bin;

    #[test]
    fn a_bin_that_is_wild_in_every_control_is_masked() {
        let wild = |bin: Bin| bin.chrom.index() == 4 && bin.start == 120_000_000;
        let control = |seed| plasma(seed, 0.0, |bin| if wild(bin) { 2.0 } else { 1.0 });
        let batch = Batch::fit("lab", &[1, 2, 3, 4].map(control)).unwrap();
        let (mean, bin) = (&batch.templates().0[0].values, batch.grid.bins().position(wild).unwrap());
        assert!(mean[bin].is_nan() && !mean[bin + 1].is_nan());
    }
}
