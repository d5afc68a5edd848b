"""The `gst-bench` command: arguments in, tables out.

Each module in `commands/` is one command. Its docstring is the help, `add_arguments(parser)` declares the
flags, and `run(args)` does the work and may return an exit status. All of them load for `--help`, so
they import anything heavy inside `run`.
"""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from gstkit import __version__
from gstkit.cli import commands
from gstkit.errors import InputError

__all__ = ["main"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gst-bench",
        description="Load, generate, run and score GST-Bench.",
        epilog="`gst-bench COMMAND --help` explains a command.",
    )
    parser.add_argument("--version", action="version", version=f"gst-bench {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        text = module.__doc__ or ""
        command = choices.add_parser(
            found.name.rstrip("_").replace("_", "-"),
            help=text.partition("\n")[0].replace("%", "%%"),
            description=text,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(_command=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return args._command(args) or 0
    except KeyboardInterrupt:
        print("gst-bench: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader (`| head`) has gone. Without this, Python complains again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"gst-bench: {error}", file=sys.stderr)
        return 1
