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
    let with_itself = Estimator::with_templates(Model::shipped(), &panel.templates(&[])).estimate(&control);
    assert!(with_itself.profile.noise < 0.018);
    assert!(noise_with(panel, &control) > 0.019);
}

#[test]
fn controls_that_the_model_was_fitted_to_show_no_false_gain() {
    let samples: Vec<Sample> = (1..=10).map(|seed| donor(seed, 0.02, 0.0)).collect();
    let mean = Panel::build(Model::shipped(), &samples).unwrap().panel.templates(&[]);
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
    let coarse = Panel { grid: Grid::new(Build::Hg19, 5_000_000).unwrap(), ..panel.clone() };
    assert!(matches!(coarse.check(&sample), Err(PanelError::TooCoarse { .. })));
    sample.reads = Some(ReadStats { size_selection: Some(90..=150), ..ReadStats::default() });
    assert!(panel.check(&sample).unwrap_err().to_string().contains("donor9 has fragments of 90-150 bp"));
}

#[test]
fn a_panel_serves_a_model_that_lacks_what_its_own_removed() {
    let samples: Vec<Sample> = (1..=10).map(|seed| donor(seed, 0.02, 0.0)).collect();
    let mean = Panel::build(Model::shipped(), &samples).unwrap().panel.templates(&[]);
    let adapted = Model { templates: Model::shipped().templates.extended(&mean), ..Model::shipped().clone() };
    let saved = Panel::from_bytes(&Panel::build(&adapted, &samples).unwrap().panel.to_bytes()).unwrap();
    assert!(noise_with(saved, &donor(99, 0.02, 0.0)) < 0.023);
}

#[test]
fn one_cancer_among_five_takes_no_healthy_control_with_it() {
    let samples: Vec<Sample> = (1..=5).map(|seed| donor(seed, 0.015, if seed == 3 { 0.085 } else { 0.0 })).collect();
    let checked = Panel::build(Model::shipped(), &samples).unwrap().checked;
    let kept: Vec<bool> = checked.iter().map(|control| control.verdict == Verdict::Kept).collect();
    assert_eq!(kept, [true, true, false, true, true]);
}

fn patient(seed: u64, fraction: f32) -> Sample {
    Sample { patient: Some(format!("P{}", seed / 2)), ..donor(seed, 0.02, fraction) }
}

#[test]
fn a_change_that_every_patient_has_is_not_background() {
    for least in [0.0, 0.05] {
        let fractions = [0.0, 0.1, 0.0, 0.02, 0.0, 0.2, 0.0, 0.05, 0.0, 0.3, 0.0, 0.08, 0.0, 0.15];
        let samples: Vec<Sample> =
            (2..).zip(fractions).map(|(seed, f)| patient(seed, f + least * seed as f32 / 4.0)).collect();
        let saved =
            Panel::from_bytes(&Panel::from_patients(Model::shipped(), &samples).unwrap().panel.to_bytes()).unwrap();
        let assay = Assay::with_panel(Model::shipped(), saved).unwrap();
        let [blank, slight] = [0.0, 0.04].map(|fraction| assay.estimate(&donor(99, 0.02, fraction)).unwrap());
        assert!(blank.call == Call::NotDetected && blank.profile.noise < 0.023, "{least}: {}", blank.profile.noise);
        assert!(
            slight.call == Call::Detected && slight.tumor_fraction.contains(0.04),
            "{least}: {:?}",
            slight.tumor_fraction
        );
    }
}

#[test]
fn a_patients_own_draws_are_never_their_background() {
    let samples: Vec<Sample> = (2..14).map(|seed| patient(seed, if seed % 2 == 0 { 0.0 } else { 0.2 })).collect();
    let panel = Panel::from_patients(Model::shipped(), &samples).unwrap().panel;
    let own =
        |sample: &Sample| panel.own_controls(sample).iter().map(|&at| &*panel.controls()[at].name).collect::<Vec<_>>();
    // By its values, although it is not in the panel itself, and a new draw by its patient's name.
    assert_eq!(own(&Sample { patient: None, ..samples[1].clone() }), ["donor2"]);
    assert_eq!(own(&Sample { patient: Some("p2".to_owned()), ..donor(77, 0.02, 0.0) }), ["donor4"]);
    assert!(own(&donor(77, 0.02, 0.0)).is_empty());
    assert!(matches!(Panel::from_patients(Model::shipped(), &samples[..4]), Err(PanelError::TooFewPatients)));
}

#[test]
fn only_a_background_that_the_model_lacks_is_notable() {
    let share = |bias: f32| {
        let (shared, estimator) = (SharedBackground::default(), Estimator::new(Model::shipped()));
        (1..=10).for_each(|seed| shared.add(&estimator.estimate(&donor(seed, bias, 0.1))));
        shared.notable_share()
    };
    assert!(share(0.0).is_none() && share(0.02).is_some_and(|share| (0.4..0.6).contains(&share)), "{:?}", share(0.02));
}
