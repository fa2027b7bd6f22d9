//! A running server on a free loopback port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use ureq::http::{HeaderMap, Response};

use super::{PATIENCE, ridgesmith, wait_until};

/// It is killed when dropped.
pub struct Server {
    pub process: Child,
    pub address: String,
    /// What it logged up to the moment that it listened.
    pub log: String,
    /// What it has logged since.
    later_log: Arc<Mutex<String>>,
    agent: ureq::Agent,
}

impl Server {
    pub fn start(flags: &str) -> Server {
        Server::spawn(&mut ridgesmith(&format!("serve {flags}")))
    }

    pub fn spawn(command: &mut Command) -> Server {
        let mut process = command.env("RIDGESMITH_PORT", "0").stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut log) = (BufReader::new(process.stderr.take().unwrap()), String::new());
        while !log.contains("listening on") && stderr.read_line(&mut log).unwrap() > 0 {}
        let later_log = Arc::<Mutex<String>>::default();
        let kept = later_log.clone();
        let keep = move |line: String| kept.lock().unwrap().push_str(&(line + "\n"));
        std::thread::spawn(|| stderr.lines().map_while(Result::ok).for_each(keep));
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE)).build().into();
        Server { address: Server::address_in(&log), process, log, later_log, agent }
    }

    /// The loopback address of the port that a log names.
    #[track_caller]
    pub fn address_in(log: &str) -> String {
        let (_, rest) = log.split_once("listening on http://").unwrap_or_else(|| panic!("{log}"));
        let address: std::net::SocketAddr = rest.split([' ', '"']).next().unwrap().parse().unwrap();
        format!("127.0.0.1:{}", address.port())
    }

    /// Waits until it has logged those words, and returns the whole log.
    #[track_caller]
    pub fn logged(&self, words: &str) -> String {
        let whole = || self.log.clone() + &self.later_log.lock().unwrap();
        wait_until(&format!("the log says {words:?}"), || whole().contains(words));
        whole()
    }

    /// The value of a series such as `requests_total{route="other",status="404"}`, or 0 if there is none.
    pub fn metric(&self, series: &str) -> f64 {
        let (text, start) = (self.get("/metrics").ok().text(), format!("ridgesmith_{series} "));
        text.lines().find_map(|line| line.strip_prefix(&start)).map_or(0.0, |value| value.parse().unwrap())
    }

    /// The most memory that it has had resident, in megabytes.
    #[cfg(target_os = "linux")]
    pub fn peak_mb(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let kibibytes = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        kibibytes.parse::<u64>().unwrap() * 1024 / 1_000_000
    }

    pub fn get(&self, path: &str) -> Reply {
        self.agent.get(format!("http://{}{path}", self.address)).call().into()
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.agent.post(format!("http://{}{path}", self.address)).send(body.as_ref()).into()
    }

    /// A request such as `GET /v1/models`, with those headers and an empty body.
    pub fn ask(&self, method_and_path: &str, headers: &[(&str, &str)]) -> Reply {
        let (method, path) = method_and_path.split_once(' ').unwrap();
        let start =
            ureq::http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(start, |request, &(name, value)| request.header(name, value));
        self.agent.run(request.body(()).unwrap()).into()
    }

    /// A batch that must succeed.
    #[track_caller]
    pub fn batch(&self, kind: &str, options: Value) -> Value {
        self.post(&format!("/v1/{kind}"), options.to_string()).ok().json()
    }

    /// Sends a request's head, and returns the response's status line and the open connection.
    pub fn open(&self, method_and_path: &str, headers: &str) -> (String, BufReader<TcpStream>) {
        let mut connection = TcpStream::connect(&self.address).unwrap();
        connection.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(connection, "{method_and_path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n").unwrap();
        let (mut status, mut connection) = (String::new(), BufReader::new(connection));
        connection.read_line(&mut status).unwrap();
        (status, connection)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[derive(Default)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Whether the body ended as HTTP says that it should.
    pub complete: bool,
}

impl From<Result<Response<ureq::Body>, ureq::Error>> for Reply {
    /// A connection that breaks before the head arrives gives status 0, with the cause as its body.
    fn from(outcome: Result<Response<ureq::Body>, ureq::Error>) -> Reply {
        let response = match outcome {
            Ok(response) => response,
            Err(cause) => return Reply { body: cause.to_string().into(), ..Reply::default() },
        };
        let ((head, stream), mut body) = (response.into_parts(), Vec::new());
        let complete = stream.into_reader().read_to_end(&mut body).is_ok();
        Reply { status: head.status.as_u16(), headers: head.headers, body, complete }
    }
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Reply {
        assert!(
            self.status == 200 && self.complete,
            "{}: {:.300}",
            self.status,
            String::from_utf8_lossy(&self.body)
        );
        self
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn image(&self) -> image::DynamicImage {
        image::load_from_memory(&self.body).unwrap()
    }

    /// Asserts that it is a problem document with that status, which names that field.
    #[track_caller]
    pub fn is_problem(&self, status: u16, field: Option<&str>) {
        assert_eq!(self.header("content-type"), "application/problem+json", "{}", self.status);
        let problem = self.json();
        assert_eq!((self.status, problem["field"].as_str()), (status, field), "{problem}");
        assert!(problem["status"] == status && problem["title"].is_string() && problem["detail"].is_string());
    }

    /// One of the image files in a JSON sample.
    pub fn file_of(sample: &Value, variant: &str) -> Vec<u8> {
        BASE64_STANDARD.decode(sample["images"][variant].as_str().unwrap()).unwrap()
    }
}
