//! A run's page: where did the time and money go, and what failed?

use maud::{Markup, html};

use super::figures::{self, Figure, sentence};
use super::layout::{self, Page};
use crate::analysis::blame::{Blame, Ending};
use crate::analysis::summary::Summary;
use crate::model::units::{self, duration, grouped, plural};
use crate::model::{Check, Warning};
use crate::payload::{Embedded, links};

const MOST_MODELS: usize = 4;
/// The others are folded away, up to a limit. `summary.json` has them all.
const OPEN_CHECKS: usize = 3;
const MOST_CHECKS: usize = 200;
/// About this much of a check's message fits beside its name.
const LINE_CHARS: usize = 80;

const VIEWS: [(&str, &str); 4] = [
    ("waterfall", "Waterfall"),
    ("transcript", "Transcript"),
    ("calls", "Model calls"),
    ("cost", "Cost"),
];

pub fn page(run: &Summary, data: &Embedded) -> Page {
    let content = html! {
        main.app {
            (header(run))
            (findings(run))
            div #notes.notes hidden {}
            div.asides {
                (asides("warnings", &plural(run.warnings.len(), "warning"), &run.warnings))
                (asides("remarks", "About this log", &run.remarks))
                p #related.related {}
            }
            div #strip.strip hidden {}
            div.toolbar {
                div.tabs role="tablist" aria-label="View" {
                    @for (view, label) in VIEWS {
                        button type="button" role="tab" data-view=(view) { (label) }
                    }
                }
                (filters())
            }
            div #work.work {
                div #views.views role="tabpanel" aria-label="The run" {}
                section #panel.panel aria-label="Details" tabindex="0" hidden {}
            }
        }
    };
    layout::page(&links::run(run), &run.name, &content, data)
}

fn header(run: &Summary) -> Markup {
    html! {
        header {
            div.title {
                h1 title=(run.name) { (run.name) }
                (figures::verdict(run))
                span #running.pill.live hidden { "running" }
            }
            (meta(run))
            dl.figures {
                @for figure in top_figures(run) { (figure) }
            }
        }
    }
}

fn meta(run: &Summary) -> Markup {
    let mut models = run.model_names();
    models.truncate(MOST_MODELS);
    let task = run.about.task_name();
    let more_files = run.files.len() - 1;
    html! {
        p.meta {
            span { (run.format) }
            @if run.start > 0 { span { (units::utc(run.start, "%Y-%m-%d %H:%M UTC")) } }
            @if !models.is_empty() { span { (models.join(", ")) } }
            @if !task.is_empty() && task != &*run.name { span { "task " (task) } }
            @if let Some(score) = run.about.score { span { "score " (score) } }
            span.file title={ (run.files[0]) " · run " (run.id) } { (run.files[0]) }
            @if more_files > 0 { span { "and " (plural(more_files, "more file")) } }
        }
    }
}

fn top_figures(run: &Summary) -> [Figure; 8] {
    let totals = &run.totals;
    let model_calls = match totals.known_model_calls() {
        Some(calls) => grouped(calls),
        None => "not recorded".into(),
    };
    [
        Figure::new("Cost", units::cost(totals))
            .note(figures::cost_note(totals))
            .link("#view=cost"),
        Figure::new("Tokens", units::tokens(totals))
            .note(figures::tokens_note(totals))
            .link("#view=cost"),
        Figure::new("Read from cache", figures::cache_share(totals)),
        Figure::new("Active time", units::known_duration(run.active)).note(time_note(run)),
        Figure::new("Model calls", model_calls)
            .note(failed_note(totals.failed_model_calls))
            .link("#view=calls"),
        Figure::new("Tool calls", grouped(totals.tool_calls))
            .note(failed_note(totals.failed_tool_calls)),
        Figure::new("Errors", grouped(run.errors as u64))
            .link((run.errors > 0).then_some("#errors=1")),
        Figure::new("Spans", grouped(run.spans as u64))
            .note(format!("{} deep", grouped(run.depth.into()))),
    ]
}

fn time_note(run: &Summary) -> Option<String> {
    let parts = [(run.time.model, "model"), (run.time.tools, "tools")];
    let known = parts.iter().filter(|&&(time, _)| time > 0);
    let known: Vec<String> = known
        .map(|&(time, what)| format!("{} {what}", duration(time)))
        .collect();
    (!known.is_empty()).then(|| known.join(", "))
}

fn failed_note(count: u64) -> Option<String> {
    (count > 0).then(|| format!("{} failed", grouped(count)))
}

fn findings(run: &Summary) -> Markup {
    html! {
        ul #findings.findings {
            @if let Some(blame) = &run.blame { (ending(blame, run)) }
            @for finding in &run.findings {
                li {
                    b { (finding.rule.title()) }
                    (with_step(&finding.evidence, &finding.span_id, run))
                }
            }
        }
    }
}

fn ending(blame: &Blame, run: &Summary) -> Markup {
    let checks = run.failed_checks();
    let (first, others) = checks.split_at(checks.len().min(OPEN_CHECKS));
    let link_text = match blame.kind {
        Ending::VerifierFailed | Ending::ChecksFailed => "Show output",
        _ => "Show step",
    };
    html! {
        li #blame.bad {
            b { (blame.kind.title()) }
            div {
                (sentence(&blame.reason))
                " "
                (figures::culprit(blame.side))
                @if let Some(span_id) = &blame.span_id { " " (step_link(link_text, span_id, run)) }
                @if !checks.is_empty() {
                    div.checks tabindex="0" role="group" aria-label="Failed checks" {
                        @for check in first { (failed_check(check)) }
                        @if !others.is_empty() {
                            details {
                                summary { (plural(others.len(), "more failed check")) }
                                @for check in others.iter().take(MOST_CHECKS) {
                                    (failed_check(check))
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn failed_check(check: &Check) -> Markup {
    let line = html! {
        code title=(check.name) { (check.short_name()) }
        span { (check.first_line()) }
    };
    let is_long = check.message.len() > LINE_CHARS || check.message.contains('\n');
    html! {
        @if is_long {
            details.failed-check {
                summary { (line) }
                pre { (check.message) }
            }
        } @else {
            p.failed-check { (line) }
        }
    }
}

fn step_link(text: &str, span_id: &str, run: &Summary) -> Markup {
    html! { a href={ "../" (links::span(run, span_id)) } data-span=(span_id) { (text) } }
}

/// A sentence, and a link to the span that it is about.
fn with_step(text: &str, span_id: &str, run: &Summary) -> Markup {
    html! {
        span {
            (sentence(text))
            " "
            (step_link("Show step", span_id, run))
        }
    }
}

fn asides(id: &str, title: &str, items: &[Warning]) -> Markup {
    let kinds: Vec<&str> = items.iter().map(|item| item.kind.name()).collect();
    html! {
        @if !items.is_empty() {
            details id=(id) {
                summary { (title) ": " (kinds.join(", ")) }
                ul {
                    @for item in items { li { (item.message) } }
                }
            }
        }
    }
}

fn filters() -> Markup {
    html! {
        div #filters.filters {
            span #status.status role="status" {}
            button #cancel type="button" hidden { "Cancel" }
            button #zoom type="button" hidden { "Zoom to rows" }
            button #unzoom type="button" hidden { "Reset zoom" }
            input #q type="search" placeholder="Search this run  /" aria-label="Search this run"
                autocomplete="off";
            label.check { input #errors type="checkbox"; "Errors only" }
            span.slow {
                select #by aria-label="Slow by" {
                    option value="" { "Self time" }
                    option value="duration" { "Duration" }
                }
                label {
                    "≥ "
                    input #slow type="number" min="0" step="any" placeholder="any"
                        aria-label="Slow threshold in seconds";
                    " s"
                }
            }
            button #fold type="button" { "Fold all" }
        }
    }
}
