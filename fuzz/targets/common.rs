//! What both targets do with the fragments that they get: all that a build would, but in memory.

use std::sync::LazyLock;

use tracesite::analysis::diff::Diff;
use tracesite::analysis::prices::Prices;
use tracesite::analysis::summary::Summary;
use tracesite::analysis::suspects::{PassingRuns, Transcript, suspects};
use tracesite::archive::{Contents, Texts, Writer};
use tracesite::assembly::{self, Member};
use tracesite::model::{BatchLabel, Blob, ChunkName, Run};
use tracesite::output::store::Store;
use tracesite::redact::Content;
use tracesite::{analysis, output, payload, templates};

static PRICES: LazyLock<Prices> = LazyLock::new(Prices::default);

/// Coverage is only of use if the work stays on the fuzzer's thread.
pub fn use_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global().unwrap();
}

/// Lets `read` store what it reads, at a level of content that the input's length chooses.
pub fn read_into(store: &Store, input: &[u8], read: impl Fn(Writer) -> Contents) -> Contents {
    let levels = [
        Content::Full,
        Content::Full,
        Content::Preview,
        Content::None,
    ];
    let write_chunk = |_, content: &str| {
        store.put_bytes(content.as_bytes());
    };
    read(Writer {
        content: levels[input.len() % levels.len()],
        write_chunk: Some(&write_chunk),
        store_body: &|body| store.put(body),
    })
}

pub fn read_chunk(store: &Store, name: ChunkName) -> String {
    String::from_utf8(store.get_bytes(Blob(name.0)).unwrap()).unwrap()
}

pub fn publish(contents: Contents, store: &Store) {
    let load = |blob| store.get(blob);
    let fragments = contents.fragments.into_iter();
    let members = fragments.map(|fragment| Member::new(fragment, 0)).collect();
    for plan in assembly::plans(members, &load, &mut Default::default()).unwrap() {
        let run = assembly::merge(&plan, &load).unwrap();
        publish_run(&analysis::analyse(run, &PRICES), store);
    }
}

fn publish_run(run: &Run, store: &Store) {
    let summary = Summary::of(run, BatchLabel::Current);
    templates::run::page(&summary, &payload::run::page(run, &summary, "", &|_, _| {}));
    output::csv::calls(run, run.rows());
    Diff::of(run, run).describe(run, run);

    let read = |name| Ok(read_chunk(store, name));
    let transcript = || Transcript::of(run, &mut Texts::new(run, &read)).unwrap();
    suspects(&transcript(), &PassingRuns::of(&[transcript()]));
}
