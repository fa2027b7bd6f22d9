//! Errors as RFC 9457 problem documents. This is the one place where errors meet HTTP statuses.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::formats::FormatError;
use crate::generate::{Busy, GenerateError, OptionError, UploadError};

pub(super) const MEDIA_TYPE: &str = "application/problem+json";
/// The `Retry-After` of a 429 or a 503. A full lane of small requests takes about this long to clear.
const RETRY_AFTER_SECONDS: &str = "1";

/// Why a request failed, as an RFC 9457 problem document.
#[derive(Debug, serde::Serialize, utoipa::ToSchema, thiserror::Error)]
#[error("{detail}")]
pub(super) struct Problem {
    /// Always `about:blank`: the status says what kind of problem it is.
    r#type: &'static str,
    /// The status's standard phrase.
    title: &'static str,
    /// The HTTP status.
    status: u16,
    /// What is wrong, for a person to read.
    detail: String,
    /// The option at fault, or `body`.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl ToString) -> Problem {
        let title = status.canonical_reason().unwrap_or_default();
        Problem {
            r#type: "about:blank",
            title,
            status: status.as_u16(),
            detail: detail.to_string(),
            field: None,
        }
    }

    /// A fault in the request's body as a whole.
    pub fn in_body(status: StatusCode, reason: impl ToString) -> Problem {
        Problem::in_field(status, OptionError::new("body", reason))
    }

    /// A fault of the server's own, which is logged too.
    pub fn internal(cause: impl std::fmt::Display) -> Problem {
        tracing::error!("{cause}");
        Problem::new(StatusCode::INTERNAL_SERVER_ERROR, cause)
    }

    fn in_field(status: StatusCode, error: OptionError) -> Problem {
        Problem { field: Some(error.field.clone()), ..Problem::new(status, error) }
    }
}

impl From<OptionError> for Problem {
    fn from(error: OptionError) -> Problem {
        Problem::in_field(
            if error.conflict { StatusCode::CONFLICT } else { StatusCode::UNPROCESSABLE_ENTITY },
            error,
        )
    }
}

impl From<UploadError> for Problem {
    fn from(error: UploadError) -> Problem {
        let status = match error {
            UploadError::Format(FormatError::Unrecognised | FormatError::Heic) => {
                StatusCode::UNSUPPORTED_MEDIA_TYPE
            }
            UploadError::Format(FormatError::TooLarge { .. }) => StatusCode::PAYLOAD_TOO_LARGE,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Problem::in_body(status, error)
    }
}

impl From<Busy> for Problem {
    fn from(busy: Busy) -> Problem {
        Problem::new(StatusCode::TOO_MANY_REQUESTS, busy)
    }
}

impl From<GenerateError> for Problem {
    fn from(error: GenerateError) -> Problem {
        match error {
            GenerateError::Busy(busy) => busy.into(),
            _ => Problem::internal(error),
        }
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Problem {
        Problem::internal(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).expect("it came from a status");
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some([(header::RETRY_AFTER, RETRY_AFTER_SECONDS)])
            }
            _ => None,
        };
        (status, advice, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(self)).into_response()
    }
}
