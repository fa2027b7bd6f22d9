//! The playground at `/`: a page that drives the public API as any other client does.
//!
//! Its files are served as they are written, with no build step. They hold no data, so they need no API
//! key. `main.js` is the place to start reading.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// The page may load and call this server alone, and the browser refuses to parse any string as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

/// Each file's path, media type and contents.
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("index.html")),
    ("/playground/icon.svg", "image/svg+xml", include_str!("icon.svg")),
    ("/playground/page.css", STYLE, include_str!("page.css")),
    ("/playground/form.css", STYLE, include_str!("form.css")),
    ("/playground/gallery.css", STYLE, include_str!("gallery.css")),
    ("/playground/main.js", SCRIPT, include_str!("main.js")),
    ("/playground/api.js", SCRIPT, include_str!("api.js")),
    ("/playground/curl.js", SCRIPT, include_str!("curl.js")),
    ("/playground/dom.js", SCRIPT, include_str!("dom.js")),
    ("/playground/download.js", SCRIPT, include_str!("download.js")),
    ("/playground/form.js", SCRIPT, include_str!("form.js")),
    ("/playground/gallery.js", SCRIPT, include_str!("gallery.js")),
    ("/playground/overlay.js", SCRIPT, include_str!("overlay.js")),
    ("/playground/sample.js", SCRIPT, include_str!("sample.js")),
];

/// The page and its files.
pub(super) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, media_type, contents)| {
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            // Or a browser could mix the files of two releases.
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router.route(path, get(async move || (headers, contents)))
    })
}
