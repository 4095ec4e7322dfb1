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
