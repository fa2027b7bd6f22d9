//! Binary responses, and the headers of every response.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use strum::VariantArray;
use utoipa::openapi::{Content, RefOr, Response, ResponseBuilder};
use utoipa::{IntoResponses, PartialSchema, ToSchema};

use super::{Route, entries};
use crate::formats::Format;
use crate::server::image::FACTS_HEADER;

type Responses = BTreeMap<String, RefOr<Response>>;

/// The bytes of a file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub(in crate::server) struct Binary(#[expect(dead_code, reason = "only its schema is used")] Vec<u8>);

fn image(description: &str) -> Responses {
    let start = ResponseBuilder::new().description(description);
    let offer = |response: ResponseBuilder, format: &Format| {
        response.content(format.media_type(), Content::new(Some(Binary::schema())))
    };
    [("200".into(), Format::VARIANTS.iter().fold(start, offer).into())].into()
}

/// A generated image.
pub(in crate::server) struct ImageResponse;

impl IntoResponses for ImageResponse {
    fn responses() -> Responses {
        image("The image, in the `format` that was asked for.")
    }
}

/// A processed upload.
pub(in crate::server) struct EnhancedResponse;

impl IntoResponses for EnhancedResponse {
    fn responses() -> Responses {
        image("The processed photo, in the `format` that was asked for.")
    }
}

/// The headers that responses refer to, by name.
pub(super) fn headers() -> Value {
    let header =
        |kind, description| json!({"description": description, "required": true, "schema": {"type": kind}});
    json!({
        "Content-Disposition": header("string", "A name for the file."),
        "ETag": header("string", "Names these bytes, for `If-None-Match`."),
        "Retry-After": header("integer", "The seconds to wait before asking again."),
        "WWW-Authenticate": header("string", "`Bearer`."),
        "X-Request-Id": header("string", "Finds the request in the server's log."),
        FACTS_HEADER: header("string", "The sample as in a batch, without its files, as JSON."),
    })
}

/// States the headers of each of a route's responses.
pub(super) fn add_headers(route: Route, responses: &mut Value) {
    for (status, response) in entries(responses) {
        let own: &[&str] = match (status.as_str(), route) {
            ("200", Route::Image) => &["Content-Disposition", "ETag", FACTS_HEADER],
            ("200", Route::Zip) => &["Content-Disposition"],
            ("304", _) => &["ETag"],
            ("401", _) => &["WWW-Authenticate"],
            ("429" | "503", _) => &["Retry-After"],
            _ => &[],
        };
        for name in own.iter().chain(&["X-Request-Id"]) {
            response["headers"][name] = json!({"$ref": format!("#/components/headers/{name}")});
        }
    }
}
