//! The two pages are served whole, to anyone, and kept to this server. `.ci/checks/playground` works them
//! in a browser.

mod common;

use common::Server;

/// What follows each occurrence of `before`, up to the next double quote.
fn quoted_after<'a>(text: &'a str, before: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(before).skip(1).map(|rest| rest.split('"').next().unwrap())
}

#[test]
fn every_file_of_the_playground_is_served_without_the_key() {
    let server = Server::start("--api-key a-test-key");
    server.get("/v1/models").is_problem(401, None);
    let page = server.get("/").ok();
    assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/server/playground");
    for (name, contents) in common::read_folder(&folder) {
        if !["mod.rs", "index.html"].contains(&name.as_str()) {
            assert!(server.get(&format!("/playground/{name}")).ok().body == contents, "{name}");
        }
    }
}

#[test]
fn the_docs_need_no_key_and_no_other_host() {
    let server = Server::start("--api-key a-test-key");
    let page = server.get("/docs").ok();
    assert!(page.header("content-security-policy").starts_with("default-src 'self'"));
    let html = page.text();
    let files: Vec<_> = quoted_after(&html, "src=\"").chain(quoted_after(&html, "href=\"")).collect();
    assert!(files.iter().any(|file| file.ends_with("swagger-ui-bundle.js")), "{html}");
    for file in files {
        server.get(&format!("/docs/{}", file.trim_start_matches("./"))).ok();
    }
}
