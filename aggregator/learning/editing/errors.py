"""Why the builder can't do as it is asked."""

from aggregator.errors import InputError, Message


class BuilderError(InputError):
    """Has a `kind` for programs, and a message whose template can be translated."""

    def __init__(self, kind: str, message: Message, field: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.field = field
        """The name of the field at fault."""
