"""Why a plan can't be edited or shown as asked."""

from aggregator.errors import InputError, Message


class Problem(InputError):
    """Has a `kind` for programs, and a message whose template can be translated."""

    def __init__(self, kind: str, message: Message, field: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.field = field
        """The name of the field at fault."""
