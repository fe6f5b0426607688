"""A connection to a Dask cluster. Effects travel whole, with their decoded assets."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from fxreel import __version__
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError, MachineError, MissingExtra

CONNECT_SECONDS = 5
WORKER_TIMEOUT = 15  # seconds without any worker


def _caller() -> Callable[..., Any]:
    """A nested function travels as code, so the scheduler needs no fxreel, and a worker with
    another one can say so."""

    def call(version: str, module: str, name: str, *arguments: Any) -> Any:
        from importlib import import_module
        from importlib.util import find_spec

        found = import_module("fxreel").__version__ if find_spec("fxreel") else "none"
        if not name:
            return found
        if found != version:
            raise RuntimeError(f"a worker has fxreel {found}; install {version} there")
        return getattr(import_module(module), name)(*arguments)

    return call


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._call = client, address, _caller()

    def failure(self, reason: str) -> MachineError:
        return MachineError(f"--scheduler {self._address}: {reason}")

    def workers(self) -> int:
        """Return how many there are, having waited a while if there is none."""
        deadline = time.monotonic() + WORKER_TIMEOUT
        while not (count := len(self._client.nthreads())):
            if time.monotonic() > deadline:
                raise self.failure(f"has no worker; start one with `dask worker {self._address}`")
            time.sleep(0.2)
        return count

    def check_versions(self) -> None:
        self.workers()
        for worker, found in self._client.run(self._call, "", "", "", on_error="ignore").items():
            if found != __version__:
                raise self.failure(
                    f"worker {worker} has fxreel {found}; install {__version__} there"
                )

    def send(self, effect: Effect) -> Any:
        """Return a future of the pickled effect. As a task, it survives the loss of a worker."""
        import cloudpickle

        with warnings.catch_warnings(action="ignore"):  # Dask warns that the payload is large
            return self._client.submit(bytes, cloudpickle.dumps(effect), pure=False)

    def start(self, function: Callable[..., Any], *arguments: Any) -> Any:
        named = __version__, function.__module__, function.__name__
        return self._client.submit(self._call, *named, *arguments, pure=False)

    def run_on_worker(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function on one worker, beside its tasks. Raises LookupError if that is gone."""
        named = __version__, function.__module__, function.__name__
        with suppress(OSError, KeyError):
            return self._client.run(self._call, *named, *arguments, workers=[worker])[worker]
        raise LookupError(worker)

    def first_done(self, futures: list[Any]) -> Any:
        while not (done := [future for future in futures if future.done()]):
            time.sleep(0.05)
            self.workers()
        return done[0]

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=2)
                self.workers()
        except KilledWorker as error:
            raise self.failure("the work killed several workers; give them more memory") from error
        except RuntimeError as error:
            raise self.failure(str(error)) from error


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise MissingExtra("--scheduler", "cluster", "dask[distributed]") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters is raised
    try:
        with warnings.catch_warnings(action="ignore"):
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler {address}: {error}; write tcp://HOST:PORT") from error
    except (OSError, RuntimeError) as error:
        hint = "check the address, and that `dask scheduler` runs there"
        raise MachineError(f"--scheduler {address}: cannot be reached; {hint}") from error
    cluster = Cluster(client, address)
    try:
        cluster.check_versions()
        yield cluster
    except (CancelledError, ConnectionError, CommClosedError, RuntimeError) as error:
        raise cluster.failure(f"the connection was lost ({error}); check the scheduler") from error
    finally:
        with suppress(Exception):
            client.close(timeout=CONNECT_SECONDS)
