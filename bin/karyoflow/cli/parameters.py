"""Click options made from `Options`, so that no default or limit is written twice."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import Field, astuple, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from karyoflow.environment import limit_threads
from karyoflow.options import Options, Paths, value_type
from karyoflow.store.outdir import refuse_replacing

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUT = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
NAME = click.Path(path_type=Path)

Command = Callable[..., None]


class FileList(click.types.StringParamType):
    """A text that `Options` expands into files."""

    name = "files"


def click_type(option: Field, opened: bool) -> Any:
    limits = option.metadata
    if "choices" in limits:
        return click.Choice(limits["choices"])
    if value_type(option) is Path:
        return FILE if opened else NAME
    if value_type(option) == Paths:
        return FileList()
    if value_type(option) is int:
        return click.IntRange(limits.get("minimum"), limits.get("maximum"))
    return value_type(option)


def paths_among(values: Iterable[Any]) -> Iterator[Path]:
    for value in values:
        if isinstance(value, tuple):
            yield from paths_among(value)
        elif isinstance(value, Path):
            yield value


def with_options(*steps: str, accept_all: bool = False) -> Callable[[Command], Command]:
    """Give a command `--threads` and the options that `steps` read, as its one argument `options`.

    With `accept_all` it takes the others too, to check or record them. Their files need not exist.
    """

    def is_read(option: Field) -> bool:
        return any(step in option.metadata["stages"] for step in steps)

    chosen = [
        option for option in fields(Options) if accept_all or is_read(option) or option.name == "threads"
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_gathered_options(**arguments: Any) -> None:
            values = {option.name: arguments.pop(option.name) for option in chosen}
            options = Options(**{name: value for name, value in values.items() if value != ()})
            limit_threads(options)
            if "out" in arguments:
                given = [*(value for name, value in arguments.items() if name != "out"), *astuple(options)]
                refuse_replacing(paths_among(given), [arguments["out"]])
            command(options=options, **arguments)

        for option in reversed(chosen):
            click.option(
                "--" + option.name.replace("_", "-"),
                type=click_type(option, is_read(option)),
                default=option.default,
                multiple=value_type(option) == Paths,
                show_default=True,
                help=option.metadata["help"],
            )(with_gathered_options)
        return with_gathered_options

    return decorate
