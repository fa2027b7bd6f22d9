//! Options as the parameters of routes.

use serde_json::{Value, json};
use utoipa::openapi::Required;
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::{IntoParams, PartialSchema};

use super::{EXAMPLES, Route, entries, options};
use crate::generate::{EnhanceOptions, Options};
use crate::server::datasets::MAX_IMAGES;
use crate::server::image::{BATCH_OPTIONS, Pick};

/// One query parameter for each of a struct's fields.
fn in_query<T: PartialSchema>() -> Vec<Parameter> {
    let parameter = |(name, schema): (&String, &mut Value)| {
        let description = schema.as_object_mut()?.remove("description")?;
        let mut parameter = json!({"name": name, "in": "query", "required": false, "schema": schema,
            "description": description, "example": EXAMPLES["parameters"][name]});
        if schema["type"] == "array" {
            parameter["style"] = json!("form");
            parameter["explode"] = json!(false);
            // A query has no way to write an empty list.
            parameter["schema"]["minItems"] = json!(1);
        }
        serde_json::from_value(parameter).ok()
    };
    let parameters: Option<_> = entries(&mut options::schema::<T>()["properties"]).map(parameter).collect();
    parameters.expect("every option is documented")
}

/// Drops the parameters that no model of an operation's modality takes, and adds what only its route has.
pub(super) fn fit(route: Route, operation: &mut Value) {
    let foreign = match operation["tags"][0].as_str() {
        Some("fingerprints") => "Photos only",
        Some("fingerphotos") => "Prints only",
        _ => return,
    };
    let Some(Value::Array(parameters)) = operation.get_mut("parameters") else { return };
    parameters
        .retain(|parameter| !parameter["description"].as_str().is_some_and(|text| text.starts_with(foreign)));
    if route == Route::Image {
        parameters.push(json!({"name": "If-None-Match", "in": "header", "schema": {"type": "string"},
            "description": "The `ETag` of a copy that you hold, to get a 304 if it is still good."}));
    }
    for parameter in parameters {
        if parameter["name"] == "count" || parameter["name"] == "impressions" {
            parameter["schema"]["maximum"] = json!(MAX_IMAGES);
        }
    }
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
