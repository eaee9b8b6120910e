//! Holds the calls of a thread and its subagents against the totals that its log states. What a
//! total has above them is real usage with no known call, and gets a span of its own.

use std::collections::BTreeMap;

use super::subagents::Thread;
use crate::model::{
    Billing, Call, Kind, Map, Place, Reported, Run, Set, Span, StatedTotal, Timing, WarningKind,
};
use crate::redact::{Id, Text};

const LABEL: &str = "unattributed";

/// The spans that it adds come after those of the threads.
pub fn reconcile(threads: &[Thread], run: &mut Run) {
    let mut with_totals = Vec::new();
    for (index, thread) in threads.iter().enumerate() {
        let totals = totals_of(thread);
        if !totals.is_empty() {
            with_totals.push((index, totals));
        }
    }
    if with_totals.is_empty() {
        return;
    }
    let families = Families::of(threads);
    let mut stating: Vec<_> = with_totals
        .into_iter()
        .map(|(index, totals)| (index, totals, families.from(index)))
        .collect();
    // A trial's total covers what its agent's own total has added.
    stating.sort_by_key(|(_, _, family)| family.len());

    let mut added = Map::<usize, std::ops::Range<usize>>::default();
    for (index, totals, family) in stating {
        let mut rows = Vec::new();
        for member in family {
            rows.extend(threads[member].rows.clone());
            rows.extend(added.get(&member).cloned().unwrap_or_default());
        }
        let first = run.spans.len();
        settle(&threads[index], &totals, &rows, run);
        added.insert(index, first..run.spans.len());
    }
}

/// Of those with one key, the largest. One that covers a fork's copies is its original's too.
fn totals_of<'t>(thread: &'t Thread) -> Vec<&'t StatedTotal> {
    let mut by_key = BTreeMap::<u64, &StatedTotal>::new();
    for total in thread.bodies.iter().flat_map(|body| &body.totals) {
        if thread.copies.iter().any(|&start| total.covers(start)) {
            continue;
        }
        let kept = by_key.entry(total.key).or_insert(total);
        if total.usage.input.get() >= kept.usage.input.get() {
            *kept = total;
        }
    }
    by_key.into_values().collect()
}

struct Families(Map<usize, Vec<usize>>);

impl Families {
    fn of(threads: &[Thread]) -> Self {
        let ids = threads.iter().map(|thread| &thread.head.thread);
        let index_by_id: Map<&Id, usize> = ids.zip(0..).collect();
        let mut children = Map::<usize, Vec<usize>>::default();
        for (index, thread) in threads.iter().enumerate() {
            let parent = thread.head.parent.as_ref();
            if let Some(&parent) = parent.and_then(|id| index_by_id.get(id)) {
                children.entry(parent).or_default().push(index);
            }
        }
        Self(children)
    }

    /// A thread and all below it.
    fn from(&self, top: usize) -> Vec<usize> {
        let mut family = vec![top];
        let mut next = 0;
        while let Some(thread) = family.get(next) {
            let children = self.0.get(thread).into_iter().flatten();
            family.extend(children.filter(|&&child| child != top));
            next += 1;
        }
        family
    }
}

/// One model's stated usage, or all models', and the calls that it covers.
#[derive(Default)]
struct Account {
    model: Text,
    stated: Reported,
    billing: Billing,
    rows: Vec<usize>,
}

fn settle(thread: &Thread, totals: &[&StatedTotal], family_rows: &[usize], run: &mut Run) {
    let is_covered = |span: &Span| {
        let is_call = span.call.as_ref().is_some_and(|call| call.is_remainder);
        let is_call = is_call || span.kind == Kind::Model;
        is_call && totals.iter().any(|total| total.covers(span.start))
    };
    let mut rows = family_rows.to_vec();
    rows.retain(|&row| is_covered(&run.spans[row]));

    let parent = parent_of_remainder(totals, thread, run);
    let ends = family_rows.iter().map(|&row| run.spans[row].end);
    let time = ends.max().unwrap_or(0);
    let is_added_up = matches!(
        thread.head.place,
        Place::Trial { .. } | Place::Trajectory { .. }
    );
    let (gaps, figures): (Vec<_>, Vec<_>) = totals.iter().partition(|total| total.is_only_a_gap());
    let mut accounts = accounts(&figures, rows, run);
    if !gaps.is_empty() {
        accounts.push(Account::default());
    }
    for account in accounts {
        let Some(call) = account.settle(is_added_up, run) else {
            continue;
        };
        if call.usage().is_some() {
            run.warnings.add(WarningKind::UsageWithoutCalls, 1);
        }
        run.spans.push(Span {
            id: LABEL.into(),
            parent: Some(parent.clone()),
            name: LABEL.into(),
            label: LABEL.into(),
            target: call.requested.clone(),
            start: time,
            end: time,
            timing: Timing::Unknown,
            aside: true,
            call: Some(Box::new(call)),
            ..Span::default()
        });
    }
}

/// The span that all the totals are about, else the thread's root.
fn parent_of_remainder(totals: &[&StatedTotal], thread: &Thread, run: &Run) -> Id {
    let named: Set<&Id> = totals.iter().map(|total| &total.span).collect();
    let spans = &run.spans[thread.rows.clone()];
    let own = spans.iter().find(|span| named.contains(&span.id));
    match own {
        Some(span) if named.len() == 1 => span.id.clone(),
        _ => thread.head.thread.clone(),
    }
}

/// One for each model. If the calls name their models in another way than the totals do, there is
/// one for all, so that nothing counts twice.
fn accounts(totals: &[&StatedTotal], rows: Vec<usize>, run: &Run) -> Vec<Account> {
    let mut by_model = BTreeMap::<&str, Account>::new();
    for total in totals {
        let account = by_model.entry(&total.model).or_default();
        account.model = total.model.clone();
        account.add(total);
    }
    for &row in &rows {
        let Some(call) = run.spans[row].call.as_deref() else {
            continue;
        };
        let names = [&*call.answered, &*call.requested];
        let known = names
            .into_iter()
            .find(|name| !name.is_empty() && by_model.contains_key(name));
        match known.and_then(|name| by_model.get_mut(name)) {
            Some(account) => account.rows.push(row),
            None if call.usage().is_none() && run.spans[row].failed() => {}
            None => return vec![joint_account(totals, rows)],
        }
    }
    by_model.into_values().collect()
}

fn joint_account(totals: &[&StatedTotal], rows: Vec<usize>) -> Account {
    let mut account = Account {
        rows,
        ..Account::default()
    };
    for total in totals {
        account.add(total);
    }
    if totals.iter().all(|total| total.model == totals[0].model) {
        account.model = totals[0].model.clone();
    }
    account
}

impl Account {
    fn add(&mut self, total: &StatedTotal) {
        let sum = |one: Option<f64>, other| [one, other].into_iter().flatten().reduce(|a, b| a + b);
        self.stated = self.stated.plus(total.usage);
        self.billing.billed = sum(self.billing.billed, total.billing.billed);
        self.billing.estimated = sum(self.billing.estimated, total.billing.estimated);
        self.billing.searches = self.billing.searches.saturating_add(total.billing.searches);
    }

    /// Marks the calls whose missing tokens the total makes up for, and returns what it has left.
    /// A total that `is_added_up` by a harness may be made of the same partial counts.
    fn settle(&self, is_added_up: bool, run: &mut Run) -> Option<Call> {
        let mut logged = Reported::default();
        let mut left = Call::default();
        let mut billing = self.billing;
        for call in self.rows.iter().flat_map(|&row| &run.spans[row].call) {
            logged = logged.plus(call.reported);
            billing.searches = billing.searches.saturating_sub(call.billing().searches);
            left.provider.fill(&call.provider);
            if call.usage().is_some() || call.cost().is_some() {
                billing = call.billing().terms_for(billing.searches);
            }
        }
        left.requested = self.model.clone();
        left.reported = self.stated.since(logged);
        left.is_remainder = true;
        left.set_billing(billing);

        let Some(stated) = self.stated.usage() else {
            return Some(left);
        };
        // A total that is below its calls is of something else, such as only the last process.
        let logged = logged.usage().unwrap_or_default();
        if stated.input() < logged.input() || stated.output < logged.output {
            return None;
        }
        let has_more = stated.total() > logged.total();
        for &row in &self.rows {
            let call = run.spans[row].call_mut();
            call.is_within_total |= has_more || !is_added_up || call.usage().is_none();
        }
        has_more.then_some(left)
    }
}
