//! The hash of everything that is published: page names, made-up ids, and the fingerprints in the
//! archive.
//!
//! Rust's `Hash` promises no stable bytes, so [`Stable`] spells out the bytes of each type. They
//! are part of the stored format (`docs/archive.md`), and must never change.

use std::borrow::Cow;
use std::num::NonZeroU32;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub fn hash(value: impl Stable) -> u64 {
    let mut hasher = Hasher::default();
    value.write(&mut hasher);
    hasher.finish()
}

/// The low 32 bits, for what every span of a large run holds.
pub fn short_hash(value: impl Stable) -> Option<NonZeroU32> {
    NonZeroU32::new(hash(value) as u32)
}

/// Hashes each piece with XXH3, seeded with the hash of the pieces before it. XXH3's own
/// streaming state is slow to set up for the short values that are hashed here.
#[derive(Default)]
pub struct Hasher(u64);

impl Hasher {
    pub fn piece(&mut self, bytes: &[u8]) {
        self.0 = xxh3_64_with_seed(bytes, self.0);
    }

    /// Writes a string that is known only by its XXH3 hash. It must be the first value.
    pub fn first_string(&mut self, xxh3: u64) {
        self.0 = xxh3;
        self.piece(END_OF_STRING);
    }

    pub fn finish(&self) -> u64 {
        self.0
    }
}

/// No UTF-8 text has this byte.
const END_OF_STRING: &[u8] = &[0xff];

/// A value that is hashed as the same bytes by every compiler, on every machine.
pub trait Stable {
    fn write(&self, hasher: &mut Hasher);

    /// Writes the items of a list, after its length.
    fn write_items(items: &[Self], hasher: &mut Hasher)
    where
        Self: Sized,
    {
        for item in items {
            item.write(hasher);
        }
    }
}

/// An integer is its little-endian bytes, and a list of them is one piece.
macro_rules! stable_integers {
    ($($integer:ty),+) => {$(
        impl Stable for $integer {
            fn write(&self, hasher: &mut Hasher) {
                hasher.piece(&self.to_le_bytes());
            }

            fn write_items(items: &[Self], hasher: &mut Hasher) {
                let bytes: Vec<u8> = items.iter().flat_map(|item| item.to_le_bytes()).collect();
                hasher.piece(&bytes);
            }
        }
    )+};
}
stable_integers!(u8, u16, u32, u64, i32, i64);

/// A tuple is its fields, in order.
macro_rules! stable_tuple {
    ($($field:ident $index:tt),+) => {
        impl<$($field: Stable),+> Stable for ($($field,)+) {
            fn write(&self, hasher: &mut Hasher) {
                $(self.$index.write(hasher);)+
            }
        }
    };
}
stable_tuple!(A 0, B 1);
stable_tuple!(A 0, B 1, C 2);
stable_tuple!(A 0, B 1, C 2, D 3);
stable_tuple!(A 0, B 1, C 2, D 3, E 4);

impl Stable for usize {
    fn write(&self, hasher: &mut Hasher) {
        (*self as u64).write(hasher);
    }
}

impl Stable for bool {
    fn write(&self, hasher: &mut Hasher) {
        u8::from(*self).write(hasher);
    }
}

impl Stable for str {
    fn write(&self, hasher: &mut Hasher) {
        hasher.piece(self.as_bytes());
        hasher.piece(END_OF_STRING);
    }
}

impl Stable for String {
    fn write(&self, hasher: &mut Hasher) {
        self.as_str().write(hasher);
    }
}

impl Stable for Cow<'_, str> {
    fn write(&self, hasher: &mut Hasher) {
        self.as_ref().write(hasher);
    }
}

impl<T: Stable> Stable for Option<T> {
    fn write(&self, hasher: &mut Hasher) {
        u64::from(self.is_some()).write(hasher);
        if let Some(value) = self {
            value.write(hasher);
        }
    }
}

impl<T: Stable> Stable for [T] {
    fn write(&self, hasher: &mut Hasher) {
        self.len().write(hasher);
        T::write_items(self, hasher);
    }
}

impl<T: Stable> Stable for Vec<T> {
    fn write(&self, hasher: &mut Hasher) {
        self.as_slice().write(hasher);
    }
}

impl<T: Stable + ?Sized> Stable for &T {
    fn write(&self, hasher: &mut Hasher) {
        (**self).write(hasher);
    }
}
