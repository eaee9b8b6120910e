//! The little statistics that a comparison needs.

/// The median and the 95th percentile, by nearest rank.
pub fn p50_p95(mut values: Vec<u64>) -> Option<[u64; 2]> {
    let count = values.len();
    (count > 0).then(|| {
        [50, 95].map(|percent| {
            *values
                .select_nth_unstable((count * percent).div_ceil(100) - 1)
                .1
        })
    })
}

/// Fisher's exact test, one-sided: the chance that the second group passes this seldom if both are alike.
/// Each group is its passes and its runs.
pub fn chance_of_drop(before: (usize, usize), after: (usize, usize)) -> f64 {
    let (passes, runs) = (before.0 + after.0, before.1 + after.1);
    let running = (1..=runs).scan(0.0, |sum, n| {
        *sum += (n as f64).ln();
        Some(*sum)
    });
    let log_factorials: Vec<f64> = std::iter::once(0.0).chain(running).collect();
    let log_choose =
        |n: usize, k: usize| log_factorials[n] - log_factorials[k] - log_factorials[n - k];
    let chance = |later: usize| {
        (log_choose(after.1, later) + log_choose(before.1, passes - later)
            - log_choose(runs, passes))
        .exp()
    };
    (passes.saturating_sub(before.1)..=after.0)
        .map(chance)
        .sum()
}

/// The mean of differences between paired rates, and its 95% interval.
///
/// As Agresti and Min suggest, the interval counts half a pair in each cell of the table. Without that, a few tasks
/// that all stayed the same would claim certainty.
pub fn paired_interval(differences: &[f64]) -> Option<[f64; 3]> {
    let (sum, squares) = differences
        .iter()
        .fold((0.0, 0.0), |(sum, squares), d| (sum + d, squares + d * d));
    let (pairs, padded) = (differences.len() as f64, differences.len() as f64 + 2.0);
    let centre = sum / padded;
    let margin = 1.96 * (((squares + 1.0) / padded - centre * centre) / padded).sqrt();
    (pairs > 0.0).then(|| {
        [
            sum / pairs,
            (centre - margin).max(-1.0),
            (centre + margin).min(1.0),
        ]
    })
}
