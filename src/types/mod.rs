//! The product's vocabulary: values that carry a unit or a meaning, and cannot be out of range.

mod finger;
mod numbers;
mod truth;
mod words;

pub use finger::{Digit, Finger, Hand};
pub use numbers::{OutOfRange, Ppi, Seed, SkinTone};
pub use truth::{Minutia, MinutiaKind, SingularPoint, Truth};
pub use words::{Modality, Pattern, PrintSize, Quality};

/// Declares a public enum whose variants go by the same snake-case word in JSON, queries and flags.
macro_rules! word_enum {
    ($(#[$attribute:meta])* pub enum $name:ident $variants:tt) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::VariantArray, strum::VariantNames)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$attribute])*
        pub enum $name $variants
    };
}
pub(crate) use word_enum;
