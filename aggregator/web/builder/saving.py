"""The plans in `plans/`, as the builder opens and saves them."""

from pathlib import Path

from aggregator.encoding import decode
from aggregator.errors import InputError, Message
from aggregator.files import storage_errors
from aggregator.learning.drafts import PlanExists, as_text, save_plan
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.outline import has_comments, read_draft
from aggregator.seeker.loader import known_plans, parse_plan


def plan_names() -> list[str]:
    return sorted(name.removesuffix(".json") for name in known_plans())


def saved_text(name: str) -> str | None:
    entry = known_plans().get(f"{name.strip().removesuffix('.json')}.json")
    with storage_errors(Path(str(entry))):
        return decode(entry.read_bytes()) if entry else None


def is_saved(name: str, text: str) -> bool:
    """Whether the plan of that name says the same as this valid one, in whatever layout."""
    saved = saved_text(name)
    if saved is None or saved == text:
        return saved == text
    try:
        parse_plan(saved)
    except InputError:
        return False
    return as_text(read_draft(saved)) == as_text(read_draft(text))


def is_unchanged(name: str, earlier: str | None) -> bool:
    """Whether the file holds nothing but this earlier version, so that no work is lost with it."""
    if earlier is None or has_comments(saved_text(name) or ""):
        return False
    return is_saved(name, earlier)


def save(name: str, text: str, *, replace: bool) -> Path:
    """A file that says the same already is left as it is, with its comments."""
    path = Path("plans", f"{name}.json")
    if not (is_saved(name, text) and path.is_file()):
        try:
            save_plan(path, text, replace=replace)
        except PlanExists:
            message = Message("Another plan is called {name}.", name=name)
            raise BuilderError("plan_exists", message) from None
    return path
