"""Runs commands, each with a folder, a process group and a time limit of its own."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path

import loopback


@dataclass(frozen=True)
class Job:
    command: list[str]
    seconds: int
    environment: dict[str, str] = field(default_factory=dict)


class Jobs:
    def __init__(self, isolated: bool) -> None:
        self._prefix = loopback.PREFIX if isolated else []
        self._lock = threading.Lock()
        self._running: set[int] = set()
        self._stopped = False

    def run(self, job: Job, folder: Path) -> None:
        """Leaves the output in `folder`/log, and no process and nothing in `folder`/tmp."""
        scratch = folder / "tmp"
        scratch.mkdir(parents=True)
        with self._lock, (folder / "log").open("w") as log:
            if self._stopped:
                raise InterruptedError
            process = subprocess.Popen(
                self._prefix + job.command,
                cwd=folder,
                env=os.environ | job.environment | {"TMPDIR": str(scratch)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                preexec_fn=os.setpgrp,
            )
            self._running.add(process.pid)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(job.seconds)
        with self._lock:
            _kill_group(process.pid)
            self._running.remove(process.pid)
        process.wait()
        shutil.rmtree(scratch, ignore_errors=True)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for leader in self._running:
                _kill_group(leader)


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
