//! The named schemas, in shapes that client generators turn into plain classes.

use serde_json::{Value, json};

use super::{EXAMPLES, entries, options};

/// Puts the derived schemas in their final shapes.
pub(super) fn refine(schemas: &mut Value) {
    schemas["Options"] = options::body();
    for name in ["Sample", "Model"] {
        schemas[name] = flattened(&schemas[name], schemas);
    }
    schemas["Model"]["properties"]["kind"]["description"] = json!(
        "A `guided` model can draw a finger many times. A `latent` one cannot, and it alone has `z`, `side`, \
         `classes`, `truncation` and `ppi`."
    );
    for files in ["images", "templates"] {
        schemas["Sample"]["properties"][files]["additionalProperties"]["contentEncoding"] = json!("base64");
    }
    // They are now parts of `Model`.
    schemas
        .as_object_mut()
        .expect("schemas have names")
        .retain(|name, _| name != "Card" && name != "Generator");
    for (name, schema) in entries(schemas) {
        if let Some(example) = EXAMPLES["schemas"].get(name) {
            schema["examples"] = json!([example]);
        }
        if name != "Options" {
            never_null_if_optional(schema);
        }
    }
}

/// utoipa writes `#[serde(flatten)]` as nested `allOf` and `oneOf`, which client generators turn into
/// nested wrappers. This is the one object that they amount to.
fn flattened(schema: &Value, schemas: &Value) -> Value {
    if let Some((_, name)) = schema["$ref"].as_str().and_then(|reference| reference.rsplit_once('/')) {
        return flattened(&schemas[name], schemas);
    }
    let Some(parts) = schema["allOf"].as_array().or(schema["oneOf"].as_array()) else {
        return schema.clone();
    };
    let parts: Vec<Value> = parts.iter().map(|part| flattened(part, schemas)).collect();
    let mut whole = json!({"type": "object", "description": schema["description"], "properties": {}});
    let mut required = Vec::new();
    for (name, property) in parts.iter().filter_map(|part| part["properties"].as_object()).flatten() {
        let is_in_all = parts.iter().all(|part| requires(part, name));
        let is_in_any = parts.iter().any(|part| requires(part, name));
        if (is_in_all || is_in_any && schema["allOf"].is_array()) && !required.contains(&name) {
            required.push(name);
        }
        // Each variant of an enum has one word for its tag.
        match whole["properties"][name].get_mut("enum") {
            Some(Value::Array(words)) => words.push(property["enum"][0].clone()),
            _ => whole["properties"][name] = property.clone(),
        }
    }
    whole["required"] = json!(required);
    whole
}

/// Answers leave an optional field out, and utoipa calls it nullable as well. A latent model's `ppi` is.
fn never_null_if_optional(schema: &mut Value) {
    let derived = schema.clone();
    for (name, property) in schema.get_mut("properties").into_iter().flat_map(entries) {
        if !requires(&derived, name) && name != "ppi" {
            *property = options::without_null(property.take());
        }
    }
}

fn requires(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)))
}
