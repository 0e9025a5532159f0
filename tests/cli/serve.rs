use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::folder::{Background, Folder, STUDY, wait_until};

struct Server {
    address: String,
    /// The path that holds the token.
    root: String,
    process: Background,
}

impl Server {
    fn start(folder: &Folder, options: &str) -> Self {
        let mut process = folder.start(format!("serve --port 0 {options}").trim());
        let mut url = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let (address, root) = url.trim().trim_start_matches("http://").split_once('/').unwrap();
        assert!(address.starts_with("127.0.0.1:"));
        Self { address: address.into(), root: format!("/{root}"), process }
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

    fn post(&self, path: &str, body: impl ToString) -> (u16, Value) {
        let request = format!("POST {}{path}", self.root);
        let (status, answer) = self.send(&request, "Host: localhost", body.to_string().as_bytes());
        (status, serde_json::from_str(&answer).unwrap())
    }

    fn ok(&self, action: &str, body: Value) -> Value {
        let (status, answer) = self.post(&format!("api/{action}"), body);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    /// The row, the field and the message of the mistake that a request is refused with.
    fn refuses(&self, action: &str, body: Value) -> String {
        let (status, answer) = self.post(&format!("api/{action}"), body);
        assert_eq!(status, 400, "{answer}");
        ["row", "field", "message"].map(|part| answer[part].as_str().unwrap_or("-")).join(" | ")
    }

    fn upload(&self, text: &str) -> Value {
        json!({"file": self.post("upload/sheet.csv", text).1})
    }

    fn download(&self, name: &str) -> String {
        self.send(&format!("GET {}download/{name}", self.root), "Host: localhost", b"").1
    }

    fn version(&self, id: usize) -> Value {
        let rows = self.ok("rows", json!({"of": "batch", "also": [id]}));
        rows["rows"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap()["version"]
            .clone()
    }
}

#[test]
fn other_hosts_and_origins_and_huge_uploads_are_refused() {
    let folder = Folder::with(STUDY);
    let server = Server::start(&folder, "--no-token");
    let ask = |headers| server.send("POST /api/ask", headers, br#"{"count": "1"}"#).0;
    assert_eq!(ask("Host: localhost.example"), 403);
    assert_eq!(ask("Host: localhost:9\r\nOrigin: http://other.example"), 403);
    assert_eq!(ask("Host: localhost:9\r\nOrigin: http://localhost:8"), 403);
    assert_eq!(ask("Host: localhost:9\r\nOrigin: null"), 403);
    assert_eq!(server.send("GET /download/study.toml", "Host: other.example", b"").0, 403);
    assert_eq!(server.send("GET /study.toml", "Host: localhost", b"").0, 404);
    assert!(folder.trials().is_empty());
    assert_eq!(ask("Host: localhost:9\r\nOrigin: http://localhost:9"), 200);
    let (status, answer) = server.post("upload/huge.csv", "x".repeat((64 << 20) + 1));
    assert_eq!((status, &answer["message"]), (413, &json!("A file may have at most 64 MB.")));
}

#[test]
fn nothing_is_served_without_the_token() {
    let folder = Folder::with(STUDY);
    let [server, other] = [(); 2].map(|()| Server::start(&folder, ""));
    let get = |path: &str| server.send(&format!("GET {path}"), "Host: localhost", b"").0;
    let cut_short = format!("{}/", &server.root[..32]);
    for root in ["/", &other.root, &cut_short] {
        for (method, path) in [
            ("GET", ""),
            ("GET", "web/page/main.js"),
            ("GET", "download/study.toml"),
            ("POST", "upload/sheet.csv"),
            ("POST", "api/ask"),
        ] {
            let request = format!("{method} {root}{path}");
            let (status, _) = server.send(&request, "Host: localhost", br#"{"count": "1"}"#);
            assert_eq!(status, 403, "{request}");
        }
    }
    assert!(folder.trials().is_empty());
    assert_eq!((get(&server.root), get(server.root.trim_end_matches('/'))), (200, 307));
}

#[test]
fn a_study_is_made_from_uploads_whole_or_not_at_all() {
    let folder = Folder::empty();
    let server = Server::start(&folder, "");
    let pool = server.upload("Screen\nheat;base\n20,5;KOH\n40;koh\n40;NaOH\n60;NaOH\n");
    let form = |results| json!({"pool": pool, "results": server.upload(results)});
    let fault = server.refuses("set_up", form("heat,base,y\n20.5,KOH,1\n,KOH,2\n"));
    assert!(fault.starts_with("results | - | sheet.csv: line 3"), "{fault}");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
    server.ok("set_up", form("heat,base,y\n20.5,KOH,1\n40,KOH,2\n"));
    assert_eq!(folder.read("study.pool.csv"), "heat,base\n20.5,KOH\n40,KOH\n40,NaOH\n60,NaOH\n");

    server.ok("pick", json!({"row": 3}));
    let map = server.ok("map", json!({}));
    let states = map["points"].as_array().unwrap().iter().map(|point| &point["state"]);
    assert_eq!(Vec::from_iter(states), ["tried", "tried", "open", "pending"]);
    assert_eq!(server.download("results.csv"), format!("\u{feff}{}", folder.ok("export")));
    let saved: bayesopt::SavedStudy = serde_json::from_str(&server.download("model.json")).unwrap();
    assert_eq!(saved.resume().unwrap().best().unwrap().value("y"), Some(2.0));
}

#[test]
fn a_pool_is_replaced_and_its_columns_change_their_roles() {
    let folder = Folder::empty();
    let server = Server::start(&folder, "");
    let pool = server.upload("name,heat,code\np,20,1\nq,40,2\nr,60,3\n");
    let results = server.upload("heat,code,y\n20,1,5\n40,2,6\n");
    server.ok(
        "set_up",
        json!({"pool": pool, "results": results, "quantity:=name": {"role": "label"}}),
    );
    let change = |fields: Value| server.ok("set_up", json!({"quantity:=code": fields}));
    change(json!({"type": "categorical"}));
    change(json!({"role": "note"}));
    assert!(!folder.ok("ask").contains("code"));
    change(json!({"role": "input"}));
    assert_eq!(folder.column("code"), ["1", "2", "3"]);
    let other = server.upload("Code,name,heat,price\n4,s,80,9\n2,q,40,8\n");
    server.ok("set_up", json!({"pool": other}));
    assert!(folder.ok("ask").contains(",s,"));
    assert_eq!(folder.column("y"), ["5", "6", "", ""]);
    assert!(!folder.read("study.toml").contains("may_change"));
}

#[test]
fn a_level_that_is_nearly_the_pools_is_asked_about() {
    let folder = Folder::empty();
    let server = Server::start(&folder, "");
    let pool = server.upload("solvent,heat\nethanol,20\nethanol,40\ntoluene,20\n");
    let mut results = server.upload("solvent,heat,y\nethanl,20,1\n");
    let fault = server.refuses("set_up", json!({"pool": pool, "results": results}));
    assert!(fault.ends_with("Is that “ethanol”?"), "{fault}");
    results["read:solvent\tethanl"] = "ethanol".into();
    server.ok("set_up", json!({"pool": pool, "results": results}));
    let mut later = server.upload("solvent,heat,y\nmethanol,40,2\n");
    assert!(server.refuses("tell", later.clone()).ends_with("Is that “ethanol”?"));
    later["read:solvent\tmethanol"] = "methanol".into();
    server.ok("tell", later);
    assert_eq!(folder.column("solvent"), ["ethanol", "methanol"]);
}

#[test]
fn a_fault_in_an_upload_names_the_users_file_and_line() {
    let folder = Folder::empty();
    let server = Server::start(&folder, "");
    let pool = server.upload("Screen 4\n\nheat,time\n20,1\n40,\n");
    let fault = server.refuses("set_up", json!({"pool": pool, "quantity:outcome": {"name": "y"}}));
    assert_eq!(fault, "pool | - | sheet.csv: line 5, column “time”: the cell is empty.");

    let mut solvent = server.upload("solvent,polarity\nwater,80\nTHF,high\n");
    for (field, text) in [("name", "solvent"), ("type", "categorical"), ("levels", "water, THF")] {
        solvent[field] = text.into();
    }
    let mut form = json!({
        "quantity:input": solvent,
        "quantity:+1": {"name": "time", "low": "1", "high": "8"},
        "quantity:outcome": {"name": "y"},
        "study": {"fidelity": "time", "fidelity_target": "8", "cost_budget": "100"},
    });
    let fault = server.refuses("set_up", form.clone());
    assert!(fault.starts_with("quantity:input | file | sheet.csv: line 3"), "{fault}");
    form["quantity:input"]["file"] =
        server.upload("solvent,polarity\nwater,80\nTHF,7.6\n")["file"].take();
    server.ok("set_up", form);
    assert_eq!(server.ok("overview", json!({}))["budget"], json!([0.0, 100.0]));
    let text = folder.read("study.toml");
    assert!(
        text.contains("descriptors = \"study.descriptors.csv\"") && text.contains("target = 8.0")
    );
}

const WRITTEN: &str = r#"# Ana's screen
seed = 3
rules = ["heat <= 80"] # the seal

[[parameters]] # first
name = "heat"
type = "real"
low = 20 # room temperature
high = 90

[[parameters]]
name = "stirred"
type = "categorical"
values = [true, false]

[[objectives]]
name = "y"
goal = "maximise"
range = [0, inf]

[batch]
kind = "top" # as agreed
"#;

#[test]
fn a_change_leaves_the_rest_of_the_study_file_as_written() {
    let folder = Folder::with(WRITTEN);
    let server = Server::start(&folder, "");
    server.ok(
        "set_up",
        json!({
            "quantity:=heat": {"low": "22,5"},
            "quantity:=stirred": {"per_batch": "yes"},
            "quantity:=y": {"noise": "2"},
            "study": {"min_distance": "0,1"},
        }),
    );
    let changed = WRITTEN
        .replace("low = 20", "low = 22.5")
        .replace("false]\n", "false]\nper_batch = true\n")
        .replace("inf]\n", "inf]\nnoise = 2.0\n")
        + "min_distance = 0.1\n";
    assert_eq!(folder.read("study.toml"), changed);
    server.refuses("set_up", json!({"study": {"strategy": "safe"}}));
    assert_eq!(folder.read("study.toml"), changed);

    let input = json!({"name": "time", "low": "1", "high": "2"});
    server.ok(
        "set_up",
        json!({"quantity:+1": input, "sum:+2": {"terms": "heat, 2 * time", "max": "70"}}),
    );
    let text = folder.read("study.toml");
    assert!(changed.lines().all(|line| text.contains(line)), "{text}");
    assert!(folder.ok("ask").starts_with("id,heat,stirred,time,y\n"));
}

#[test]
fn results_follow_their_quantities_through_new_names_and_roles() {
    let folder = Folder::with(WRITTEN);
    folder.tell("heat,stirred,y\n30,true,5\n40,false,6\n");
    let server = Server::start(&folder, "");
    let exported = |edits: Value| {
        server.ok("set_up", edits);
        folder.ok("export").lines().take(2).collect::<Vec<_>>().join("\n")
    };
    let names = json!({"quantity:=heat": {"name": "T"}, "quantity:=y": {"name": "z"}, "study": {"rules": ""}});
    assert_eq!(exported(names), "id,T,stirred,z,status,reason\n0,30,true,5,complete,");
    let swap = json!({"quantity:=T": {"role": "outcome"}, "quantity:=z": {"role": "note"}});
    assert_eq!(exported(swap), "id,stirred,T,status,reason,z\n0,true,30,complete,,5");
    let back = json!({"quantity:=z": {"role": "outcome"}, "quantity:=T": {"role": "input", "low": "0", "high": "50"}});
    assert_eq!(exported(back), "id,stirred,T,z,status,reason\n0,true,30,5,complete,");
}

#[test]
fn a_renamed_outcome_takes_its_deviations_and_curves_along_and_frees_its_name() {
    let folder = Folder::with(&format!("early_stopping = {{ steps = 4 }}\n{WRITTEN}"));
    folder.tell("heat,stirred,y,y_sd,who\n30,true,5,0.5,A\n");
    let server = Server::start(&folder, "");
    server.ok("ask", json!({"count": "1"}));
    server.ok("save", json!({"1": {"version": server.version(1), "cell:y": "3", "step": "2"}}));
    for edits in [
        json!({"quantity:=y": {"name": "heat"}, "quantity:=heat": {"name": "y"}}),
        json!({"quantity:=y": {"name": "who"}}),
    ] {
        assert!(server.refuses("set_up", edits).ends_with("has this name in the saved study."));
    }
    server.ok("set_up", json!({"quantity:=y": {"name": "z"}, "quantity:=stirred": {"name": "s"}}));
    assert_eq!(folder.column("z_sd"), ["0.5", ""]);
    assert_eq!(server.ok("overview", json!({}))["curves"][0]["points"], json!([[2, 3.0]]));

    let outcome = json!({"role": "outcome", "name": "y", "goal": "limit", "max": "9"});
    let input = json!({"name": "stirred", "low": "0", "high": "900", "earlier": "300"});
    server.ok("set_up", json!({"quantity:+1": outcome, "quantity:+2": input}));
    assert_eq!(folder.column("y"), ["", ""]);
    assert_eq!(folder.column("stirred"), ["300", "300"]);
}

#[test]
fn a_condition_that_is_taken_back_has_cost_no_setting() {
    let folder = Folder::with(WRITTEN);
    folder.tell("heat,stirred,y\n30,true,5\n40,false,6\n");
    let server = Server::start(&folder, "");
    server.ok("set_up", json!({"quantity:=heat": {"when": "stirred = true"}}));
    server.ok("set_up", json!({"quantity:=y": {"noise": "1"}}));
    assert_eq!(folder.column("heat"), ["30", ""]);
    server.ok("set_up", json!({"quantity:=heat": {"when": ""}}));
    assert_eq!(folder.column("heat"), ["30", "40"]);
}

#[test]
fn a_pools_own_outcome_is_a_note_and_an_objective_without_values_holds_nothing_up() {
    let folder = Folder::empty();
    let server = Server::start(&folder, "");
    let sheet = |header: &str, count: u32| {
        server.upload(
            &(0..count).fold(header.to_owned(), |text, at| format!("{text}\n{at},{}", at % 7)),
        )
    };
    server.ok("set_up", json!({"pool": sheet("heat,yield", 50), "results": sheet("heat,y", 30)}));
    assert_eq!(server.ok("overview", json!({}))["outcomes"], json!(["y"]));
    server.ok("set_up", json!({"quantity:+1": {"role": "outcome", "name": "purity"}}));
    server.ok("ask", json!({"count": "2"}));
    let overview = server.ok("overview", json!({}));
    assert_eq!(overview["pending"], 2);
    assert!(overview["notes"].to_string().contains("an objective has no value yet"), "{overview}");
}

#[test]
fn a_fault_in_the_set_up_is_beside_its_field_and_in_plain_words() {
    let folder = Folder::with(WRITTEN);
    folder.tell("heat,stirred,y\n30,true,5\n");
    let server = Server::start(&folder, "");
    for (row, field, text, blamed) in [
        ("quantity:=heat", "low", "95", "high"),
        ("quantity:=heat", "high", "hot", "high"),
        ("quantity:=heat", "step", "-1", "step"),
        ("quantity:=heat", "when", "shaken = true", "when"),
        ("quantity:=stirred", "levels", "true, true", "levels"),
        ("quantity:=y", "name", "heat", "name"),
        ("quantity:=y", "most", "-1", "most"),
        ("quantity:=y", "noise", "-1", "noise"),
        ("quantity:=y", "weight", "-1", "weight"),
        ("quantity:=y", "goal", "target", "value"),
        ("study", "rules", "heat <", "rules"),
        ("study", "rules", "heat > 100", "rules"),
        ("study", "cost_budget", "-1", "cost_budget"),
        ("study", "steps", "1", "steps"),
        ("study", "min_distance", "-1", "min_distance"),
        ("study", "strategy", "safe", "strategy"),
        ("sum:+1", "terms", "heat, cold", "terms"),
        ("cardinality:+1", "terms", "heat, cold", "terms"),
    ] {
        let max = if row.contains('+') { "1" } else { "" };
        let fault = server.refuses("set_up", json!({row: {field: text, "max": max}}));
        assert!(fault.starts_with(&format!("{row} | {blamed} | ")), "{text}: {fault}");
        assert!(!fault.contains('`') && !fault.contains("toml"), "{fault}");
    }
    assert_eq!(folder.read("study.toml"), WRITTEN);
}

#[test]
fn a_mistake_names_its_row_and_field_and_saves_nothing() {
    let folder = Folder::with(STUDY);
    let server = Server::start(&folder, "");
    server.ok("ask", json!({"count": "2"}));
    let rows = json!({
        "0": {"version": server.version(0), "cell:y": "1"},
        "1": {"version": server.version(1), "cell:y": "2", "cell:b": "0,5"},
    });
    assert_eq!(server.refuses("save", rows), "1 | cell:b | “b”: 0.5 is not a whole number.");
    assert_eq!(folder.column("status"), ["pending"; 2]);
}

#[test]
fn changes_wait_their_turn_while_the_page_is_still_answered() {
    let folder = Folder::with(STUDY);
    let mut server = Server::start(&folder, "");
    server.ok("ask", json!({"count": "1"}));
    let row = json!({"0": {"version": server.version(0), "cell:y": "1"}});
    // As a slow ask in another process would.
    let lock = std::fs::File::open(folder.path("study.work/lock")).unwrap();
    lock.lock().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| server.ok("ask", json!({"count": "2"})));
        scope.spawn(|| server.ok("save", row));
        for _ in 0..20 {
            assert_eq!(server.ok("overview", json!({}))["pending"], 1);
        }
        drop(lock);
    });
    server.process.signal(Signal::SIGINT);
    assert_eq!(server.process.code(), Some(0));
    assert!(!folder.path("study.journal").exists());
    assert_eq!(folder.column("status"), ["complete", "pending", "pending"]);
}

#[test]
fn a_run_is_followed_paused_and_continued() {
    let folder = Folder::with_script(
        "touch started; while [ -e sim ] && [ ! -e go ]; do sleep 0.05; done; echo 1",
    );
    let server = Server::start(&folder, "");
    assert!(server.refuses("start", json!({"trials": "1"})).contains("without a program"));
    let before = server.ok("pulse", json!({}));
    assert_eq!(before["run"]["live"], false);
    let mut run = folder.start("run --trials 3 -- sh sim {input}");
    wait_until("the run starts", || folder.path("started").exists());
    let during = server.ok("pulse", json!({}));
    assert!(during["run"]["live"] == true && during["version"] != before["version"]);
    server.ok("pause", json!({"paused": true}));
    folder.write("go", "");
    wait_until("the trial in flight ends", || folder.column("status") == ["complete"]);
    assert!(run.0.try_wait().unwrap().is_none());
    server.ok("pause", json!({"paused": false}));
    assert!(run.0.wait().unwrap().success());
    assert_eq!(folder.column("status"), ["complete"; 3]);
    assert_eq!(server.ok("pulse", json!({}))["run"]["live"], false);
}

#[test]
fn the_command_of_a_run_comes_only_from_the_command_line() {
    let folder = Folder::with_script("echo 7");
    let request = json!({"trials": "2", "command": "touch other"});
    assert!(Server::start(&folder, "").refuses("start", request.clone()).contains("without a"));
    let server = Server::start(&folder, "-- sh sim {input}");
    server.ok("start", request);
    wait_until("the run ends", || server.ok("pulse", json!({}))["run"]["live"] == false);
    assert_eq!(folder.column("y"), ["7", "7"]);
    assert!(!folder.path("other").exists());
}

#[test]
fn a_laboratorys_own_ids_are_not_taken_for_trials() {
    let folder = Folder::empty();
    let server = Server::start(&folder, "");
    let sheet = "ID,heat,Mean,Std Dev,n\n1,30,5,1,3\n2,40,6,1,3\n";
    server.ok("set_up", json!({"results": server.upload(sheet)}));
    assert_eq!(server.ok("overview", json!({}))["outcomes"], json!(["Mean"]));
    let mut grown = server.upload(&format!("{sheet}3,35,7,2,3\n"));
    assert!(server.refuses("tell", grown.clone()).ends_with("Whose numbers are under “ID”?"));
    grown["past"] = "yes".into();
    server.ok("tell", grown);
    assert_eq!(folder.column("Mean"), ["5", "6", "7"]);
    assert_eq!(folder.column("Mean_sd"), ["1", "1", "2"]);
}

#[test]
fn an_outcome_that_is_mostly_words_is_asked_about() {
    let folder = Folder::empty();
    let server = Server::start(&folder, "");
    let mut results = server.upload("heat,yield\n30,n.d.\n40,n.d.\n50,12\n");
    assert!(server.refuses("set_up", json!({"results": results})).ends_with("What does it mean?"));
    results["read:yield\tn.d."] = "0".into();
    server.ok("set_up", json!({"results": results}));
    assert_eq!(folder.column("yield"), ["0", "0", "12"]);
}

#[test]
fn a_note_on_a_failed_trial_leaves_its_reason() {
    let folder = Folder::with_script("[ $1 = 0 ] && exit 3; echo 1");
    let server = Server::start(&folder, "-- sh sim {id} {input}");
    server.ok("start", json!({"trials": "2"}));
    wait_until("the run ends", || server.ok("pulse", json!({}))["run"]["live"] == false);
    let reason = folder.column("reason");
    assert!(reason[0].contains('3'), "{reason:?}");
    server.ok("save", json!({"0": {"version": server.version(0), "note:Notes": "new seal"}}));
    assert_eq!(folder.column("reason"), reason);
    assert_eq!(folder.column("Notes"), ["new seal", ""]);
}
