"""The command line. Usage errors exit with 2 and expected failures with 1, both without a traceback."""

import logging
import os
import pkgutil
from pathlib import Path
from typing import Any

import click

from karyoflow import __version__
from karyoflow.environment import collect_garbage_seldom, ensure_home, log_to_stderr
from karyoflow.errors import KaryoflowError, MachineError, describe
from karyoflow.steps import STEPS

# The module of each command. Commands import libraries only when they run, so that --help is instant.
COMMANDS = {
    "run": "run",
    "demo": "run",
    "plot": "plot",
    "explore": "explore",
    "split": "split",
    "simulate": "simulate",
    "evaluate": "evaluate",
    "versions": "versions",
    **dict.fromkeys(STEPS, "steps"),
}


class Commands(click.Group):
    """Loads a command when it is used, and turns its expected failures into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return pkgutil.resolve_name(f"karyoflow.cli.{COMMANDS[cmd_name]}:{cmd_name}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KaryoflowError as error:
            if not ctx.params["failure_to"]:
                raise click.ClickException(str(error)) from error
            if isinstance(error, MachineError):
                click.echo(f"Error: {error}", err=True)
                ctx.exit(os.EX_UNAVAILABLE)
            ctx.params["failure_to"].write_text(str(error), encoding="utf-8")
        except (OSError, MemoryError) as error:
            raise click.ClickException(describe(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="karyoflow")
@click.option("--quiet", is_flag=True, help="Print warnings and errors only.")
@click.option(
    "--failure-to",
    type=click.Path(dir_okay=False, path_type=Path),
    help="For schedulers: write a fault of the data to this file and exit with 0. "
    "A fault of the machine exits with 69.",
)
def main(quiet: bool, failure_to: Path | None) -> None:
    """Tumour clones and copy number at 20 kb from single-cell DNA sequencing.

    Start with `karyoflow demo`, then `karyoflow run`. The commands from `plan` on are the steps of a run.
    """
    collect_garbage_seldom()
    ensure_home()
    log_to_stderr(logging.WARNING if quiet else logging.INFO)
