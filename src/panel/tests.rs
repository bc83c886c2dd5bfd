use super::*;
use crate::estimate::{Call, Estimator};
use crate::fixtures::{plasma, tumor};
use crate::genome::Build;
use crate::input::ReadStats;
use crate::network::Model;

fn donor(seed: u64, bias: f32, fraction: f32) -> Sample {
    plasma(seed, bias, tumor(fraction, 5))
}

fn panel(controls: u64, bias: f32) -> Panel {
    let samples: Vec<Sample> = (1..=controls).map(|seed| donor(seed, bias, 0.0)).collect();
    Panel::build(Model::shipped(), &samples).unwrap().panel
}

fn noise_with(panel: Panel, sample: &Sample) -> f32 {
    Assay::with_panel(Model::shipped(), panel).unwrap().estimate(sample).unwrap().profile.noise
}

#[test]
fn a_saved_panel_removes_the_labs_pattern_and_keeps_the_tumour() {
    let saved = Panel::from_bytes(&panel(10, 0.02).to_bytes()).unwrap();
    let sample = donor(99, 0.02, 0.2);
    let result = Assay::with_panel(Model::shipped(), saved).unwrap().estimate(&sample).unwrap();
    let alone = Estimator::new(Model::shipped()).estimate(&sample);
    assert!(alone.profile.noise > 0.027 && result.profile.noise < 0.022, "{}", result.profile.noise);
    assert!(result.call == Call::Detected && result.tumor_fraction.contains(0.2));
}

#[test]
fn three_controls_with_nothing_to_teach_add_no_noise() {
    let sample = donor(99, 0.0, 0.0);
    let alone = Estimator::new(Model::shipped()).estimate(&sample).profile.noise;
    assert!((noise_with(panel(3, 0.0), &sample) / alone - 1.0).abs() < 0.01);
}

#[test]
fn a_control_does_not_cancel_its_own_noise() {
    let (panel, control) = (panel(3, 0.0), donor(1, 0.0, 0.0));
    let with_itself = Estimator::with_templates(Model::shipped(), &panel.templates(None)).estimate(&control);
    assert!(with_itself.profile.noise < 0.018);
    assert!(noise_with(panel, &control) > 0.019);
}

#[test]
fn controls_that_the_model_was_fitted_to_show_no_false_gain() {
    let samples: Vec<Sample> = (1..=10).map(|seed| donor(seed, 0.02, 0.0)).collect();
    let mean = Panel::build(Model::shipped(), &samples).unwrap().panel.templates(None);
    let adapted = Model { templates: Model::shipped().templates.extended(&mean), ..Model::shipped().clone() };
    for Checked { with, without, .. } in Panel::build(&adapted, &samples).unwrap().checked {
        assert!(with.bin_noise > 0.97 * without.bin_noise, "{with:?} {without:?}");
    }
}

#[test]
fn cancers_copies_and_failures_are_set_aside() {
    let mut samples: Vec<Sample> = (1..=4).map(|seed| donor(seed, 0.0, 0.0)).collect();
    samples.extend([donor(5, 0.0, 0.3), donor(6, 0.0, 0.06), donor(1, 0.0, 0.0), donor(7, 0.25, 0.0)]);
    let Built { panel, checked } = Panel::build(Model::shipped(), &samples).unwrap();
    let verdicts: Vec<&Verdict> = checked[4..].iter().map(|control| &control.verdict).collect();
    use Verdict::*;
    assert!(matches!(verdicts[..], [LikeCancer(_), LikeCancer(_), Copy(_), Failed(_)]), "{verdicts:?}");
    assert_eq!(panel.controls().len(), 4);
    let with = Performance::of(&checked, |control| control.with);
    assert_eq!((with.false_calls, with.controls), (2, 6));
    assert!((with.highest_false_call_rate() - 0.7287).abs() < 1e-3);
    let refusal = Panel::build(Model::shipped(), &samples[2..5]).unwrap_err().to_string();
    assert!(refusal.contains("donor5 is set aside: looks like cancer"), "{refusal}");
}

#[test]
fn unsound_combinations_are_refused() {
    let (panel, mut sample) = (panel(3, 0.0), donor(9, 0.0, 0.0));
    let other = Model { templates: Templates::default(), ..Model::shipped().clone() };
    assert!(matches!(Assay::with_panel(&other, panel.clone()), Err(PanelError::OtherModel)));
    let coarse = Panel { grid: Grid::new(Build::Hg19, 5_000_000).unwrap(), ..panel.clone() };
    assert!(matches!(coarse.check(&sample), Err(PanelError::TooCoarse { .. })));
    sample.reads = Some(ReadStats { size_selection: Some(90..=150), ..ReadStats::default() });
    assert!(panel.check(&sample).unwrap_err().to_string().contains("donor9 has fragments of 90-150 bp"));
}
