//! The page's files, which are part of the binary.

macro_rules! embed {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("web/", $path)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "page/index.html",
    "page/style.css",
    "page/api.js",
    "page/dom.js",
    "page/main.js",
    "page/model.js",
    "page/plots.js",
    "page/settings.js",
    "page/setup.js",
    "page/trials.js",
    "vendor/d3.min.js",
    "vendor/d3.LICENSE",
    "vendor/plot.umd.min.js",
    "vendor/plot.LICENSE",
];

/// The content type and the contents of the file at a URL's path.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let path = if path == "/" { "page/index.html" } else { path.strip_prefix('/')? };
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    FILES.iter().find(|(name, _)| *name == path).map(|&(_, contents)| (kind, contents))
}
