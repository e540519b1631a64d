"""Exit codes. To CI, 1 means that a gate failed, so every other fault is one line and exit 2."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import click

from stylecode.errors import InputError
from stylecode.render.formats import printable

FAULT, INTERRUPTED = 2, 130
_GRACE = 0.5  # the seconds that work gets, after Ctrl-C, to remove its drafts and locks


def fail(message: str) -> NoReturn:
    with suppress(OSError):  # standard error may be the very thing that is broken
        click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(FAULT)


@contextmanager
def in_one_line() -> Iterator[None]:
    """Report bad input and faults of the machine, before click gives them exit codes of its own."""
    try:
        yield
    except InputError as error:
        fail(error.message)
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "stylecode"
        fail(f"{' '.join(error.format_message().split())} See `{command} --help`.")
    except OSError as error:
        cause = (error.strerror or "a file could not be read or written").lower()
        fail(f"{error.filename}: {cause}." if error.filename else f"{cause}.")
    except MemoryError:
        fail("out of memory. Split the input, or give the command more memory.")
    except EOFError:
        fail("an input ends too early. It may be cut short or damaged.")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


@contextmanager
def as_a_process() -> Iterator[None]:
    """Also report bugs, and end at once. All output is flushed as it is written, so this waits for
    no thread, retries no broken stream, and spares the 30 ms that Python takes to free its memory.
    """
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # and is not ignored
        signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    except SystemExit as stop:
        os._exit(stop.code if isinstance(stop.code, int) else FAULT if stop.code else 0)
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)
    except BaseException as bug:  # a panic in a Rust library is no Exception
        with suppress(SystemExit):
            fail(_unforeseen(bug))
        os._exit(FAULT)


def _interrupt(*_: object) -> NoReturn:
    threading.Timer(_GRACE, os._exit, [INTERRUPTED]).start()
    raise KeyboardInterrupt


def _unforeseen(error: BaseException) -> str:
    """Its type, and the last line of ours that ran. Its own message may quote a patient's data."""
    if isinstance(error, ImportError):
        library = error.name or "a library"
        return f"{library} could not be loaded. Check the installation, and any limit on memory."
    package = Path(__file__).parents[1]
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if Path(frame.filename).is_relative_to(package)][-1]
    place = f"{Path(last.filename).relative_to(package)}, line {last.lineno}"
    return f"a bug in stylecode: {type(error).__name__} at {place}. Please report it."
