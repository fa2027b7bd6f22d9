//! Swagger UI at `/docs`, from files in the binary, so that it works without the internet.

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use utoipa_swagger_ui::{Config, SwaggerUi};

/// Keeps the page to this server. Swagger UI styles elements inline, and shows images from blobs.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; \
    base-uri 'none'; frame-ancestors 'none'";

/// The page and its files.
pub(super) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    // By default the page sends the spec's address to an online validator.
    let config = Config::from("../openapi.json")
        .validator_url("none")
        .use_base_layout()
        .display_operation_id(true)
        .try_it_out_enabled(true);
    Router::from(SwaggerUi::new("/docs").config(config)).layer(map_response(async |mut page: Response| {
        page.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
        page
    }))
}
