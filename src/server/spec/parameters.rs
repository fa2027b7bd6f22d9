//! Options as schemas and query parameters, with the ranges and words that validation enforces.

use serde_json::{Value, json};
use utoipa::openapi::Required;
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::schema::Object;
use utoipa::{IntoParams, PartialSchema};

use crate::enhance::Pipeline;
use crate::generate::{EnhanceOptions, Frame, Listable, Options, Variant};
use crate::server::image::{BATCH_OPTIONS, Pick};
use crate::types::{Finger, PrintSize};

/// A struct's derived schema, with the limits that utoipa's attributes could only repeat as literals.
pub(super) fn refined<T: PartialSchema>() -> Object {
    serde_json::from_value(refined_json::<T>()).expect("limits keep a schema valid")
}

fn refined_json<T: PartialSchema>() -> Value {
    let mut schema = json!(T::schema());
    let ranges = Options::ranges();
    for (name, property) in schema["properties"].as_object_mut().expect("options are a struct") {
        *property = without_null(property.take());
        if let Some((_, [least, most])) = ranges.iter().find(|(ranged, _)| ranged == name) {
            property["minimum"] = least.clone();
            property["maximum"] = most.clone();
        }
        match name.as_str() {
            "size" => property["enum"] = json!(Frame::PRINT_SIZES.map(PrintSize::side)),
            "variant" => property["enum"] = json!(Variant::words()),
            "fingers" => property["items"]["enum"] = json!(Finger::words()),
            "enhance" => property["items"]["enum"] = json!(Pipeline::words()),
            _ => {}
        }
    }
    schema
}

/// An `Option` is a value that may be left out. Calling it nullable too only burdens generated clients.
fn without_null(mut property: Value) -> Value {
    if let Some(Value::Array(choices)) = property.get_mut("oneOf") {
        return choices.iter_mut().find(|choice| choice["type"] != "null").expect("more than null").take();
    }
    if let Value::Array(types) = &mut property["type"] {
        property["type"] = types.swap_remove(0);
    }
    property
}

/// One query parameter for each of a struct's fields.
fn in_query<T: PartialSchema>() -> Vec<Parameter> {
    let properties = refined_json::<T>()["properties"].take();
    let parameter = |(name, schema): (&String, &Value)| {
        let mut parameter = json!({"name": name, "in": "query", "required": false, "schema": schema});
        parameter["description"] = parameter["schema"].as_object_mut()?.remove("description")?;
        if schema["type"] == "array" {
            parameter["style"] = json!("form");
            parameter["explode"] = json!(false);
        }
        serde_json::from_value(parameter).ok()
    };
    let parameters: Option<_> = properties.as_object().and_then(|all| all.iter().map(parameter).collect());
    parameters.expect("every option is documented")
}

/// The parameters of a zip.
pub(in crate::server) struct DatasetParameters;

impl IntoParams for DatasetParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        in_query::<Options>()
    }
}

/// The parameters of one image.
pub(in crate::server) struct ImageParameters;

impl IntoParams for ImageParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let (batch, shared): (Vec<_>, Vec<_>) =
            in_query::<Options>().into_iter().partition(|option| BATCH_OPTIONS.contains(&&*option.name));
        let mut seed = batch.into_iter().find(|option| option.name == "seed").expect("seed is an option");
        seed.parameter_in = ParameterIn::Path;
        seed.required = Required::True;
        seed.description = Some("The person.".into());
        [vec![seed], in_query::<Pick>(), shared].concat()
    }
}

/// The parameters of an upload.
pub(in crate::server) struct EnhanceParameters;

impl IntoParams for EnhanceParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        in_query::<EnhanceOptions>()
    }
}
