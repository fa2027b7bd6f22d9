//! A StyleGAN-style `dataset.json`: `{"labels": [["a.png", 0], ...], "classes": ["left_index", ...]}`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Class, Row, words};
use crate::types::Finger;

/// The file's name.
pub const MANIFEST: &str = "dataset.json";

/// The file as it is written. StyleGAN's tools read `labels`, and pass over `classes`.
#[derive(Serialize)]
pub struct Manifest<'a> {
    /// The finger that each number stands for.
    pub classes: &'a [Finger],
    /// Each image's path and class. A set without classes has `null`.
    pub labels: Option<Vec<(&'a str, usize)>>,
}

/// The file as it is read: a label may also be a finger's name, or a one-hot list.
#[derive(Deserialize)]
struct Loose {
    #[serde(deserialize_with = "Option::deserialize")]
    labels: Option<Vec<(String, Value)>>,
    classes: Option<Vec<String>>,
}

pub(super) fn rows(text: &str) -> Result<Vec<Row>, String> {
    let Loose { labels, classes } = serde_json::from_str(text)
        .map_err(|cause| format!(r#"{cause}; it should be like {{"labels": [["a.png", 0]]}}, in UTF-8"#))?;
    let named = |name: &str| words::finger_named(name).ok_or(format!("{name:?} is not a finger's name"));
    let numbered = |number: usize| match &classes {
        None => Ok(Class::Numbered(number)),
        Some(names) => {
            let name = names.get(number).ok_or(format!("`classes` has no name for the label {number}"))?;
            named(name).map(Class::Named)
        }
    };
    let row = |(path, label): (String, Value)| {
        let class = match (number(&label), &label) {
            (Some(number), _) => Some(numbered(number)?),
            (_, Value::String(name)) => Some(Class::Named(named(name)?)),
            (_, Value::Null) => None,
            _ => {
                return Err(format!("the label of {path:?} is not a class number, a name or a one-hot list"));
            }
        };
        Ok(Row { path, class, person: None })
    };
    labels.unwrap_or_default().into_iter().map(row).collect()
}

fn number(label: &Value) -> Option<usize> {
    match label {
        Value::Number(number) => words::whole_number(&number.to_string()),
        Value::String(text) => words::whole_number(text),
        Value::Array(places) => {
            let mut hot = places.iter().enumerate().filter(|(_, value)| value.as_f64() != Some(0.0));
            let (place, value) = hot.next()?;
            (value.as_f64() == Some(1.0) && hot.next().is_none()).then_some(place)
        }
        _ => None,
    }
}
