//! The responses that several routes share: images and problems.

use std::collections::BTreeMap;

use strum::VariantArray;
use utoipa::openapi::header::HeaderBuilder;
use utoipa::openapi::{Content, PathItem, Ref, RefOr, Response, ResponseBuilder};
use utoipa::{IntoResponses, PartialSchema, ToSchema};

use crate::formats::Format;
use crate::server::enhance::MAX_UPLOAD_BYTES;
use crate::server::extract::{BODY_TIMEOUT, MAX_JSON_BYTES};
use crate::server::image::FACTS_HEADER;
use crate::server::problem;
use crate::server::uploads::PATIENCE;

type Responses = BTreeMap<String, RefOr<Response>>;

/// The bytes of a file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub(in crate::server) struct Binary(#[expect(dead_code, reason = "only its schema is used")] Vec<u8>);

fn image(description: &str) -> ResponseBuilder {
    let start = ResponseBuilder::new().description(description);
    let offer = |response: ResponseBuilder, format: &Format| {
        response.content(format.media_type(), Content::new(Some(Binary::schema())))
    };
    Format::VARIANTS.iter().fold(start, offer)
}

/// A generated image.
pub(in crate::server) struct ImageResponse;

impl IntoResponses for ImageResponse {
    fn responses() -> Responses {
        let facts =
            HeaderBuilder::new().description(Some("The sample as in a batch, without `images`, as JSON."));
        [("200".into(), image("The image.").header(FACTS_HEADER, facts.build()).into())].into()
    }
}

/// A processed upload.
pub(in crate::server) struct EnhancedResponse;

impl IntoResponses for EnhancedResponse {
    fn responses() -> Responses {
        [("200".into(), image("The processed photo.").into())].into()
    }
}

/// Adds each way in which a route can fail.
pub(super) fn add_problems(path: &str, item: &mut PathItem) {
    let Some(operation) = item.get.as_mut().or(item.post.as_mut()) else { return };
    let (has_body, is_upload) = (operation.request_body.is_some(), path == "/v1/enhance");
    if !has_body && operation.parameters.is_none() {
        return;
    }
    let late = format!("The body did not arrive within {} s.", BODY_TIMEOUT.as_secs());
    let problems = [
        ("400", has_body, "The body is malformed."),
        ("408", has_body, &late),
        ("409", !is_upload, "The model does not have the version that `model_version` names."),
        ("413", has_body && !is_upload, &format!("The body is over {MAX_JSON_BYTES} bytes.")),
        ("413", is_upload, &format!("The body is over {MAX_UPLOAD_BYTES} bytes, or has too many pixels.")),
        ("415", is_upload, "The body is not an image in a known format."),
        ("422", !is_upload, "An option is unknown, out of range, or one that the model cannot honour."),
        (
            "422",
            is_upload,
            "An option is unknown or out of range, or the photo is damaged or shows no finger.",
        ),
        ("500", true, "The server failed."),
        ("503", is_upload, &format!("The upload waited {} s for its turn.", PATIENCE.as_secs())),
    ];
    for (status, _, description) in problems.into_iter().filter(|&(_, applies, _)| applies) {
        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let response = ResponseBuilder::new().description(description).content(problem::MEDIA_TYPE, content);
        operation.responses.responses.insert(status.into(), response.into());
    }
}
