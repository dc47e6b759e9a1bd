#!/usr/bin/env python3
"""Stores a secret through kazoo, and shows it beside what the host's transaction log holds.

Then it changes the secret, rolls the host's data back, and shows that no client gets the old one.
At last it verifies the receipt of that change, with every server stopped.
"""

import logging
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kazoo.client import KazooClient
from kazoo.handlers.threading import KazooTimeoutError

PATH = "/payments/database-password"
SECRET = b"correct horse battery staple"
NEW_SECRET = b"tr0ub4dor"
COMMAND = "dist/bin/securekeeper"
WIDTH = 44


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return min(int(probe.getsockname()[1]), 65436)


@contextmanager
def connected(folder: Path, port: int, seconds: int = 60) -> Iterator[KazooClient]:
    client = KazooClient(
        f"127.0.0.1:{port}",
        use_ssl=True,
        ca=str(folder / "client/ca.pem"),
        certfile=str(folder / "client/cert.pem"),
        keyfile=str(folder / "client/key.pem"),
    )
    client.start(timeout=seconds)
    try:
        yield client
    finally:
        client.stop()


@contextmanager
def running(ready: str, *arguments: object) -> Iterator[None]:
    """Runs a command of SecureKeeper's, from when it prints a line with the text `ready`."""
    with tempfile.NamedTemporaryFile() as log:
        command = [COMMAND, *map(str, arguments)]
        with subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT) as process:
            try:
                deadline = time.monotonic() + 120
                while ready not in Path(log.name).read_text():
                    if process.poll() is not None or time.monotonic() > deadline:
                        sys.exit(f"{Path(log.name).read_text()}\nThere was no line with '{ready}'.")
                    time.sleep(0.05)
                yield
            finally:
                process.terminate()


def logged_create(log: bytes) -> tuple[str, bytes]:
    """The path of two names in a transaction log, and the data that follows it."""
    path = re.search(rb"(/[\w-]{43,}){2}(?=\0)", log)
    if not path:
        sys.exit("The transaction log has no encrypted path.")
    (size,) = struct.unpack_from(">I", log, path.end())
    return path[0].decode(), log[path.end() + 4 :][:size]


def show(label: str, client: str, host: str) -> None:
    for start in range(0, len(host), WIDTH):
        print(f"{label:6}{client:32}{host[start : start + WIDTH]}")
        label = client = ""


def show_secrecy(host: Path, read_back: bytes) -> bool:
    path, data = logged_create((host / "data/version-2/log.1").read_bytes())
    print(f"\n{'':6}{'The client sees':32}The host holds (data/version-2/log.1)")
    show("path", PATH, path)
    show("data", read_back.decode(), data.hex())
    files = [file.read_bytes() for file in host.rglob("*") if file.is_file()]
    secrets = [SECRET, *PATH.encode().split(b"/")[1:]]
    leaks = sum(any(secret in file for secret in secrets) for file in files)
    print(f"\n{leaks} of the host's {len(files)} files hold the secret or either name.")
    return leaks == 0 and read_back == SECRET


def show_refusal(folder: Path, port: int) -> bool:
    logging.getLogger("kazoo").setLevel(logging.CRITICAL)
    with (
        running("ready", "witness", "--dir", folder / "witness-1"),
        running("serves no client", "server", folder / "server-1/zoo.cfg"),
    ):
        sys.stdout.flush()
        subprocess.run([COMMAND, "status", f"127.0.0.1:{port}"], check=False)
        try:
            with connected(folder, port, seconds=2) as client:
                print(f"\nA client has read {client.get(PATH)[0]!r}.")
                return False
        except KazooTimeoutError:
            print("\nNo client can connect, so none is given the old password.")
            return True


def show_receipt(folder: Path, receipt: bytes) -> bool:
    (folder / "receipt").write_bytes(receipt)
    (folder / "password").write_bytes(NEW_SECRET)
    print("\nThe client has a receipt for its change. Anyone can check it offline:\n", flush=True)
    verify = [COMMAND, "receipt", "verify", f"{folder}/receipt", f"--data={folder}/password"]
    trust = f"--trust={folder}/client/witnesses.txt"
    return subprocess.run([*verify, trust], check=False).returncode == 0


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        data = folder / "server-1/data"
        dev = ["dev", "--verified", "--replicas=1", f"--dir={name}", f"--port={port}"]
        with running("Ctrl-C", *dev), connected(folder, port) as client:
            client.create(PATH, SECRET, makepath=True)
            hidden = show_secrecy(data.parent, client.get(PATH)[0])
            shutil.copytree(data, folder / "old-data")
            zxid = client.set(PATH, NEW_SECRET).mzxid
            receipt = client.get(f"/zookeeper/securekeeper/receipts/{zxid:#x}")[0]
        print(
            "\nThe client changes the password. The host then restarts from its data of before.\n"
        )
        shutil.rmtree(data)
        (folder / "old-data").rename(data)
        refused = show_refusal(folder, port)
        sys.exit(0 if show_receipt(folder, receipt) and refused and hidden else 1)


if __name__ == "__main__":
    main()
