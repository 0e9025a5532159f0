//! Has the Rust code in the README and the manual compiled and run as doc tests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    asking: "docs/asking.md",
    custom_parts: "docs/custom-parts.md",
    evidence: "docs/cheaper-evidence.md",
    live_machines: "docs/live-machines.md",
    objectives: "docs/objectives.md",
    pools: "docs/pools.md",
    results: "docs/results.md",
    saving: "docs/saving.md",
    sheets: "docs/sheets.md",
    spaces: "docs/spaces.md",
    start: "docs/start.md",
    strategies: "docs/strategies.md",
    readme: "README.md",
}
