//! Takes any bytes through every reader that will have them, and on through the analysis to a page.
#![no_main]

use std::sync::LazyLock;

use tracesite::analysis::diff::Diff;
use tracesite::analysis::prices::Prices;
use tracesite::analysis::summary::Summary;
use tracesite::analysis::suspects::{Known, Trail, suspects};
use tracesite::assembly::{self, Member};
use tracesite::config::Verdicts;
use tracesite::formats::{Keep, Reading, read_stream};
use tracesite::model::Body;
use tracesite::output::store::Store;
use tracesite::redact::{Content, Redactor};
use tracesite::{analysis, input, output, payload, templates};

static PRICES: LazyLock<Prices> = LazyLock::new(Prices::default);

libfuzzer_sys::fuzz_target!(init: drop(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()), |bytes: &[u8]| {
    let (store, redactor, verdicts) = (Store::default(), Redactor::default(), Verdicts::default());
    let keep = if bytes.len().is_multiple_of(4) { Keep::Excerpts } else { Keep::Chunks(&|_, _| {}) };
    let harvest = read_stream("fuzz.json", bytes, &Reading { redactor: &redactor, verdicts: &verdicts, keep, stash: &|body| store.put(body) });
    if harvest.fragments.is_empty() {
        let text = String::from_utf8_lossy(bytes);
        drop((input::results::parse(&text), redactor.hide(&text)));
    }
    let load = |blob| store.get::<Body>(blob);
    let members = harvest.fragments.into_iter().map(|fragment| Member::new(fragment, 0, 0)).collect();
    for plan in assembly::plans(members, &load, &mut Vec::new()).unwrap() {
        let run = analysis::analyse(assembly::merge(&plan, &load).unwrap(), &PRICES);
        let summary = Summary::of(&run, false);
        templates::run::page(&summary, &payload::run::page(&run, &summary, "", Content::Full, &|_, _| {}));
        output::csv::calls(&run, run.rows());
        Diff::of(&run, &run).describe(&run, &run);
        let trail = Trail::of(&run, &load(plan.members[0].body).unwrap().excerpts);
        suspects(&trail, &Known::of(&[Trail::of(&run, &[])]), true);
    }
});
