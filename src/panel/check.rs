//! What a panel gains, from each control's result with itself left out.

use std::fmt;

use statrs::distribution::{Beta, ContinuousCDF};

use crate::estimate::{Call, Estimate, Misfit};
use crate::genome::Chrom;
use crate::numeric::{known, mean, median, percent};

/// What became of a control.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It is in the panel.
    Kept,
    /// It fails the fit check.
    Failed(Misfit),
    /// It has the same values as the control named.
    Copy(String),
    /// Tumour is detected in it, at this fraction.
    LikeCancer(f64),
    /// It is a patient's draw, and others are quieter.
    Unused,
    /// It is in the panel with its segments taken out, since too few patients are quiet.
    Flattened,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Kept => f.write_str("kept"),
            Verdict::Unused => f.write_str("not among the quietest"),
            Verdict::Flattened => f.write_str("kept, less its segments"),
            Verdict::Failed(misfit) => write!(f, "set aside: {misfit}"),
            Verdict::Copy(first) => write!(f, "set aside: the same data as {first}"),
            Verdict::LikeCancer(fraction) => write!(f, "set aside: looks like cancer, at {}", percent(*fraction, 1)),
        }
    }
}

/// How clean one control looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// Whether tumour is detected.
    pub called: bool,
    /// The first way in which it fails the fit check.
    pub misfit: Option<Misfit>,
    /// The fraction's median.
    pub fraction: f64,
    /// The log odds of any tumour.
    pub log_odds: f64,
    /// The top of the fraction's 95% interval.
    pub upper_bound: f32,
    /// The SD of the linear ratio in 500 kb bins.
    pub bin_noise: f32,
    /// The SD of the autosomes' mean linear ratios.
    pub chromosome_noise: f32,
}

impl Reading {
    pub(super) fn of(Estimate { call, tumor_fraction, profile, misfits, posterior, .. }: &Estimate) -> Reading {
        let ratio = profile.damped().ratio;
        let level = |chrom| {
            let known = known(&ratio[profile.grid.range(chrom)]);
            (!known.is_empty()).then(|| mean(&known))
        };
        let levels: Vec<f32> = Chrom::autosomes().filter_map(level).collect();
        let centre = mean(&levels);
        let squares: Vec<f32> = levels.iter().map(|level| (level - centre).powi(2)).collect();
        Reading {
            called: *call == Call::Detected,
            misfit: misfits.first().copied(),
            fraction: tumor_fraction.median,
            log_odds: posterior.log_odds(),
            upper_bound: tumor_fraction.high as f32,
            bin_noise: profile.noise_at_500_kb(),
            chromosome_noise: mean(&squares).sqrt(),
        }
    }
}

/// One control's part in the leave-one-out check.
#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    /// The control's name.
    pub name: String,
    /// Whether it is in the panel.
    pub verdict: Verdict,
    /// Its reading by the model alone.
    pub without: Reading,
    /// Its reading with a panel of the other kept controls.
    pub with: Reading,
}

/// The controls' readings together. Noise and bounds are medians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Performance {
    /// The controls counted: all but copies and failures.
    pub controls: usize,
    /// Those called. Controls set aside as cancer count, or the rate would be 0 by construction.
    pub false_calls: usize,
    /// The top of the fraction's 95% interval.
    pub upper_bound: f32,
    /// The SD of the linear ratio in 500 kb bins.
    pub bin_noise: f32,
    /// The SD of the autosomes' mean linear ratios.
    pub chromosome_noise: f32,
}

impl Performance {
    /// Sums up one of each control's two readings.
    pub fn of(checked: &[Checked], reading: fn(&Checked) -> Reading) -> Performance {
        let counted = checked
            .iter()
            .filter(|control| matches!(control.verdict, Verdict::Kept | Verdict::Flattened | Verdict::LikeCancer(_)));
        let readings: Vec<Reading> = counted.map(reading).collect();
        let typical = |measure: fn(&Reading) -> f32| median(readings.iter().map(measure));
        Performance {
            controls: readings.len(),
            false_calls: readings.iter().filter(|reading| reading.called).count(),
            upper_bound: typical(|reading| reading.upper_bound),
            bin_noise: typical(|reading| reading.bin_noise),
            chromosome_noise: typical(|reading| reading.chromosome_noise),
        }
    }

    /// The one-sided 95% Clopper-Pearson bound on the false-call rate.
    pub fn highest_false_call_rate(&self) -> f64 {
        Beta::new(self.false_calls as f64 + 1.0, (self.controls - self.false_calls) as f64)
            .map_or(1.0, |beta| beta.inverse_cdf(0.95))
    }
}
