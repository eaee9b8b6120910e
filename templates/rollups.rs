//! The index's charts: cost by model, folder and day, the costliest turns, tools and retries.

use maud::{Markup, Render, html};

use super::figures::Bar;
use crate::analysis::breakdown::ModelUse;
use crate::analysis::breakdown::Tally;
use crate::analysis::rollups::{BatchTally, Rollups};
use crate::model::units::{self, grouped, percent, plural};
use crate::model::{Totals, Usage};
use crate::payload::links;

/// Of each chart.
const MOST_ROWS: usize = 8;

pub fn section(rollups: &Rollups) -> Markup {
    let scale = Scale::of(&rollups.totals);
    html! {
        section.rollups aria-label="Rollups" {
            @if rollups.totals.has_usage() {
                (models(rollups, scale))
                (folders(rollups, scale))
                (days(rollups, scale))
                (turns(rollups, scale))
            }
            @if !rollups.tools.is_empty() { (tools(&rollups.tools)) }
            @if !rollups.retries.is_empty() { (retries(&rollups.retries)) }
        }
    }
}

/// What the bars show: cost or, with no price at all, tokens.
#[derive(Clone, Copy)]
enum Scale {
    Cost,
    Tokens,
}

impl Scale {
    fn of(totals: &Totals) -> Self {
        if totals.priced_calls > 0 {
            Self::Cost
        } else {
            Self::Tokens
        }
    }

    fn title(self, subject: &str) -> String {
        match self {
            Self::Cost => format!("Cost by {subject}"),
            Self::Tokens => format!("Tokens by {subject}"),
        }
    }

    fn size(self, totals: &Totals) -> f64 {
        match self {
            Self::Cost => totals.cost.usd(),
            Self::Tokens => totals.usage.total() as f64,
        }
    }

    fn size_by_class(self, used: &ModelUse) -> [f64; 5] {
        match self {
            Self::Cost => used.cost_by_class.map(|cost| cost.usd()),
            Self::Tokens => used.totals.usage.classes().map(|tokens| tokens as f64),
        }
    }
}

struct Chart {
    title: String,
    /// The heading of the first column, and those of the figures.
    subject: &'static str,
    columns: &'static [&'static str],
    /// The first ones, of `count`.
    rows: Vec<Markup>,
    count: usize,
    legend: Option<Markup>,
}

impl Render for Chart {
    fn render(&self) -> Markup {
        let more = self.count - self.rows.len();
        html! {
            div.card {
                h2 { (self.title) }
                table.chart {
                    thead {
                        tr {
                            th { (self.subject) }
                            td.graph {}
                            @for column in self.columns { th.num { (column) } }
                        }
                    }
                    tbody { @for row in &self.rows { (row) } }
                }
                @if more > 0 { p.rest { "and " (grouped(more as u64)) " more" } }
                @if let Some(legend) = &self.legend { (legend) }
            }
        }
    }
}

fn row(name: &Markup, bar: &Bar, figures: &Markup) -> Markup {
    html! { tr { th scope="row" { (name) } td.graph { (bar) } (figures) } }
}

fn runs_with(text: &str) -> String {
    format!("#at=runs&runs-q={}", links::encoded(text))
}

fn amounts(totals: &Totals) -> Markup {
    if !totals.has_usage() {
        return html! { td.num { "–" } td.num { "–" } };
    }
    html! { td.num { (units::tokens(totals)) } td.num { (units::cost(totals)) } }
}

/// Never zero, so that sizes can be divided by it.
fn largest(sizes: impl Iterator<Item = f64>) -> f64 {
    sizes.fold(f64::MIN_POSITIVE, f64::max)
}

fn models(rollups: &Rollups, scale: Scale) -> Chart {
    let sizes = rollups
        .models
        .iter()
        .map(|(_, used)| scale.size_by_class(used));
    let largest = largest(sizes.map(|classes| classes.iter().sum()));
    let mut rows = Vec::new();
    for (model, used) in rollups.models.iter().take(MOST_ROWS) {
        let name = html! {
            @if model.is_empty() {
                "unknown model"
            } @else {
                a href=(runs_with(model)) title=(model) { (model) }
            }
        };
        let mut bar = Bar::starting_at(0.0);
        for (class, size) in scale.size_by_class(used).into_iter().enumerate() {
            bar = bar.segment(&format!("class-{class}"), size / largest);
        }
        rows.push(row(&name, &bar, &amounts(&used.totals)));
    }
    Chart {
        title: scale.title("model"),
        subject: "Model",
        columns: &["Tokens", "Cost"],
        rows,
        count: rollups.models.len(),
        legend: Some(class_legend(rollups, scale)),
    }
}

fn class_legend(rollups: &Rollups, scale: Scale) -> Markup {
    let mut all = ModelUse::default();
    for (_, used) in &rollups.models {
        all.add(used);
    }
    html! {
        p.legend {
            @for (class, tokens) in all.totals.usage.classes().into_iter().enumerate() {
                @let amount = match scale {
                    Scale::Cost => units::at_least(
                        all.totals.cost_is_lower_bound(),
                        units::dollars(all.cost_by_class[class]),
                    ),
                    Scale::Tokens => units::at_least(
                        all.totals.tokens_are_lower_bound(),
                        units::compact(tokens),
                    ),
                };
                @if tokens > 0 {
                    span {
                        i class={ "class-" (class) } {}
                        (Usage::CLASS_NAMES[class]) " " b { (amount) }
                    }
                }
            }
        }
    }
}

fn folders(rollups: &Rollups, scale: Scale) -> Chart {
    let items = rollups.folders.iter().map(|folder| {
        let name = if folder.path.is_empty() {
            "(top level)"
        } else {
            folder.path
        };
        let name = html! {
            a href=(runs_with(folder.path)) title=(name) { (name) }
            " "
            span.status { (plural(folder.runs, "run")) }
        };
        (name, &folder.totals)
    });
    spending(scale.title("folder"), "Folder", items, scale)
}

fn days(rollups: &Rollups, scale: Scale) -> Chart {
    let items = rollups.days.iter().rev().map(|(&day, totals)| {
        let day = units::utc(day, "%Y-%m-%d");
        (html! { a href=(runs_with(&day)) { (day) } }, totals)
    });
    spending(scale.title("day"), "Day", items, scale)
}

fn turns(rollups: &Rollups, scale: Scale) -> Chart {
    let items = rollups.turns.iter().take(MOST_ROWS).map(|(run, turn)| {
        let name = html! {
            a href=(links::span(run, &turn.span_id)) title=(run.name) {
                @if turn.number > 0 { "Turn " (turn.number) ": " }
                @if turn.prompt.is_empty() { (run.name) } @else { (turn.prompt) }
            }
        };
        (name, &turn.totals)
    });
    spending("Costliest turns".into(), "Turn", items, scale)
}

/// A chart of things that have a name and totals.
fn spending<'a>(
    title: String,
    subject: &'static str,
    items: impl ExactSizeIterator<Item = (Markup, &'a Totals)>,
    scale: Scale,
) -> Chart {
    let count = items.len();
    let shown: Vec<_> = items.take(MOST_ROWS).collect();
    let largest = largest(shown.iter().map(|(_, totals)| scale.size(totals)));
    let mut rows = Vec::new();
    for (name, totals) in &shown {
        let bar = Bar::single("plain", scale.size(totals) / largest);
        rows.push(row(name, &bar, &amounts(totals)));
    }
    Chart {
        title,
        subject,
        columns: &["Tokens", "Cost"],
        rows,
        count,
        legend: None,
    }
}

/// Of all the calls, so it is a lower bound if the log lacks the outcome of some.
fn failed_share(tally: &Tally) -> String {
    let share = percent(tally.failed, tally.count);
    match (tally.unjudged, tally.failed) {
        (0, _) => share,
        (_, 0) => "–".into(),
        _ => format!("≥ {share}"),
    }
}

fn tools(tools: &[BatchTally]) -> Chart {
    let rows = tally_rows(tools, "tool", |BatchTally { tally, .. }| {
        html! { td.num.short.bad[tally.failed > 0] { (failed_share(tally)) } }
    });
    Chart {
        title: "Tools by time".into(),
        subject: "Tool",
        columns: &["Calls", "Failed", "Time"],
        rows,
        count: tools.len(),
        legend: None,
    }
}

fn retries(retries: &[BatchTally]) -> Chart {
    Chart {
        title: "Retries by error code".into(),
        subject: "Code",
        columns: &["Retries", "Time lost"],
        rows: tally_rows(retries, "rise", |_| html! {}),
        count: retries.len(),
        legend: None,
    }
}

/// Each row has a count and a time, and `more_figures` between them.
fn tally_rows(
    items: &[BatchTally],
    class: &str,
    more_figures: fn(&BatchTally) -> Markup,
) -> Vec<Markup> {
    let time = |item: &BatchTally| item.tally.time.unwrap_or(0) as f64;
    let longest = largest(items.iter().map(time));
    let mut rows = Vec::new();
    for item in items.iter().take(MOST_ROWS) {
        let example = links::span(item.example_run, &item.tally.example);
        let name = html! { a href=(example) title=(item.name) { (item.name) } };
        let figures = html! {
            td.num.short { (grouped(item.tally.count)) }
            (more_figures(item))
            td.num { (item.tally.time.map_or("–".into(), units::duration)) }
        };
        rows.push(row(
            &name,
            &Bar::single(class, time(item) / longest),
            &figures,
        ));
    }
    rows
}
