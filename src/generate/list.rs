//! Options that take several words: an array in JSON, and text with commas anywhere.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use strum::VariantNames;

use crate::enhance::Pipeline;
use crate::types::Finger;

/// A word that can be listed, with the keyword that stands for a whole list.
pub trait Listable: Copy + PartialEq + FromStr + VariantNames + 'static {
    /// The keyword, which must stand alone.
    const KEYWORD: &str;

    /// Everything that may be written.
    fn words() -> Vec<&'static str> {
        [Self::VARIANTS, &[Self::KEYWORD]].concat()
    }
}

impl Listable for Finger {
    const KEYWORD: &str = "all";
}

impl Listable for Pipeline {
    const KEYWORD: &str = "none";
}

/// A list, or the keyword that stands for one.
#[derive(Debug, Clone, PartialEq)]
pub enum List<T> {
    /// Distinct words, in the order of their first mention.
    Of(Vec<T>),
    /// [`Listable::KEYWORD`], whose meaning may depend on the model.
    Keyword,
}

impl<T: Listable + Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            List::Of(items) => items.serialize(serializer),
            List::Keyword => [T::KEYWORD].serialize(serializer),
        }
    }
}

impl<T: Listable> List<T> {
    fn from_words(words: &[&str]) -> Result<List<T>, String> {
        if words == [T::KEYWORD] {
            return Ok(List::Keyword);
        }
        let mut items = Vec::new();
        for &word in words {
            if word == T::KEYWORD {
                return Err(format!("`{word}` must stand alone"));
            }
            let item = word.parse().map_err(|_| unknown_word(word, &T::words()))?;
            if !items.contains(&item) {
                items.push(item);
            }
        }
        Ok(List::Of(items))
    }
}

/// The complaint about a word that is not among `known`.
pub(super) fn unknown_word(word: impl Display, known: &[&str]) -> String {
    format!("`{word}` is not one of {}", known.join(", "))
}

impl<T: Listable> FromStr for List<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<List<T>, String> {
        List::from_words(&text.split(',').map(str::trim).collect::<Vec<_>>())
    }
}

impl<'de, T: Listable> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<List<T>, D::Error> {
        deserializer.deserialize_any(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Listable> Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array of words, or words with commas between them")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<List<T>, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<List<T>, A::Error> {
        let words = Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(items))?;
        List::from_words(&words.iter().map(String::as_str).collect::<Vec<_>>()).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_arrays_mean_the_same() {
        let expected = List::Of(vec![Finger::LeftRing, Finger::RightThumb]);
        assert_eq!("left_ring, right_thumb,left_ring".parse(), Ok(expected.clone()));
        assert_eq!(
            serde_json::from_str::<List<Finger>>(r#"["left_ring", "right_thumb"]"#).unwrap(),
            expected
        );
    }

    #[test]
    fn keywords_stand_alone() {
        assert_eq!("all".parse::<List<Finger>>(), Ok(List::Keyword));
        assert_eq!("none".parse::<List<Pipeline>>(), Ok(List::Keyword));
        assert_eq!("clahe,none".parse::<List<Pipeline>>(), Err("`none` must stand alone".into()));
        assert!("none".parse::<List<Finger>>().is_err() && "".parse::<List<Finger>>().is_err());
    }
}
