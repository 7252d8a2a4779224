"""Finds commands by name, and loads only the one that runs."""

import ast
import importlib
import io
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from podsync import __version__
from podsync.management.failures import explain

COMMANDS = Path(__file__).with_name("commands")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in COMMANDS.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("-", "_")
        if name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"podsync.management.commands.{name}")
        command: click.Command = module.command
        command.help = command.help or module.__doc__
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if self.get_command(ctx, args[0]) is None and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=self.list_commands(ctx), ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in self.list_commands(ctx)])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            # Python flushes stdout once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(128 + signal.SIGPIPE)
        except Exception as error:
            if not (failure := explain(error)):
                raise
            click.echo(f"Error: {failure.message}", err=True)
            ctx.exit(failure.exit_code)


def _summary(name: str) -> str:
    docstring = ast.get_docstring(ast.parse((COMMANDS / f"{name}.py").read_bytes())) or ""
    return " ".join(docstring.partition("\n\n")[0].split())


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="podsync %(version)s")
def cli() -> None:
    """Keeps a podcast catalogue in step with its feeds. `podsync help COMMAND` explains a command."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="podsync")
