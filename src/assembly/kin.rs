//! Which files may have a run in common. It errs towards saying so, and counts the files that
//! others stand for too, since their text is in the archive.

use super::trials::TrialFolders;
use crate::hash::hash;
use crate::layout::split_folder;
use crate::model::{Alias, Fragment, Head, Map, Place};

/// For each file, a number that is equal for all that are linked by their runs.
pub fn families(files: &[&[Fragment]]) -> Vec<usize> {
    let heads = files
        .iter()
        .copied()
        .flatten()
        .map(|fragment| &fragment.head);
    let trials = TrialFolders::of(heads);

    let mut families = Families((0..files.len()).collect());
    let mut file_by_link = Map::default();
    for (file, fragments) in files.iter().enumerate() {
        for link in fragments
            .iter()
            .flat_map(|fragment| links(&fragment.head, &trials))
        {
            let first = *file_by_link.entry(link).or_insert(file);
            families.join(first, file);
        }
    }
    (0..files.len()).map(|file| families.leader(file)).collect()
}

/// All that a fragment may be called, and all that it calls others.
fn links(head: &Head, trials: &TrialFolders) -> Vec<Alias> {
    let mut links = head.children.clone();
    let threads = [
        Some(&head.thread),
        head.parent.as_ref(),
        trials.trial_of(head),
        head.about.forked_from.as_ref(),
    ];
    links.extend(threads.into_iter().flatten().map(Alias::of_thread));
    if head.is_session {
        links.push(Alias::of_file(&head.file));
    }
    // A report finds its run by the task.
    if head.place == Place::Report || head.about.passed.is_none() {
        links.extend(
            head.about
                .task
                .iter()
                .map(|task| Alias(hash(("task", task.key())))),
        );
    }
    match head.place {
        Place::Trial { totals } | Place::Trajectory { totals } => links.extend(totals.map(Alias)),
        Place::SessionFolder => links.push(Alias(hash((head.input, split_folder(&head.file).0)))),
        Place::Anywhere | Place::Original | Place::MayBeData | Place::Report | Place::Output => {}
    }
    links
}

/// Each file points to another of its family, and the leader to itself.
struct Families(Vec<usize>);

impl Families {
    fn leader(&mut self, mut file: usize) -> usize {
        while self.0[file] != file {
            self.0[file] = self.0[self.0[file]];
            file = self.0[file];
        }
        file
    }

    fn join(&mut self, one: usize, other: usize) {
        let leader = self.leader(other);
        self.0[leader] = self.leader(one);
    }
}
