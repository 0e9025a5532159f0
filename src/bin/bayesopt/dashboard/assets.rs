//! The page's files, which are part of the binary.

macro_rules! embed {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("web/", $path)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "page/index.html",
    "page/style.css",
    "page/api.js",
    "page/batch.js",
    "page/controls.js",
    "page/drafts.js",
    "page/experiments.js",
    "page/hooks.js",
    "page/main.js",
    "page/model.js",
    "page/plots.js",
    "page/pool.js",
    "page/results.js",
    "page/run.js",
    "page/setup.js",
    "page/setup-quantity.js",
    "page/setup-sheet.js",
    "page/setup-study.js",
    "page/table.js",
    "page/view.js",
    "vendor/d3.min.js",
    "vendor/plot.umd.min.js",
    "vendor/preact.js",
    "vendor/hooks.js",
    "vendor/htm.js",
    "vendor/LICENSES",
];

/// The content type and the contents of a file.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    FILES.iter().find(|(name, _)| *name == path).map(|&(_, contents)| (kind, contents))
}
