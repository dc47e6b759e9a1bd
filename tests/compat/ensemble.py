"""A real ensemble on loopback, run by `securekeeper dev`."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

LIGHT_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx768m"]
FIRST_PORT = 22181
VERIFIED = "COMPAT_VERIFIED"  # if the environment has this, each ensemble is verified


def wait_for(what: str, probe: Callable[[], T | None], seconds: int = 180) -> T:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.2)
    return found


@dataclass(frozen=True)
class Ensemble:
    folder: Path
    replicas: int
    tenant: str = ""

    @property
    def client(self) -> Path:
        return (self.folder / "tenants" / self.tenant if self.tenant else self.folder) / "client"

    @property
    def connect_string(self) -> str:
        first = int(self.client.with_name("port").read_text()) if self.tenant else FIRST_PORT
        return ",".join(f"localhost:{first + k}" for k in range(self.replicas))

    def server(self, k: int) -> Path:
        return self.folder / f"server-{k}"

    def leader(self) -> int:
        def find() -> int | None:
            return next((k for k in range(1, self.replicas + 1) if _leads(k)), None)

        return wait_for("a leader", find)

    def kill(self, k: int) -> None:
        os.kill(int((self.server(k) / "pid").read_text()), signal.SIGKILL)
        wait_for(f"replica {k} to die", lambda: not (self.server(k) / "pid").exists())

    def replace_leader(self) -> None:
        """Every client loses its connection, since the others stop serving for the election."""
        old = self.leader()
        self.kill(old)
        assert self.leader() != old

    def assert_hidden(self, secrets: list[bytes], visible: bytes) -> None:
        """Finding `visible` in each log shows that the search sees the clients' writes."""
        for k in range(1, self.replicas + 1):
            files = [file for file in self.server(k).rglob("*") if file.is_file()]
            contents = {file: file.read_bytes() for file in files}
            assert any(visible in contents[f] for f in files if f.name.startswith("log."))
            for file, content in contents.items():
                assert not [each for each in secrets if each in content], f"found in {file}"


def _leads(k: int) -> bool:
    try:
        with socket.create_connection(("127.0.0.1", FIRST_PORT + k - 1), timeout=5) as connection:
            connection.sendall(b"srvr")
            return b"Mode: leader" in connection.makefile("rb").read()
    except OSError:
        return False


@contextlib.contextmanager
def running(dist: Path, folder: Path, replicas: int, tenants: str = "") -> Iterator[Ensemble]:
    """The logs of a verified one are kept in the current folder, where alarms.py looks."""
    verified = VERIFIED in os.environ
    command = [str(dist / "bin/securekeeper"), "dev", "--dir", str(folder)]
    command += ["--replicas", str(replicas), "--port", str(FIRST_PORT)]
    command += ["--verified"] if verified else []
    command += ["--tenants", tenants] if tenants else []
    environment = os.environ | {"SECUREKEEPER_JVM_FLAGS": " ".join(LIGHT_JVM)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as dev:
        try:
            assert dev.stdout
            if not any(line.startswith("ready") for line in dev.stdout):
                raise RuntimeError("securekeeper dev ended before it was ready")
            yield Ensemble(folder, replicas)
        finally:
            dev.terminate()
            if verified:
                dev.wait()
                for log in [*folder.glob("server-*/server.log"), *folder.rglob("witness.log")]:
                    shutil.copy(log, "-".join(log.relative_to(folder).parent.parts) + ".log")
