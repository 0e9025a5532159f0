use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::folder::{Background, Folder, STUDY, wait_until};

struct Server {
    address: String,
    _process: Background,
}

impl Server {
    fn start(folder: &Folder) -> Self {
        let (mut process, mut url) = (folder.start("serve --port 0"), String::new());
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let address = url.trim().trim_start_matches("http://").trim_end_matches('/').to_owned();
        assert!(address.starts_with("127.0.0.1:"));
        Self { address, _process: process }
    }

    fn send(&self, request: &str, headers: &str, body: &[u8]) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), String::new());
        let length = body.len();
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\nContent-Length: {length}\r\n\r\n")
            .unwrap();
        stream.write_all(body).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn post(&self, action: &str, body: impl ToString) -> (u16, Value) {
        let (request, host) = (format!("POST /api/{action}"), format!("Host: {}", self.address));
        let (status, answer) = self.send(&request, &host, body.to_string().as_bytes());
        (status, serde_json::from_str(&answer).unwrap())
    }

    fn ok(&self, action: &str, body: impl ToString) -> Value {
        let (status, answer) = self.post(action, body);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    fn download(&self, name: &str) -> String {
        self.send(&format!("GET /download/{name}"), "Host: localhost", b"").1
    }
}

#[test]
fn other_hosts_and_origins_and_huge_uploads_are_refused() {
    let folder = Folder::with(STUDY);
    let server = Server::start(&folder);
    let ask = |headers| server.send("POST /api/ask", headers, br#"{"count": 1}"#).0;
    assert_eq!(ask("Host: localhost.example"), 403);
    assert_eq!(ask("Host: localhost:9\r\nOrigin: http://other.example"), 403);
    assert_eq!(ask("Host: localhost:9\r\nOrigin: http://localhost:8"), 403);
    assert_eq!(ask("Host: localhost:9\r\nOrigin: null"), 403);
    assert_eq!(server.send("GET /download/study.toml", "Host: other.example", b"").0, 403);
    assert_eq!(server.send("GET /study.toml", "Host: localhost", b"").0, 404);
    assert!(folder.trials().is_empty());
    assert_eq!(ask("Host: localhost:9\r\nOrigin: http://localhost:9"), 200);
    let (status, answer) = server.post("tell", "x".repeat((64 << 20) + 1));
    assert_eq!((status, &answer["error"]), (413, &json!("an upload may have at most 64 MB")));
}

#[test]
fn a_study_is_made_from_uploads_whole_or_not_at_all() {
    let folder = Folder::empty();
    let server = Server::start(&folder);
    let pool = server.ok("upload_pool", "heat,code\n20,0\n40,0\n40,1\n60,1\n");
    assert_eq!(pool["columns"][0]["range"], json!([20.0, 60.0]));
    let study = json!({"results": true, "study": {
        "pool": {"path": "elsewhere.csv", "categorical": ["code"]},
        "objectives": [{"name": "y", "goal": "maximize"}],
    }});
    server.ok("upload_results", "heat,code,y\n20,0,1\n40,0,oops\n");
    assert!(server.post("create", &study).1["error"].as_str().unwrap().contains("line 3"));
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
    server.ok("upload_results", "heat,code,y\n20,0,1\n40,0,2\n");
    server.ok("create", &study);
    assert_eq!(server.post("create", &study).0, 400);

    server.ok("pick", json!({"row": 3}));
    let map = server.ok("map", "{}");
    let states = map["points"].as_array().unwrap().iter().map(|point| &point["state"]);
    assert_eq!(Vec::from_iter(states), ["tried", "tried", "open", "pending"]);
    assert_eq!(server.download("results.csv"), format!("\u{feff}{}", folder.ok("export")));
    assert!(server.download("study.toml").contains(r#"path = "study.pool.csv""#));
    let saved: bayesopt::SavedStudy = serde_json::from_str(&server.download("model.json")).unwrap();
    assert_eq!(saved.resume().unwrap().best().unwrap().value("y"), Some(2.0));
}

#[test]
fn a_mistake_names_its_row_and_field_and_saves_nothing() {
    let folder = Folder::with(STUDY);
    let server = Server::start(&folder);
    server.ok("ask", json!({"count": 2}));
    let entries =
        json!([{"id": 0, "values": {"y": 1}}, {"id": 1, "params": {"b": 0.5}, "values": {"y": 2}}]);
    let (status, mistake) = server.post("results", entries);
    assert_eq!((status, &mistake["row"], &mistake["field"]), (400, &json!(1), &json!("b")));
    assert_eq!(folder.column("status"), ["pending"; 2]);
}

#[test]
fn settings_change_in_the_study_file_and_leave_the_rest_as_written() {
    let folder = Folder::with(STUDY);
    let server = Server::start(&folder);
    server.ok("settings", json!({"acquisition": {"kind": "ucb"}}));
    let changed = format!("{STUDY}acquisition = {{ kind = \"ucb\" }}\n");
    assert_eq!(folder.read("study.toml"), changed);
    assert_eq!(server.post("settings", json!({"strategy": {"kind": "safe"}})).0, 400);
    assert_eq!(server.post("settings", json!({"pool": {"path": "other.csv"}})).0, 400);
    assert_eq!(folder.read("study.toml"), changed);
    server.ok("settings", json!({"acquisition": null}));
    assert_eq!(folder.read("study.toml"), STUDY);
}

#[test]
fn a_run_is_followed_paused_and_continued() {
    let folder = Folder::with_script(
        "touch started; while [ -e sim ] && [ ! -e go ]; do sleep 0.05; done; echo 1",
    );
    let server = Server::start(&folder);
    let before = server.ok("pulse", "{}");
    assert_eq!(before["live"], false);
    let mut run = folder.start("run --trials 3 -- sh sim {input}");
    wait_until("the run starts", || folder.path("started").exists());
    let during = server.ok("pulse", "{}");
    assert!(during["live"] == true && during["revision"] != before["revision"]);
    server.ok("pause", json!({"paused": true}));
    folder.write("go", "");
    wait_until("the trial in flight ends", || folder.column("status") == ["complete"]);
    assert!(run.0.try_wait().unwrap().is_none());
    server.ok("pause", json!({"paused": false}));
    assert!(run.0.wait().unwrap().success());
    assert_eq!(folder.column("status"), ["complete"; 3]);
    assert_eq!(server.ok("pulse", "{}")["live"], false);
}
