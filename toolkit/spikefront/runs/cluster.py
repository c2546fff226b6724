"""Jobs on the workers of a Dask scheduler."""

import secrets
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

import spikefront
from spikefront import thread_warnings
from spikefront.errors import SpikefrontError


class Cluster:
    """A connection to a scheduler.

    This does not use joblib's Dask backend. That scatters large arguments to the workers, and a
    job fails if the worker that holds one dies. Here the scheduler keeps them, as tasks.
    """

    def __init__(self, address: str):
        try:
            import distributed
        except ImportError:
            raise SpikefrontError(
                "A scheduler needs the optional extra 'cluster'. "
                "Install it with: pip install distributed"
            ) from None
        self._dask: Any = distributed
        self._address = address
        self._sent: dict[int, tuple[Any, Any]] = {}
        if not address.strip():  # Dask would start a cluster of its own.
            raise SpikefrontError("The scheduler's address is empty.")
        try:
            self._client = _connect(self._dask.Client, address)
        except (OSError, ValueError, RuntimeError) as error:
            raise SpikefrontError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        if not self._client.nthreads():
            warnings.warn(f"{address} has no workers yet; waiting.", RuntimeWarning, stacklevel=2)

    def close(self) -> None:
        """Disconnect. The scheduler drops this connection's jobs and keeps running."""
        self._client.close()

    def as_completed(
        self, function: Callable[..., Any], tasks: list[Any], shared: list[Any]
    ) -> Generator[Any]:
        """Yield ``function(*shared, task)`` for each task as it ends."""
        try:
            held = [self._send(value) for value in shared]
            futures = [
                self._submit(partial(_call, spikefront.__version__, function, task), *held)
                for task in tasks
            ]
            for future in self._dask.as_completed(futures, loop=self._client.loop):
                yield future.result()
        except self._dask.KilledWorker as error:
            raise SpikefrontError(
                "One job killed several workers in a row, perhaps for lack of memory. "
                "See the workers' logs."
            ) from error
        except CancelledError as error:
            raise SpikefrontError(f"Lost the Dask scheduler at {self._address}.") from error

    def _send(self, value: Any) -> Any:
        if id(value) not in self._sent:  # The value is kept too, so that its id is not reused.
            self._sent[id(value)] = value, self._submit(lambda: value)
        return self._sent[id(value)][1]

    def _submit(self, function: Callable[..., Any], *futures: Any) -> Any:
        # Values travel inside the function: Dask would search plain arguments for tasks and keys.
        with thread_warnings.filtered("ignore", "Sending large graph"):
            return self._client.submit(function, *futures, key=f"spikefront-{secrets.token_hex(8)}")


def _connect(kind: Any, address: str) -> Any:
    # In two steps, to close a client whose start fails or is interrupted. Left open, it holds up
    # the end of the program for a minute.
    client = kind.__new__(kind)
    try:
        client.__init__(address, set_as_default=False)
    except BaseException:
        client.close()
        raise
    return client


def _call(version: str, function: Callable[..., Any], task: Any, *shared: Any) -> Any:
    if version != spikefront.__version__:
        raise SpikefrontError(
            f"A worker has spikefront {spikefront.__version__}, and this machine has {version}. "
            "Install the same version on both."
        )
    return function(*shared, task)
