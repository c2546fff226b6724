"""How the command speaks: results on standard output, all else in plain lines on standard error."""

import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from traceback import walk_stack
from types import FrameType

from spikefront import thread_warnings
from spikefront.errors import SpikefrontError

# As a shell reports a program that SIGINT or SIGPIPE has ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


def note(*lines: object) -> None:
    """Print lines on standard error, above the progress bar if there is one."""
    from tqdm import tqdm

    with suppress(OSError):  # A log on a full disk must not hide the message's cause.
        tqdm.write("\n".join(map(str, lines)), file=sys.stderr)


def run_plainly(command: Callable[[], None]) -> int:
    """Run a command and return its exit status. Only a bug ends in a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _plain_warnings(), _dependable_ctrl_c():
            try:
                command()
            finally:
                sys.stdout.flush()
    except KeyboardInterrupt:
        note("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        _drop_unwritten_output()
        return PIPE_CLOSED
    except SpikefrontError as error:
        note(f"error: {error}")
    except MemoryError:
        note("error: Out of memory. Try fewer samples, a smaller --population or fewer --jobs.")
    except OSError as error:
        _drop_unwritten_output()
        place = f"{error.filename}: " if error.filename else ""
        note(f"error: {place}{error.strerror or error}.", *getattr(error, "__notes__", ()))
    else:
        return 0
    return 1


def _drop_unwritten_output() -> None:
    """Python flushes standard output again at exit, and would complain again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _plain_warnings() -> Iterator[None]:
    shown: set[str] = set()

    def show(message: str) -> None:
        if (line := f"warning: {' '.join(message.split())}") not in shown:
            shown.add(line)
            note(line)

    with thread_warnings.redirected(show):
        logging.disable(logging.ERROR)  # Dask logs the traceback of what it then raises.
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)


@contextmanager
def _dependable_ctrl_c() -> Iterator[None]:
    """Let Ctrl-C end the block with `KeyboardInterrupt`, wherever it strikes."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed, report = [], sys.unraisablehook

    def press_soon() -> None:
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()

    def interrupt(_: int, frame: FrameType | None) -> None:
        pressed.append(True)
        if not any(caller.f_code is press_again.__code__ for caller, _ in walk_stack(frame)):
            raise KeyboardInterrupt
        press_soon()  # The hook below would lose it too.

    def press_again(dropped: sys.UnraisableHookArgs) -> None:
        # Python prints and drops what is raised in a finalizer, and each import runs some.
        if dropped.exc_type is KeyboardInterrupt:
            press_soon()
        else:
            report(dropped)

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = press_again
    try:
        yield
    except Exception as error:
        # A library that is loading turns it into an error of its own.
        if pressed and not isinstance(error, OSError):
            raise KeyboardInterrupt from error
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.unraisablehook = report
