//! A model call's figures as they are stored, and those of a stated total.

use std::borrow::Cow;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::{Hex, LATEST_TIME, is_default};
use crate::model::{Billing, Call, Reported, ServiceTier, StatedTotal};
use crate::redact::Redactor;

const HIGHEST_BILL: f64 = 1e9;

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")], Cow => #[serde(borrow)])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallRecord<'a> {
    requested: Cow<'a, str>,
    answered: Cow<'a, str>,
    provider: Cow<'a, str>,
    finish_reason: Cow<'a, str>,
    input: Option<u64>,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    cache_write_1h: Option<u64>,
    output: Option<u64>,
    reasoning: Option<u64>,
    partial_output: bool,
    first_token: Option<u64>,
    billed_usd: Option<f64>,
    estimated_usd: Option<f64>,
    tier: ServiceTier,
    regional: bool,
    searches: u32,
    attempt: u16,
    scope: Option<Hex>,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")], Cow => #[serde(borrow)])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct TotalRecord<'a> {
    key: Hex,
    span: Cow<'a, str>,
    from: u64,
    until: Option<u64>,
    call: CallRecord<'a>,
}

impl<'a> CallRecord<'a> {
    pub fn of(call: &'a Call) -> Self {
        Self {
            requested: Cow::Borrowed(&call.requested),
            answered: Cow::Borrowed(&call.answered),
            provider: Cow::Borrowed(&call.provider),
            finish_reason: Cow::Borrowed(&call.finish_reason),
            partial_output: call.partial_output,
            first_token: call.first_token,
            attempt: call.attempt,
            scope: call.scope.map(|scope| Hex(scope.get().into())),
            ..Self::of_figures(call.reported, call.billing())
        }
    }

    fn of_figures(usage: Reported, billing: Billing) -> Self {
        Self {
            input: usage.input.get(),
            cache_read: usage.cache_read.get(),
            cache_write: usage.cache_write.get(),
            cache_write_1h: usage.cache_write_1h.get(),
            output: usage.output.get(),
            reasoning: usage.reasoning.get(),
            billed_usd: billing.billed,
            estimated_usd: billing.estimated,
            tier: billing.tier,
            regional: billing.is_regional,
            searches: billing.searches,
            ..Self::default()
        }
    }

    pub fn restore(&self, redactor: &Redactor) -> Call {
        let mut call = Call {
            requested: redactor.name(&self.requested),
            answered: redactor.name(&self.answered),
            provider: redactor.name(&self.provider),
            finish_reason: redactor.name(&self.finish_reason),
            reported: Reported {
                input: self.input.into(),
                cache_read: self.cache_read.into(),
                cache_write: self.cache_write.into(),
                cache_write_1h: self.cache_write_1h.into(),
                output: self.output.into(),
                reasoning: self.reasoning.into(),
            },
            partial_output: self.partial_output,
            first_token: self.first_token.map(|wait| wait.min(LATEST_TIME)),
            attempt: self.attempt,
            scope: self.scope.and_then(|scope| NonZeroU32::new(scope.0 as u32)),
            ..Call::default()
        };
        let is_possible = |usd: &f64| (0.0..HIGHEST_BILL).contains(usd);
        call.set_billing(Billing {
            billed: self.billed_usd.filter(is_possible),
            estimated: self.estimated_usd.filter(is_possible),
            tier: self.tier,
            is_regional: self.regional,
            searches: self.searches,
        });
        call
    }
}

impl<'a> TotalRecord<'a> {
    pub fn of(total: &'a StatedTotal) -> Self {
        Self {
            key: Hex(total.key),
            span: Cow::Borrowed(&total.span),
            from: total.from,
            until: total.until,
            call: CallRecord {
                requested: Cow::Borrowed(&total.model),
                ..CallRecord::of_figures(total.usage, total.billing)
            },
        }
    }

    pub fn restore(&self, redactor: &Redactor) -> StatedTotal {
        let call = self.call.restore(redactor);
        StatedTotal {
            key: self.key.0,
            span: redactor.id(&self.span),
            usage: call.reported,
            billing: call.billing(),
            model: call.requested,
            from: self.from,
            until: self.until,
        }
    }
}
