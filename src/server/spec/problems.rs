//! Each way in which a route can fail.

use serde_json::{Value, json};

use super::Route::{self, Batch, Image, Ready, Report, Upload, Zip};
use crate::formats::MAX_PIXELS;
use crate::server::enhance::MAX_UPLOAD_BYTES;
use crate::server::extract::{BODY_TIMEOUT, MAX_JSON_BYTES};
use crate::server::problem::MEDIA_TYPE;

const GUARDED: &[Route] = &[Batch, Image, Zip, Upload, Report];

/// Adds the failures of that kind of route to its responses.
pub(super) fn add(route: Route, responses: &mut Value) {
    let late = format!("The body did not arrive in time: {} s by default.", BODY_TIMEOUT.as_secs());
    let bad_option = "An option is unknown, out of range, at odds with another, or not for this model";
    let problems: &[(u16, &[Route], &str)] = &[
        (400, &[Batch], "The body is not a JSON object, or repeats a name."),
        (400, &[Upload], "The body broke off."),
        (401, GUARDED, "The server has an API key, and the request does not."),
        (403, GUARDED, "The server has no API key, and a page of another site may have sent the request."),
        (408, &[Batch, Upload], &late),
        (409, &[Batch, Image, Zip], "The model does not have the version that `model_version` names."),
        (413, &[Batch], &format!("The body is over {MAX_JSON_BYTES} bytes.")),
        (413, &[Upload], &format!("The body is over {MAX_UPLOAD_BYTES} bytes, or {MAX_PIXELS} pixels.")),
        (415, &[Upload], "The body is not an image in a known format."),
        (422, &[Image], &format!("{bad_option}.")),
        (422, &[Batch, Zip], &format!("{bad_option}, or the options ask for too many images.")),
        (422, &[Upload], "An option is unknown or out of range, or the photo is damaged or shows no finger."),
        (429, &[Batch, Image, Zip, Upload], "The server has as much work as it takes."),
        (500, GUARDED, "The model or the server failed."),
        (503, &[Batch, Image, Zip, Upload, Ready], "The server is stopping."),
    ];
    for (status, _, description) in problems.iter().filter(|(_, routes, _)| routes.contains(&route)) {
        let content = json!({MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}});
        responses[status.to_string()] = json!({"description": description, "content": content});
    }
    if route == Image {
        responses["304"] = json!({"description": "The copy that `If-None-Match` names is still good."});
    }
}
