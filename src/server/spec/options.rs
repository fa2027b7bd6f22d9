//! Options as schemas, with the ranges and words that validation enforces.

use serde_json::{Value, json};
use utoipa::PartialSchema;

use super::entries;
use crate::enhance::Pipeline;
use crate::generate::{Frame, Listable, Options, Variant};
use crate::types::{Finger, PrintSize};

/// The schema of a struct of options, in which none is null.
pub(super) fn schema<T: PartialSchema>() -> Value {
    let mut schema = json!(T::schema());
    let ranges = Options::ranges();
    for (name, property) in entries(&mut schema["properties"]) {
        *property = without_null(property.take());
        if let Some((_, [least, most])) = ranges.iter().find(|(ranged, _)| ranged == name) {
            property["minimum"] = least.clone();
            property["maximum"] = most.clone();
        }
        match name.as_str() {
            "impression" => property["maximum"] = json!(Options::LAST_IMPRESSION),
            "size" => property["enum"] = json!(Frame::PRINT_SIZES.map(PrintSize::side)),
            "variant" => property["enum"] = json!(Variant::words()),
            "fingers" => property["items"]["enum"] = json!(Finger::words()),
            "enhance" => property["items"]["enum"] = json!(Pipeline::words()),
            _ => {}
        }
    }
    schema
}

/// The schema of a JSON body, where null is the same as leaving an option out.
pub(super) fn body() -> Value {
    let mut schema = schema::<Options>();
    for (_, property) in entries(&mut schema["properties"]) {
        if let Some(reference) = property.get("$ref") {
            let choices = json!([{"$ref": reference}, {"type": "null"}]);
            *property = json!({"description": property["description"], "oneOf": choices});
            continue;
        }
        property["type"] = json!([property["type"], "null"]);
        if let Some(Value::Array(words)) = property.get_mut("enum") {
            words.push(Value::Null);
        }
    }
    schema
}

/// The schema of what an `Option` holds.
pub(super) fn without_null(mut property: Value) -> Value {
    if let Some(Value::Array(choices)) = property.get_mut("oneOf") {
        return choices.iter_mut().find(|choice| choice["type"] != "null").expect("more than null").take();
    }
    if let Some(Value::Array(types)) = property.get_mut("type") {
        property["type"] = types.swap_remove(0);
    }
    property
}
