#!/usr/bin/env python3
"""Stores a secret through kazoo, and shows it beside what the host's transaction log holds."""

import re
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from kazoo.client import KazooClient

PATH = "/payments/database-password"
SECRET = b"correct horse battery staple"
WIDTH = 44


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return min(int(probe.getsockname()[1]), 65436)


def store_and_read(folder: Path, port: int) -> bytes:
    client = KazooClient(
        f"127.0.0.1:{port}",
        use_ssl=True,
        ca=str(folder / "ca.pem"),
        certfile=str(folder / "cert.pem"),
        keyfile=str(folder / "key.pem"),
    )
    client.start(timeout=60)
    client.create(PATH, SECRET, makepath=True)
    data: bytes = client.get(PATH)[0]
    client.stop()
    return data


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


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        command = [
            "dist/bin/securekeeper",
            "dev",
            "--replicas=1",
            f"--dir={name}",
            f"--port={port}",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as dev:
            try:
                if not any(line.startswith("ready") for line in dev.stdout or []):
                    sys.exit("The server did not start.")
                read_back = store_and_read(folder / "client", port)
            finally:
                dev.terminate()
        host = folder / "server-1"
        path, data = logged_create((host / "data/version-2/log.1").read_bytes())
        print(f"\n{'':6}{'The client sees':32}The host holds (data/version-2/log.1)")
        show("path", PATH, path)
        show("data", read_back.decode(), data.hex())
        files = [file.read_bytes() for file in host.rglob("*") if file.is_file()]
        secrets = [SECRET, *PATH.encode().split(b"/")[1:]]
        leaks = sum(any(secret in file for secret in secrets) for file in files)
        print(f"\n{leaks} of the host's {len(files)} files hold the secret or either name.")
        sys.exit(1 if leaks or read_back != SECRET else 0)


if __name__ == "__main__":
    main()
