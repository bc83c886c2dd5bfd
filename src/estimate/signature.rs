//! How closely a sample's bin-to-bin changes follow a build's GC and the plasma background.

use std::sync::OnceLock;

use crate::genome::{Build, Chrom, Grid, Mapping, Projection, Tracks};
use crate::input::{Coverage, Unit};
use crate::numeric::{dot, log2};
use crate::profile::{Profile, Templates, gc_score};

const PROBES: usize = 5;

/// What real coverage follows in each build.
#[derive(Debug)]
pub(super) struct Signature {
    /// The first batch mean on each build. One is enough, as labs share their background.
    backgrounds: Templates,
    probes: [OnceLock<Vec<[f32; PROBES]>>; 2],
}

impl Signature {
    pub fn new(templates: &Templates) -> Signature {
        let on_build = |build| templates.0.iter().find(|template| template.grid.build() == build).cloned();
        Signature {
            backgrounds: Templates(Build::ALL.into_iter().filter_map(on_build).collect()),
            probes: Default::default(),
        }
    }

    /// GC, its square, the background, mappability and the residual, per autosomal 500 kb bin. GC is NaN where there is
    /// no sequence.
    fn probes(&self, build: Build) -> &[[f32; PROBES]] {
        self.probes[build as usize].get_or_init(|| {
            let to = Grid::finest(build);
            let (gc, mapping) = (&Tracks::of(build).gc, Mapping::of(build));
            let at = |bin: usize| {
                let score = if gc[bin] > 0.0 { gc_score(gc[bin]) } else { f32::NAN };
                [score, (score - 0.5).powi(2), 0.0, mapping.mappability[bin], mapping.residual[bin]]
            };
            let mut probes: Vec<_> = (0..to.autosomal_bins()).map(at).collect();
            for template in &self.backgrounds.0 {
                let values = Projection { from: template.grid, to }.apply(&template.values);
                probes
                    .iter_mut()
                    .zip(values)
                    .for_each(|(probe, value)| probe[2] += if value.is_nan() { 0.0 } else { value });
            }
            probes
        })
    }

    /// For each build, the probes' summed squared z of correlation, reading the sample's coordinates as that build's.
    pub fn matches(&self, coverage: &Coverage, profile: &Profile, builds: [Build; 2]) -> [f32; 2] {
        let (grid, width) = (coverage.grid, coverage.grid.coarseness());
        let mut values = coverage.values.clone();
        if coverage.unit != Unit::Log2Ratio {
            values.iter_mut().for_each(|value| *value = log2(*value));
        }
        builds.map(|build| {
            let (finest, probes) = (Grid::finest(build), self.probes(build));
            let mut steps = Vec::with_capacity(grid.autosomal_bins());
            let mut probe_steps: [_; PROBES] = std::array::from_fn(|_| Vec::with_capacity(grid.autosomal_bins()));
            for chrom in Chrom::autosomes() {
                let mut last: Option<(f32, [f32; PROBES])> = None;
                for (bin, parts) in grid.range(chrom).zip(probes[finest.range(chrom)].chunks_exact(width)) {
                    let sums: [f32; PROBES] = std::array::from_fn(|probe| parts.iter().map(|part| part[probe]).sum());
                    let here = (profile.weights[bin] > 0.0 && !sums[0].is_nan()).then(|| (values[bin], sums));
                    if let Some((here, last)) = here.zip(last) {
                        steps.push((here.0 - last.0).clamp(-0.5, 0.5));
                        (0..PROBES).for_each(|probe| probe_steps[probe].push(here.1[probe] - last.1[probe]));
                    }
                    last = here;
                }
            }
            // Neighbouring differences share a bin, which makes their correlation's variance 1.5 / n.
            let unit = 1.5 * dot(&steps, &steps) / steps.len().max(1) as f32;
            probe_steps
                .iter()
                .map(|probe| dot(&steps, probe).powi(2) / (unit * dot(probe, probe)).max(f32::MIN_POSITIVE))
                .sum()
        })
    }
}
