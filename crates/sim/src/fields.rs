//! Events and attempts as names and values, so that a scripting language needs no list of its own.

use zoneline_model::EntityId;
use zoneline_model::prelude::*;

pub const MAX_FIELDS: usize = 4;

/// A variant's name in snake case, and those of its fields.
pub type Kind = (&'static str, &'static [&'static str]);

#[derive(Clone, Copy)]
pub enum Field<'a> {
    None,
    Entity(EntityId),
    Flag(bool),
    Number(f64),
    Numbers(&'a [u32]),
    Text(&'a str),
}

macro_rules! fields_from {
    ($($type:ty => |$value:ident| $field:expr),+) => {$(
        impl<'a> From<&'a $type> for Field<'a> {
            fn from($value: &'a $type) -> Self {
                $field
            }
        }
    )+};
}

fields_from!(
    EntityId => |id| Self::Entity(*id),
    bool => |flag| Self::Flag(*flag),
    u32 => |number| Self::Number((*number).into()),
    u64 => |number| Self::Number(*number as f64),
    f32 => |number| Self::Number((*number).into()),
    Vec<u32> => |numbers| Self::Numbers(numbers),
    String => |text| Self::Text(text)
);

/// Defines an enum that can list its variants, and give a value's fields.
macro_rules! with_fields {
    (
        $(#[$about:meta])*
        pub enum $name:ident {
            $($(#[$doc:meta])* $variant:ident $word:literal { $($field:ident: $type:ty),* },)+
        }
    ) => {
        $(#[$about])*
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum $name {
            $($(#[$doc])* #[non_exhaustive] $variant { $($field: $type),* },)+
        }

        #[doc(hidden)]
        impl $name {
            pub const KINDS: &[$crate::fields::Kind] = &[$(($word, &[$(stringify!($field)),*])),+];

            /// Its place in `KINDS`.
            pub fn kind(&self) -> usize {
                enum Index {
                    $($variant),+
                }
                match self {
                    $(Self::$variant { .. } => Index::$variant as usize),+
                }
            }

            pub fn fields(&self) -> [$crate::fields::Field<'_>; $crate::fields::MAX_FIELDS] {
                use $crate::fields::Field;
                $(const _: () = assert!(<[&str]>::len(&[$(stringify!($field)),*]) <= $crate::fields::MAX_FIELDS);)+
                let padded = |own: &[_]| core::array::from_fn(|index| own.get(index).copied().unwrap_or(Field::None));
                match self {
                    $(Self::$variant { $($field),* } => padded(&[$(Field::from($field)),*])),+
                }
            }
        }
    };
}

pub(crate) use with_fields;
