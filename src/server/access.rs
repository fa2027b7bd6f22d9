//! Who may use the server.
//!
//! With an API key, whoever holds it. Without one, whoever can reach the port, which on loopback includes
//! every web page that the user opens. Two checks keep those pages out and leave programs and proxies alone.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowHeaders, AllowOrigin, Any, CorsLayer};

use super::Problem;

/// Who may use the routes that do work or tell of it.
#[derive(Clone)]
pub struct Access {
    /// What a request must show.
    pub guard: Guard,
    /// The web pages of other sites that may call the server.
    pub origins: Vec<Origin>,
}

/// What a request must show.
#[derive(Clone)]
pub enum Guard {
    /// That key.
    Key(ApiKey),
    /// Nothing, because the server listens on loopback. A browser has to call it by a local name.
    Loopback,
    /// Nothing, because the operator has said so.
    Waived,
}

/// A key's hash. The key itself is not kept, so it cannot be logged, and its length cannot be timed.
#[derive(Clone)]
pub struct ApiKey([u8; 32]);

impl ApiKey {
    /// The key, unless no header could carry it. The line break that ends a secret's file is dropped.
    pub fn new(text: &str) -> Option<ApiKey> {
        let key = text.trim();
        (!key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()))
            .then(|| ApiKey(Sha256::digest(key).into()))
    }

    fn is_in(&self, headers: &HeaderMap) -> bool {
        let given = text(headers, "authorization").and_then(|value| value.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        given.and_then(|(_, key)| ApiKey::new(key)).is_some_and(|given| given.0.ct_eq(&self.0).into())
    }
}

/// A web page's origin, spelt as browsers send it.
#[derive(Debug, Clone)]
pub struct Origin(HeaderValue);

impl std::str::FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Origin, Self::Err> {
        let parse = || {
            let uri: Uri = text.trim().to_lowercase().parse().ok()?;
            let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str());
            let usual_port = if scheme == "https" { ":443" } else { ":80" };
            let origin = format!("{scheme}://{}", authority.trim_end_matches(usual_port));
            (uri.path_and_query()? == "/" && !origin.contains('*')).then_some(origin)?.parse().ok()
        };
        parse().map(Origin).ok_or("expected a scheme and a host, such as https://app.example.org")
    }
}

impl Access {
    /// The layer that tells browsers of the origins, if there are any.
    pub(super) fn cors(&self) -> Option<CorsLayer> {
        let origins = AllowOrigin::list(self.origins.iter().map(|origin| origin.0.clone()));
        let cors = CorsLayer::new().allow_origin(origins).allow_methods([Method::GET, Method::POST]);
        (!self.origins.is_empty())
            .then(|| cors.allow_headers(AllowHeaders::mirror_request()).expose_headers(Any))
    }

    fn check(&self, request: &Request) -> Result<(), Problem> {
        let headers = request.headers();
        let (status, detail) = match &self.guard {
            Guard::Key(key) if key.is_in(headers) => return Ok(()),
            Guard::Key(_) => {
                (StatusCode::UNAUTHORIZED, "send the server's API key, as `Authorization: Bearer KEY`")
            }
            Guard::Loopback if may_be_rebound(headers) => (
                StatusCode::FORBIDDEN,
                "a browser must call this server `localhost`, unless it has --api-key or --allow-anonymous",
            ),
            _ if !request.method().is_safe() && self.is_from_another_site(headers) => {
                (StatusCode::FORBIDDEN, "a page of another site may post here only if --cors-origin names it")
            }
            _ => return Ok(()),
        };
        Err(Problem::new(status, detail))
    }

    fn is_from_another_site(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = text(headers, "origin") else { return false };
        // A proxy may have rewritten `Host`, and browsers send `Sec-Fetch-Site` only to HTTPS and loopback.
        let is_own = text(headers, "sec-fetch-site") == Some("same-origin")
            || origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(headers, "host"));
        !is_own && !self.origins.iter().any(|allowed| allowed.0 == origin)
    }
}

/// Whether a browser took this server for some other host over plain HTTP, as it does after DNS rebinding.
///
/// A page can neither drop `Accept-Language` nor add `Sec-Fetch-Mode`, which goes only to HTTPS and loopback.
fn may_be_rebound(headers: &HeaderMap) -> bool {
    let is_local = |authority: Authority| {
        let name = authority.host().trim_matches(['[', ']']).to_lowercase();
        name.parse::<IpAddr>().is_ok() || name.rsplit('.').next() == Some("localhost")
    };
    headers.contains_key(header::ACCEPT_LANGUAGE)
        && !headers.contains_key("sec-fetch-mode")
        && !text(headers, "host").and_then(|host| host.parse().ok()).is_some_and(is_local)
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Middleware that turns away whoever may not use the routes behind it.
pub(super) async fn guard(access: State<Access>, request: Request, next: Next) -> Result<Response, Problem> {
    access.check(&request)?;
    Ok(next.run(request).await)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_spelt_as_a_browser_would() {
        let spelt = |text: &str| text.parse().map(|origin: Origin| origin.0.to_str().unwrap().to_owned());
        for text in ["https://app.test", " HTTPS://App.Test/", "https://app.test:443"] {
            assert_eq!(spelt(text).as_deref(), Ok("https://app.test"));
        }
        assert_eq!(spelt("http://localhost:8080").as_deref(), Ok("http://localhost:8080"));
        for text in ["", "*", "null", "app.test", "https://*.test", "https://app.test/page"] {
            assert!(spelt(text).is_err(), "{text}");
        }
    }
}
