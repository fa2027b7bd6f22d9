//! Reading options and bodies from a request, with errors that name the field.
//!
//! serde does not say which field it failed on, so each is first parsed alone.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor};
use tokio_stream::StreamExt;

use super::{Problem, Service};
use crate::formats::unmarked;
use crate::generate::{OptionError, Options};

/// Many times what every option together takes.
pub(super) const MAX_JSON_BYTES: usize = 64 << 10;
/// How long a body may take to arrive, by default: the largest upload at about 4 Mbit/s.
pub const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// A query's values by name. Those of a repeated name are joined with commas, as a list is written.
pub(super) struct Query(BTreeMap<String, String>);

impl Query {
    fn from_text(text: &str) -> Query {
        let pairs: Vec<(String, String)> =
            serde_urlencoded::from_str(text).expect("any text is a list of pairs");
        let mut values = BTreeMap::<String, String>::new();
        for (name, value) in pairs {
            values.entry(name).and_modify(|known| known.extend([",", &value])).or_insert(value);
        }
        Query(values)
    }

    /// Moves the values with those names into a query of their own.
    pub fn split_off(&mut self, names: &[&str]) -> Query {
        Query(names.iter().filter_map(|&name| self.0.remove_entry(name)).collect())
    }

    /// Refuses any value, for that reason.
    pub fn refuse(&self, reason: &str) -> Result<(), OptionError> {
        self.0.keys().next().map_or(Ok(()), |name| Err(OptionError::new(name, reason)))
    }

    /// The values as a struct's fields.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, OptionError> {
        for pair in &self.0 {
            let alone = serde_urlencoded::to_string([pair]).expect("text can be encoded");
            serde_urlencoded::from_str::<T>(&alone).map_err(|reason| OptionError::new(pair.0, reason))?;
        }
        let whole = serde_urlencoded::to_string(&self.0).expect("text can be encoded");
        serde_urlencoded::from_str(&whole).map_err(|reason| OptionError::new("query", reason))
    }
}

impl<S: Sync> FromRequestParts<S> for Query {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Query, Problem> {
        Ok(Query::from_text(parts.uri.query().unwrap_or_default()))
    }
}

/// Options from a JSON body, whatever its `Content-Type` says. An empty body means no options.
pub(super) struct JsonOptions(pub Options);

impl FromRequest<Service> for JsonOptions {
    type Rejection = Problem;

    async fn from_request(request: Request, service: &Service) -> Result<JsonOptions, Problem> {
        let query = Query::from_text(request.uri().query().unwrap_or_default());
        let body = read_body(request.into_body(), MAX_JSON_BYTES, service.timeout).await?;
        query.refuse("this route takes its options in the JSON body, not in the query")?;
        let json = unmarked(&body).trim_ascii();
        if json.is_empty() {
            return Ok(JsonOptions(Options::default()));
        }
        let malformed = |reason| {
            Problem::in_body(StatusCode::BAD_REQUEST, format!("not a JSON object in UTF-8: {reason}"))
        };
        let object = serde_json::from_slice(json).map_err(malformed)?;
        // From the text again, because a map hides a repeated name.
        let repeated = serde_json::Deserializer::from_slice(json).deserialize_map(RepeatedName);
        if let Some(name) = repeated.map_err(malformed)? {
            return Err(Problem::in_body(StatusCode::BAD_REQUEST, format!("duplicate field `{name}`")));
        }
        Ok(JsonOptions(Options::from_object(object)?))
    }
}

/// Finds a name that a JSON object has twice.
struct RepeatedName;

impl<'de> Visitor<'de> for RepeatedName {
    type Value = Option<String>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Option<String>, A::Error> {
        let (mut names, mut repeated) = (BTreeSet::new(), None);
        while let Some((name, IgnoredAny)) = members.next_entry()? {
            repeated = repeated.or(names.replace(name));
        }
        Ok(repeated)
    }
}

/// The whole body, unless it is too large or too slow. A stated length is refused before any is read.
pub(super) async fn read_body(body: Body, limit: usize, timeout: Duration) -> Result<Vec<u8>, Problem> {
    let too_large =
        || Problem::in_body(StatusCode::PAYLOAD_TOO_LARGE, format!("must be at most {limit} bytes"));
    let stated = usize::try_from(body.size_hint().lower()).ok().filter(|&stated| stated <= limit);
    let mut bytes = Vec::with_capacity(stated.ok_or_else(too_large)?);
    let mut chunks = body.into_data_stream();
    let read = async {
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|cause| Problem::in_body(StatusCode::BAD_REQUEST, cause))?;
            if bytes.len() + chunk.len() > limit {
                return Err(too_large());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    };
    let late = format!("did not arrive within {} s", timeout.as_secs());
    tokio::time::timeout(timeout, read)
        .await
        .map_err(|_| Problem::in_body(StatusCode::REQUEST_TIMEOUT, late))?
}
