//! For logs that repeat the whole conversation with every model call. Each message is stored once
//! for its thread, and referred to after that.

use super::piece::Piece;
use super::span::SpanHandle;
use super::texts::MessageKey;
use crate::archive::Entry;
use crate::hash::hash;
use crate::model::{Direction, PartRef, Role};

impl SpanHandle<'_, '_> {
    /// The messages that a model call was sent. Those since the last answer are its own input.
    pub fn add_history(&mut self, pieces: &[Piece]) {
        self.note_first_prompt(pieces.iter());
        self.continue_history(Vec::new(), pieces);
    }

    pub(super) fn note_first_prompt<'p>(
        &mut self,
        mut pieces: impl Iterator<Item = &'p Piece<'p>>,
    ) {
        if let Some(asked) = pieces.find(|piece| piece.role == Role::User) {
            self.note_prompt(&asked.text);
        }
    }

    /// Records a history that starts with messages that are stored already.
    pub(super) fn continue_history(&mut self, mut entries: Vec<Entry<PartRef>>, pieces: &[Piece]) {
        if pieces.is_empty() {
            return;
        }
        let last_answer = pieces.iter().rposition(Piece::is_from_model);
        let (old, new) = pieces.split_at(last_answer.map_or(0, |index| index + 1));
        for piece in old {
            entries.extend(self.old_message(piece).map(single));
        }
        for piece in new {
            entries.extend(self.new_message(piece).map(single));
        }

        if let Some(writer) = &mut self.texts.writer {
            let links = writer.history(self.at.slot(), &entries);
            self.append(Role::History, &new.len().to_string(), &links);
        }
    }

    /// A piece of the model's answer, which later calls will repeat as history.
    pub fn add_answer(&mut self, piece: &Piece) {
        self.add_piece(piece);
        if !piece.text.trim().is_empty() {
            let part = self.last_part();
            let key = self.message_key(piece);
            self.texts.stored_messages.insert(key, part);
        }
    }

    pub(super) fn old_message(&mut self, piece: &Piece) -> Option<PartRef> {
        let key = self.message_key(piece);
        if let Some(&stored) = self.texts.stored_messages.get(&key) {
            return stored;
        }
        let text = self.texts.hide(piece.role, &piece.text);
        self.store_message(key, piece, &text)
    }

    /// A new message is measured as this call's input, even if the same words were sent before.
    fn new_message(&mut self, piece: &Piece) -> Option<PartRef> {
        let hidden = self.texts.hide_uncounted(piece.role, &piece.text);
        self.span_mut()
            .input
            .add(Direction::Input, hidden.text.len(), &hidden.text);

        let key = self.message_key(piece);
        if let Some(&stored) = self.texts.stored_messages.get(&key) {
            return stored;
        }
        self.texts.secrets += hidden.secrets;
        self.store_message(key, piece, &hidden.text)
    }

    fn store_message(&mut self, key: MessageKey, piece: &Piece, text: &str) -> Option<PartRef> {
        let part = self.write(piece.role, &piece.label, text, None);
        self.texts.stored_messages.insert(key, part);
        part
    }

    fn message_key(&self, piece: &Piece) -> MessageKey {
        MessageKey(hash((self.at.slot(), piece)))
    }
}

fn single(place: PartRef) -> Entry<PartRef> {
    Entry { place, count: 1 }
}
