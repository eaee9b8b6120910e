//! A span's attributes by what they mean, and which of them the page shows in some other way.

use std::sync::LazyLock;

use super::attributes::{Attribute, Attributes};
use super::dialects::{Fact, NAMES};
use crate::formats::fields::Num;
use crate::model::Map;

/// What an attribute's key stands for.
struct Meaning {
    fact: Fact,
    /// The key's place among the names of that fact.
    rank: usize,
}

static MEANINGS: LazyLock<Map<&str, Meaning>> = LazyLock::new(|| {
    let mut meanings = Map::default();
    for &(fact, names) in NAMES {
        for (rank, &name) in names.iter().enumerate() {
            meanings.insert(name, Meaning { fact, rank });
        }
    }
    meanings
});

/// The attribute that has a fact under its best name.
#[derive(Clone, Copy)]
struct Best {
    rank: usize,
    index: usize,
}

pub struct Facts<'s> {
    attributes: &'s [Attribute<'s>],
    /// For each fact.
    best: [Option<Best>; NAMES.len()],
    /// For each attribute, whether it is shown as a message, arguments or a result instead.
    is_omitted: Vec<bool>,
}

impl<'s> Facts<'s> {
    pub fn of(attributes: &'s Attributes) -> Self {
        let attributes = attributes.0.as_slice();
        let mut best = [None::<Best>; NAMES.len()];
        for (index, attribute) in attributes.iter().enumerate() {
            if attribute.value.is_empty() {
                continue;
            }
            let Some(&Meaning { fact, rank }) = MEANINGS.get(&*attribute.key) else {
                continue;
            };
            let so_far = &mut best[fact as usize];
            if so_far.is_none_or(|so_far| rank < so_far.rank) {
                *so_far = Some(Best { rank, index });
            }
        }
        Self {
            attributes,
            best,
            is_omitted: vec![false; attributes.len()],
        }
    }

    pub fn attributes(&self) -> &'s [Attribute<'s>] {
        self.attributes
    }

    fn attribute(&self, fact: Fact) -> Option<&'s Attribute<'s>> {
        let best = self.best[fact as usize]?;
        Some(&self.attributes[best.index])
    }

    /// Empty if the span does not have it.
    pub fn get(&self, fact: Fact) -> &'s str {
        self.attribute(fact).map_or("", |found| &found.value)
    }

    /// The name that the span has it under.
    pub fn key(&self, fact: Fact) -> &'s str {
        self.attribute(fact).map_or("", |found| &found.key)
    }

    pub fn number(&self, fact: Fact) -> Num {
        let attribute = self.attribute(fact);
        attribute.map_or(Num::Absent, |found| Num::parse(&found.value))
    }

    /// Gets it, and leaves it out of the plain list.
    pub fn take(&mut self, fact: Fact) -> &'s str {
        self.omit(fact);
        self.get(fact)
    }

    pub fn omit(&mut self, fact: Fact) {
        if let Some(best) = self.best[fact as usize] {
            self.omit_at(best.index);
        }
    }

    pub fn omit_at(&mut self, index: usize) {
        self.is_omitted[index] = true;
    }

    /// The attributes that are left for the plain list.
    pub fn remaining(&self) -> impl Iterator<Item = &'s Attribute<'s>> {
        let marked = self.attributes.iter().zip(&self.is_omitted);
        marked.filter_map(|(attribute, &is_omitted)| (!is_omitted).then_some(attribute))
    }
}
