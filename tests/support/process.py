"""Background programs on loopback, and waiting for them."""

import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

# Only a hang should reach this, however slow the machine.
PATIENCE_SECONDS = 180

_ports_given: set[int] = set()


def free_port() -> int:
    """A loopback port that is free now, and that no earlier call returned."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = int(probe.getsockname()[1])
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def wait_until[T](condition: Callable[[], T | None], what: str, seconds: float = PATIENCE_SECONDS) -> T:
    """The first true result of `condition`. A refused or broken connection counts as false."""
    deadline, pause, failure = time.monotonic() + seconds, 0.02, None
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except OSError as error:
            failure = error
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
    raise TimeoutError(f"gave up waiting for {what}") from failure


class Process:
    """A running program. Its stdout and stderr are appended to `log`, and it runs in that file's folder."""

    def __init__(self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                command, cwd=log.parent, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def wait_until[T](self, condition: Callable[[], T | None], what: str) -> T:
        """Like the function, but fails at once, with the program's last words, if it has exited."""

        def while_running() -> T | None:
            if self.popen.poll() is not None:
                raise RuntimeError(f"exit code {self.popen.returncode} before {what}:\n{self.output()[-3000:]}")
            return condition()

        return wait_until(while_running, f"{what}; see {self.log}")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Sends the signal and returns the exit code. Harmless once it has exited."""
        self.popen.send_signal(how)
        try:
            return self.popen.wait(PATIENCE_SECONDS)
        finally:
            self.popen.kill()

    def kill(self) -> None:
        self.stop(signal.SIGKILL)
