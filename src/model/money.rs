//! Dollars as integers, so that sums are exact and do not depend on their order.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

use super::Usage;

/// Millionths of a millionth of a dollar: a price per million tokens with six decimals is a whole
/// number a token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Money(pub i128);

impl Money {
    pub fn from_usd(usd: f64) -> Self {
        Self((usd * 1e12).round() as i128)
    }

    pub fn from_micros(micros: u32) -> Self {
        Self(i128::from(micros) * 1_000_000)
    }

    pub fn usd(self) -> f64 {
        self.0 as f64 / 1e12
    }

    /// This amount times `part / whole`; nothing if `whole` is zero.
    pub fn share(self, part: f64, whole: f64) -> Self {
        if whole == 0.0 {
            return Self(0);
        }
        let amount = self.0 as f64 * (part / whole);
        Self(amount.round() as i128)
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self(0), Add::add)
    }
}

/// The price of one token of each class, in the order of [`Usage::classes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rates(pub [Money; 5]);

impl Rates {
    pub fn per_million(usd: [f64; 5]) -> Self {
        Self(usd.map(|usd| Money::from_usd(usd / 1e6)))
    }

    pub fn usd_per_million(&self) -> [f64; 5] {
        self.0.map(|rate| rate.0 as f64 / 1e6)
    }

    pub fn cost_by_class(&self, usage: &Usage) -> [Money; 5] {
        let mut costs = self.0;
        for (cost, tokens) in costs.iter_mut().zip(usage.classes()) {
            cost.0 *= i128::from(tokens);
        }
        costs
    }

    pub fn cost(&self, usage: &Usage) -> Money {
        self.cost_by_class(usage).into_iter().sum()
    }
}
