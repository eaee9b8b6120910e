//! Reads the inputs into plans for runs, and makes any one run from its plan.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Progress, Settings};
use crate::analysis::analyse;
use crate::assembly::{self, Member, Plan};
use crate::formats::{Harvest, Keep, Reading, read_file};
use crate::input::discover::{self, InputFile, Listing};
use crate::input::{read_text, results};
use crate::model::units::plural;
use crate::model::{Map, Notice, Notices, Run, hash};
use crate::output::MANIFEST;
use crate::output::cache::Cache;
use crate::redact::{Content, Text};

/// The files of a batch, and of its baseline.
pub struct Inputs {
    sides: Vec<Side>,
}

struct Side {
    shown: String,
    listing: Listing,
    results: Option<PathBuf>,
}

/// No input held a run. The notices say what they held instead.
#[derive(Debug)]
pub struct NoTraces {
    inputs: String,
    pub notices: Notices,
}

impl std::fmt::Display for NoTraces {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "no readable trace in {}; `tracesite --help` lists the formats",
            self.inputs
        )
    }
}

impl std::error::Error for NoTraces {}

impl Inputs {
    /// Either side is left out of the other if it lies inside it.
    pub fn list(
        inputs: &[PathBuf],
        baseline: Option<&Path>,
        results: Option<&Path>,
        mut excluded: Vec<PathBuf>,
    ) -> Result<Self> {
        let baseline: Vec<_> = baseline.into_iter().map(Path::to_owned).collect();
        excluded.extend(results.and_then(|path| path.canonicalize().ok()));
        let side = |own: &[PathBuf], other: &[PathBuf], results: Option<&Path>| {
            let others = other.iter().filter_map(|path| path.canonicalize().ok());
            Side::list(
                own,
                &others.chain(excluded.iter().cloned()).collect::<Vec<_>>(),
                results,
            )
        };
        let mut sides = vec![side(inputs, &baseline, results)?];
        sides.extend(
            (!baseline.is_empty())
                .then(|| side(&baseline, inputs, None))
                .transpose()?,
        );
        Ok(Self { sides })
    }

    /// Two inputs that may overlap. A is read as B's baseline, so that runs with the same id stay apart.
    pub fn pair(a: &Path, b: &Path) -> Result<Self> {
        Ok(Self {
            sides: vec![
                Side::list(&[b.into()], &[], None)?,
                Side::list(&[a.into()], &[], None)?,
            ],
        })
    }
}

impl Side {
    fn list(paths: &[PathBuf], excluded: &[PathBuf], results: Option<&Path>) -> Result<Self> {
        let shown = paths
            .iter()
            .map(|path| path.display().to_string())
            .collect::<Vec<_>>()
            .join(", ");
        Ok(Self {
            shown,
            listing: discover::list(paths, excluded, MANIFEST)?,
            results: results.map(Path::to_owned),
        })
    }
}

pub struct Batch<'a> {
    pub settings: &'a Settings,
    pub cache: &'a Cache<'a>,
    inputs: &'a Inputs,
    /// The batch's, then the baseline's.
    pub plans: Vec<Plan>,
    baseline_from: usize,
    pub notices: Notices,
    /// Redacted Markdown, by side, input, and path without `.notes.md`. An input's own is under the empty path.
    notes: Map<(usize, usize, String), String>,
}

impl<'a> Batch<'a> {
    pub fn read(
        inputs: &'a Inputs,
        settings: &'a Settings,
        cache: &'a Cache<'a>,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin(
            "Reading",
            inputs
                .sides
                .iter()
                .flat_map(|side| &side.listing.files)
                .map(|file| file.size)
                .sum(),
        );
        let (plans, notices, notes) = Default::default();
        let mut batch = Self {
            settings,
            cache,
            inputs,
            plans,
            baseline_from: usize::MAX,
            notices,
            notes,
        };
        for (number, side) in inputs.sides.iter().enumerate() {
            let (mut plans, mut notices) = batch.read_side(side, progress)?;
            batch.read_results(side, &mut plans, &mut notices)?;
            batch.read_notes(number, &mut notices);
            if number > 0 {
                batch.baseline_from = batch.plans.len();
                let all = notices
                    .problems
                    .iter_mut()
                    .chain(&mut notices.cautions)
                    .chain(&mut notices.skipped);
                all.for_each(|notice| {
                    notice.message =
                        Text::composed(format_args!("{} (in the baseline)", notice.message))
                });
            }
            batch.plans.append(&mut plans);
            batch.notices.absorb(notices);
        }
        Ok(batch)
    }

    fn notice(&self, file: &str, message: &str) -> Notice {
        Notice {
            file: self.settings.redactor.path(file),
            message: self.settings.redactor.name(message),
        }
    }

    fn read_side(&self, side: &Side, progress: &Progress) -> Result<(Vec<Plan>, Notices)> {
        let files = &side.listing.files;
        let read = |file: &InputFile| self.harvest(file).inspect(|_| progress.advance(file.size));
        let harvests: Vec<Harvest> = files
            .par_iter()
            .with_max_len(1)
            .map(read)
            .collect::<Result<_>>()?;
        let listed = |list: &[(String, String)]| {
            let mut notices: Vec<_> = list
                .iter()
                .map(|(file, cause)| self.notice(file, cause))
                .collect();
            notices.sort();
            notices
        };
        let mut notices = Notices {
            problems: listed(&side.listing.unreadable),
            skipped: listed(&side.listing.skipped),
            ..Notices::default()
        };
        let mut members =
            Vec::with_capacity(harvests.iter().map(|harvest| harvest.fragments.len()).sum());
        for (source, harvest) in harvests.into_iter().enumerate() {
            let member = |fragment| Member::new(fragment, files[source].input, source);
            members.extend(harvest.fragments.into_iter().map(member));
            notices.absorb(harvest.notices);
        }
        let plans = assembly::plans(
            members,
            &|blob| self.cache.store.get(blob),
            &mut notices.skipped,
        )?;
        if plans.is_empty() {
            return Err(NoTraces {
                inputs: side.shown.clone(),
                notices,
            }
            .into());
        }
        Ok((plans, notices))
    }

    fn harvest(&self, file: &InputFile) -> Result<Harvest> {
        let key = hash((&file.path, &file.name, file.stamp));
        if let Some(harvest) = self.cache.recall(key) {
            return Ok(harvest);
        }
        self.settings.prices.prepare();
        self.cache.run((!file.is_fresh).then_some(key), |job| {
            let (redactor, write) = (&self.settings.redactor, |name, content: &str| {
                job.write_chunk(name, content)
            });
            let keep = if job.has_site() && redactor.content != Content::None {
                Keep::Chunks(&write)
            } else {
                Keep::Nothing
            };
            Ok(read_file(
                file,
                &Reading {
                    redactor,
                    verdicts: &self.settings.config.verdicts,
                    keep,
                    stash: &|body| job.stash(body),
                },
            ))
        })
    }

    /// Applies the file that was asked for, else any `results.*` at the top of an input that is not itself a trace.
    fn read_results(&self, side: &Side, plans: &mut [Plan], notices: &mut Notices) -> Result<()> {
        let is_trace = |file: &InputFile| {
            plans
                .iter()
                .flat_map(|plan| &plan.members)
                .any(|member| *member.head.file == file.name)
        };
        let found = side.listing.files.iter().filter(|file| {
            side.results.is_none() && file.may_be_results() && file.size > 0 && !is_trace(file)
        });
        for path in side
            .results
            .iter()
            .chain(found.map(|file| &file.path))
            .collect::<Vec<_>>()
        {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let parsed = read_text(path).and_then(|text| results::parse(&text));
            let results = match parsed {
                Err(error) if side.results.is_none() => results::Results {
                    rows: Vec::new(),
                    faults: vec![format!("not read as results: {error:#}")],
                },
                parsed => parsed
                    .with_context(|| format!("cannot use the results in {}", path.display()))?,
            };
            notices.skipped.retain(|notice| *notice.file != *name);
            notices
                .problems
                .extend(results.faults.iter().map(|fault| self.notice(&name, fault)));
            let unmatched = assembly::apply_results(
                &results.rows,
                plans,
                &self.settings.config.verdicts,
                &self.settings.redactor,
            );
            let row = |row: &&results::ResultRow| {
                format!(
                    "line {} `{}`",
                    row.line,
                    if row.run.is_empty() {
                        &row.task
                    } else {
                        &row.run
                    }
                )
            };
            if !unmatched.is_empty() {
                let rows: Vec<_> = unmatched.iter().take(10).map(row).collect();
                notices.cautions.push(self.notice(
                    &name,
                    &format!(
                        "no run matches {}: {}",
                        plural(unmatched.len(), "row"),
                        rows.join(", ")
                    ),
                ));
            }
        }
        Ok(())
    }

    fn read_notes(&mut self, side: usize, notices: &mut Notices) {
        for file in &self.inputs.sides[side].listing.notes {
            let name = file.name.to_lowercase();
            let Some(subject) = name
                .strip_suffix(".notes.md")
                .or((name == "notes.md").then_some(""))
            else {
                continue;
            };
            let Ok(text) = read_text(&file.path) else {
                notices
                    .cautions
                    .push(self.notice(&file.name, "these notes could not be read"));
                continue;
            };
            let (text, secrets) = self.settings.redactor.hide(&text);
            notices.secrets += secrets;
            self.notes.insert(
                (side, file.input, subject.into()),
                text.replace("\r\n", "\n"),
            );
        }
    }

    pub fn is_baseline(&self, run: usize) -> bool {
        run >= self.baseline_from
    }

    pub fn has_baseline(&self) -> bool {
        self.inputs.sides.len() > 1
    }

    /// The file that one of a run's fragments came from.
    pub fn source(&self, run: usize, member: &Member) -> &'a InputFile {
        &self.inputs.sides[usize::from(self.is_baseline(run))]
            .listing
            .files[member.source]
    }

    pub fn index_notes(&self) -> String {
        let mut notes: Vec<_> = self
            .notes
            .iter()
            .filter(|((side, _, subject), _)| *side == 0 && subject.is_empty())
            .collect();
        notes.sort();
        notes
            .into_iter()
            .map(|(_, text)| &**text)
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// `NAME.notes.md` goes with `NAME`, `NAME.json`, `NAME.jsonl.zst` and so on.
    pub fn run_notes(&self, run: usize) -> &str {
        let of_member = |member: &Member| {
            let name = self.source(run, member).name.to_lowercase();
            let shorter = |name: &str| {
                name.rfind('.')
                    .filter(|&dot| dot > 0 && !name[dot..].contains('/'))
            };
            let mut ends = std::iter::successors(Some(name.len()), |&end| shorter(&name[..end]));
            ends.find_map(|end| {
                self.notes.get(&(
                    self.is_baseline(run).into(),
                    member.input,
                    name[..end].to_owned(),
                ))
            })
        };
        if self.notes.is_empty() {
            ""
        } else {
            self.plans[run]
                .members
                .iter()
                .find_map(of_member)
                .map_or("", String::as_str)
        }
    }

    pub fn run(&self, run: usize) -> Result<Run> {
        Ok(analyse(
            assembly::merge(&self.plans[run], &|blob| self.cache.store.get(blob))?,
            &self.settings.prices,
        ))
    }
}
