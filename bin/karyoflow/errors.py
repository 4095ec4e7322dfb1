"""Failures that a user can remedy. The command line prints them without a traceback."""


class KaryoflowError(Exception):
    """An expected failure. Its message says what was given, what was expected and what fixes it."""


class InputError(KaryoflowError):
    """One or more problems with the input, reported together."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class MachineError(KaryoflowError):
    """A fault of the machine and not of the data. A scheduler must not remember it as a sample's result."""


EXPECTED = (KaryoflowError, OSError, MemoryError)


def describe(error: Exception) -> str:
    """The message for a failure of any kind."""
    if isinstance(error, MemoryError):
        return f"Out of memory. Rerun with more, or with a larger --bin-size. {error}".strip()
    return str(error) if isinstance(error, EXPECTED) else f"{type(error).__name__}: {error}"
