//! Has the Rust code in the README and the manual compiled and run as doc tests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    batches: "docs/batches.md",
    custom_parts: "docs/custom-parts.md",
    evidence: "docs/cheaper-evidence.md",
    live_machines: "docs/live-machines.md",
    objectives: "docs/objectives.md",
    pools: "docs/pools.md",
    saving: "docs/saving.md",
    sheets: "docs/sheets.md",
    spaces: "docs/spaces.md",
    strategies: "docs/strategies.md",
    readme: "README.md",
}
