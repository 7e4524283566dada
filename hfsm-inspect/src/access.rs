//! Keeps other web pages in the user's browser from reading the inspector or sending it commands.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

pub async fn refuse_other_origins(request: Request, next: Next) -> Response {
    if let Err(message) = check_headers(request.headers()) {
        return (StatusCode::FORBIDDEN, message).into_response();
    }
    let headers = [
        (X_FRAME_OPTIONS, "DENY"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

fn check_headers(headers: &HeaderMap) -> Result<(), &'static str> {
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    // A page can point its own DNS name at this address, and would then count as the same origin.
    let Some(host) = host.filter(|host| is_address_or_localhost(host.host())) else {
        return Err("The Host header must be an IP address or `localhost`.");
    };
    let is_other_origin =
        headers.get(ORIGIN).is_some_and(|origin| *origin != format!("http://{host}"));
    let is_other_site =
        headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none");
    if is_other_origin || is_other_site {
        return Err(
            "The inspector refuses requests from other pages. Paste its URL into the address bar.",
        );
    }
    Ok(())
}

fn is_address_or_localhost(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
