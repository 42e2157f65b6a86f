"""The form on a site's page. Whichever button sends it, every text that was edited is saved."""

from collections.abc import Mapping

from aggregator.errors import InputError, Message
from aggregator.store.db.database import Database
from aggregator.store.directory import curation
from aggregator.store.directory.curate import MARKS, curate
from aggregator.store.directory.lookup import listed_site


def own_words(said: curation.Curation) -> dict[str, str]:
    """By field. Each field has the name of the action that saves it."""
    return {"note": said.note, "rename": said.title, "describe": said.description}


class SiteForm:
    """Carries out a posted form. A text that is refused is kept, and stops nothing else."""

    def __init__(self, db: Database, name: str, fields: Mapping[str, str]) -> None:
        self._db, self._fields = db, fields
        self._site, self.domain = listed_site(db, name)
        self.unsaved: dict[str, str] = {}
        self.errors: dict[str, str] = {}
        self.has_conflict = False

    def submit(self) -> None:
        with self._db.transaction():
            for field, stored in own_words(curation.load(self._db, self._site)).items():
                if field in self._fields:
                    self._save(field, stored)
        action, topic = self._fields.get("action", ""), self._fields.get("add-topic", "")
        if action == "add-topic" or (action.startswith("save") and topic.strip()):
            self._try("add-topic", topic)
        elif topic:
            self.unsaved["add-topic"] = topic
        if "remove-topic" in self._fields:
            self._try("remove-topic", self._fields["remove-topic"])
        if action in MARKS:
            self._try(action)

    def _save(self, field: str, stored: str) -> None:
        typed, seen = self._fields[field], self._fields.get(f"seen-{field}", "")
        if typed in (seen, stored):
            return
        if seen == stored or not stored:
            self._try(field, typed)
            return
        self.has_conflict = True
        if field == "note":
            self.unsaved[field] = f"{stored}\n\n{typed}"
            self.errors[field] = Message(
                "The note was changed elsewhere. Both texts are here: edit them, and save."
            )
        else:
            self.unsaved[field] = typed
            self.errors[field] = Message(
                "It was changed elsewhere to {text!r}. Save again to replace that.", text=stored
            )

    def _try(self, action: str, text: str = "") -> None:
        try:
            curate(self._db, self.domain, action, text)
        except InputError as error:
            self.unsaved[action], self.errors[action] = text, error.args[0]
