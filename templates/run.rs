//! A run's page: where did the time and money go, and what failed?

use maud::{Markup, html};

use super::figures::{self, figure, sentence};
use super::layout::{self, Page};
use crate::analysis::summary::Summary;
use crate::model::units::{self, grouped, plural};
use crate::payload::{Embedded, links};

pub fn page(run: &Summary, data: &Embedded) -> Page {
    let content = html! {
        main.app {
            (header(run))
            (findings(run))
            div #strip.strip hidden {}
            div.toolbar {
                div.tabs role="tablist" aria-label="View" {
                    @for (view, label) in [("waterfall", "Waterfall"), ("transcript", "Transcript"), ("calls", "Model calls"), ("cost", "Cost")] {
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
    let totals = &run.totals;
    let failed = |count: u64| {
        if count == 0 {
            String::new()
        } else {
            format!("{} failed", grouped(count))
        }
    };
    let split = format!(
        "{} model, {} tools",
        units::duration(run.time.model),
        units::duration(run.time.tools)
    );
    let model_calls = totals
        .known_model_calls()
        .map_or("not recorded".into(), grouped);
    html! {
        header {
            div.title { h1 title=(run.name) { (run.name) } (figures::verdict(run)) span #running.pill.live hidden { "running" } }
            p.meta {
                span { (run.format) }
                @if run.start > 0 { span { (units::utc(run.start, "%Y-%m-%d %H:%M UTC")) } }
                @if !run.model_names().is_empty() { span { (run.model_names()[..run.model_names().len().min(4)].join(", ")) } }
                @if let Some(task) = &run.about.task { @if *task.text() != run.name { span { "task " (task) } } }
                @if let Some(score) = run.about.score { span { "score " (score) } }
                span.file title={ (run.files[0]) " · run " (run.id) } { (run.files[0]) }
                @if run.files.len() > 1 { span { "and " (plural(run.files.len() - 1, "more file")) } }
            }
            dl.figures {
                (figure("Cost", &units::cost(totals), &figures::cost_note(totals), "#view=cost"))
                (figure("Tokens", &units::tokens(totals), &figures::tokens_note(totals), "#view=cost"))
                (figure("Read from cache", &figures::cache_share(totals), "", ""))
                (figure("Active time", &units::known_duration(run.active), if run.time.model + run.time.tools > 0 { &split } else { "" }, ""))
                (figure("Model calls", &model_calls, &failed(totals.failed_model_calls), "#view=calls"))
                (figure("Tool calls", &grouped(totals.tool_calls), &failed(totals.failed_tool_calls), ""))
                (figure("Errors", &grouped(run.errors as u64), "", if run.errors > 0 { "#errors=1" } else { "" }))
                (figure("Spans", &grouped(run.spans as u64), &format!("{} deep", grouped(run.depth.into())), ""))
            }
        }
    }
}

fn findings(run: &Summary) -> Markup {
    let step = |span_id: &str| html! { " " a href={ "../" (links::span(run, span_id)) } data-span=(span_id) { "Show step" } };
    html! {
        ul #findings.findings {
            @if let Some(blame) = &run.blame {
                li #blame.bad { b { "Failed on the " (blame.side.name()) " side" } span { (sentence(&blame.reason)) (step(&blame.span_id)) } }
            }
            @for finding in &run.findings {
                li { b { (finding.rule.title()) } span { (sentence(&finding.evidence)) (step(&finding.span_id)) } }
            }
        }
        div #notes.notes hidden {}
        div.asides {
            @if !run.warnings.is_empty() {
                details #warnings {
                    summary { (plural(run.warnings.len(), "warning")) ": " (run.warnings.iter().map(|warning| warning.kind.name()).collect::<Vec<_>>().join(", ")) }
                    ul { @for warning in &run.warnings { li { (warning.message) } } }
                }
            }
            p #related.related {}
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
            input #q type="search" placeholder="Search this run  /" aria-label="Search this run" autocomplete="off";
            label.check { input #errors type="checkbox"; "Errors only" }
            span.slow {
                select #by aria-label="Slow by" { option value="" { "Self time" } option value="duration" { "Duration" } }
                label { "≥ " input #slow type="number" min="0" step="any" placeholder="any" aria-label="Slow threshold in seconds"; " s" }
            }
            button #fold type="button" { "Fold all" }
        }
    }
}
