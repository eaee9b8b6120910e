//! The little statistics that a comparison needs.

/// This many standard errors either side of an estimate make its 95% interval.
const Z_95: f64 = 1.96;
/// A drop is real if it is less likely than this. Exactly 5% is not, however it is rounded.
const SIGNIFICANCE: f64 = 0.05 - 1e-12;

#[derive(Clone, Copy, Debug)]
pub struct Percentiles {
    pub p50: u64,
    pub p95: u64,
}

impl Percentiles {
    /// By nearest rank. `None` if there are no values.
    pub fn of(mut values: Vec<u64>) -> Option<Self> {
        if values.is_empty() {
            return None;
        }
        Some(Self {
            p50: percentile(&mut values, 50),
            p95: percentile(&mut values, 95),
        })
    }
}

fn percentile(values: &mut [u64], percent: usize) -> u64 {
    let rank = (values.len() * percent).div_ceil(100);
    let (_, value, _) = values.select_nth_unstable(rank - 1);
    *value
}

/// How many of a group's runs passed.
#[derive(Clone, Copy, Debug)]
pub struct Passes {
    pub passed: usize,
    pub runs: usize,
}

pub fn is_real_drop(before: Passes, after: Passes) -> bool {
    chance_of_drop(before, after) < SIGNIFICANCE
}

/// Fisher's exact test, one-sided: the chance that the second group passes this seldom if both
/// are alike.
fn chance_of_drop(before: Passes, after: Passes) -> f64 {
    let passed = before.passed + after.passed;
    let runs = before.runs + after.runs;
    let logs = LogFactorials::up_to(runs);

    let fewest_after = passed.saturating_sub(before.runs);
    let mut chance = 0.0;
    for passed_after in fewest_after..=after.passed {
        let ways_after = logs.choose(after.runs, passed_after);
        let ways_before = logs.choose(before.runs, passed - passed_after);
        chance += (ways_after + ways_before - logs.choose(runs, passed)).exp();
    }
    chance
}

/// The factorials themselves overflow beyond 170 runs.
struct LogFactorials(Vec<f64>);

impl LogFactorials {
    fn up_to(last: usize) -> Self {
        let mut logs = vec![0.0];
        for n in 1..=last {
            logs.push(logs[n - 1] + (n as f64).ln());
        }
        Self(logs)
    }

    /// The logarithm of the number of ways to choose `k` of `n`.
    fn choose(&self, n: usize, k: usize) -> f64 {
        self.0[n] - self.0[k] - self.0[n - k]
    }
}

/// A mean with its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// The mean of differences between paired rates. `None` if there are no pairs.
///
/// As Agresti and Min suggest, the interval counts half a pair in each cell of the table. Without
/// that, a few tasks that all stayed the same would claim certainty.
pub fn paired_interval(differences: &[f64]) -> Option<Estimate> {
    if differences.is_empty() {
        return None;
    }
    let mut sum = 0.0;
    let mut squares = 0.0;
    for difference in differences {
        sum += difference;
        squares += difference * difference;
    }

    let pairs = differences.len() as f64;
    let padded_pairs = pairs + 2.0;
    let centre = sum / padded_pairs;
    let variance = (squares + 1.0) / padded_pairs - centre * centre;
    let margin = Z_95 * (variance / padded_pairs).sqrt();
    Some(Estimate {
        mean: sum / pairs,
        low: (centre - margin).max(-1.0),
        high: (centre + margin).min(1.0),
    })
}
