"""The `gst-bench` command: arguments in, tables out.

Each module in `commands/` is one command. Its docstring is the help, `add_arguments(parser)` declares the
flags, and `run(args)` does the work and may return an exit status. All of them load for `--help`, so
they import anything heavy inside `run`.
"""

import argparse
import errno
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from gstkit import __version__
from gstkit.cli import commands
from gstkit.errors import InputError, with_flags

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
        status = args._command(args) or 0
        sys.stdout.flush()  # So that a failure to write the output is handled below, not at exit.
        return status
    except KeyboardInterrupt:
        print("gst-bench: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        _drop_output()  # The reader (`| head`) has gone.
        return 141
    except InputError as error:
        print(f"gst-bench: {error.for_commands or with_flags(str(error))}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"gst-bench: {_explained(error)}", file=sys.stderr)
        return 1


def _explained(error: OSError) -> str:
    path = error.filename
    try:
        sys.stdout.flush()
    except OSError:
        _drop_output()
        path = path or "standard output"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        what = path or "the output"
        return f"cannot write {what}: {error.strerror}. Free some space, and run the command again"
    return f"{path}: {error.strerror}" if path and error.strerror else str(error)


def _drop_output() -> None:
    """Without this, Python complains again when it flushes standard output at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
