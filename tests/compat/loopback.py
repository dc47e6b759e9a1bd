"""`loopback.py COMMAND...` runs it in a network namespace that has only its own loopback.

The public suites listen on every address and on fixed ports. In a namespace nobody else can reach
them, they can reach nobody, and any number of them can run side by side.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys

SIOCSIFFLAGS = 0x8914
IFF_UP = 1

PREFIX = ["unshare", "--map-root-user", "--net", sys.executable, os.path.abspath(__file__)]


def is_available() -> bool:
    try:
        return subprocess.run([*PREFIX, "true"], capture_output=True, timeout=60).returncode == 0
    except FileNotFoundError:
        return False


if __name__ == "__main__":
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    os.execvp(sys.argv[1], sys.argv[1:])
