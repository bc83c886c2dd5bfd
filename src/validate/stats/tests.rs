//! Expected values are SciPy 1.17's and NumPy's on the same series, from the call named beside each.

use rand::seq::IndexedRandom;

use super::*;

/// `[(i * i * factor + 3 * i) % modulus + shift for i in range(count)]`
fn series(count: u32, factor: u32, modulus: u32, shift: f64) -> Vec<f64> {
    (0..count).map(|i| f64::from((i * i * factor + 3 * i) % modulus) + shift).collect()
}

/// Two related series, full of ties.
fn pair() -> (Vec<f64>, Vec<f64>) {
    let x = series(40, 7, 23, 0.0);
    let y = x.iter().zip(series(40, 5, 31, 0.0)).map(|(x, more)| x + more).collect();
    (x, y)
}

fn sorted(values: &[f64]) -> Sorted {
    values.iter().copied().collect()
}

#[track_caller]
fn assert_close<const N: usize>(found: [f64; N], expected: [f64; N]) {
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-9), "{found:?}");
}

#[test]
fn correlations_match_pearsonr_and_spearmanr() {
    let (x, y) = pair();
    let (r, rho) = (pearson(&x, &y), spearman(&x, &y));
    assert_close([r, correlation_p(r, 40)], [0.49007086113989934, 0.001327567145557939]);
    assert_close([rho, correlation_p(rho, 40)], [0.46109848598537767, 0.002749077578827123]);
}

#[test]
fn errors_quantiles_and_limits_of_agreement_match_numpy() {
    let errors = series(40, 5, 31, -15.0);
    assert_close([mae(&errors), rmse(&errors)], [8.125, 9.453835200594519]);
    let BlandAltman { bias, limits: [low, high] } = BlandAltman::of(&series(40, 5, 31, 0.0));
    assert_close([bias, low, high], [13.475, -5.044812786338463, 31.994812786338464]);
    assert_close([0.025, 0.5, 0.9].map(|share| sorted(&pair().1).quantile(share)), [2.925, 22.0, 39.0]);
}

#[test]
fn the_signed_rank_test_matches_wilcoxon() {
    let cases = [
        (series(30, 37, 1009, -400.25), [133.0, 0.04048972204327583]),
        // Ties and zeros: by permutation, and then by the normal approximation.
        (series(13, 5, 11, -3.0), [23.0, 0.4052734375]),
        (series(200, 5, 31, -13.0), [9777.5, 0.7391702653109569]),
        (vec![0.0; 5], [0.0, 1.0]),
    ];
    for (differences, expected) in cases {
        let SignedRank { statistic, p } = signed_rank(&differences);
        assert_close([statistic, p], expected);
    }
}

#[test]
fn the_auc_matches_mannwhitneyu_and_the_area_under_the_curve() {
    let (x, y) = pair();
    let (positives, blanks) = (sorted(&y), sorted(&x[..25]));
    let curve = roc(&positives, &blanks);
    let area = curve.windows(2).map(|ends| (ends[1][0] - ends[0][0]) * (ends[0][1] + ends[1][1]) / 2.0).sum();
    assert_close([auc(&positives, &blanks), area], [0.8665; 2]);
}

#[test]
fn detection_limits_match_hazens_quantile_and_pooled_tvar() {
    let (blanks, (x, y)) = (series(35, 37, 1009, 0.0), pair());
    assert_close([35, 10, 1].map(|count| limit_of_blank(&sorted(&blanks[..count]))), [987.25, 1006.0, 0.0]);
    let low = [&x[..10], &y[..20], &y[20..]].map(<[f64]>::to_vec);
    assert_close([limit_of_detection(2.0, &low)], [18.69930580633032]);
}

#[test]
fn the_interval_of_a_mean_is_near_that_of_bootstrap() {
    let (_, y) = pair();
    let [low, high] = bootstrap(1, |rng| average(y.iter().map(|_| *y.choose(rng).unwrap())));
    assert!((low - 20.0).abs() < 0.4 && (high - 26.6).abs() < 0.4, "{low} {high}");
}

#[test]
fn what_the_data_do_not_define_is_nan() {
    let (none, some) = (sorted(&[]), sorted(&[1.0]));
    let constant = pearson(&[0.1; 3], &[1.0, 2.0, 4.0]);
    let undefined = [constant, correlation_p(constant, 3), sd(&[1.0]), none.quantile(0.5), auc(&none, &some)];
    assert!(undefined.iter().all(|value| value.is_nan()), "{undefined:?}");
    assert!(limit_of_detection(0.0, &[vec![1.0, 2.0], vec![]]).is_nan());
}
