"""`provision.py DIST FOLDER` leaves a replica's sealed keys and a client's folder in FOLDER."""

import sys
from pathlib import Path

import ensemble

if __name__ == "__main__":
    with ensemble.running(Path(sys.argv[1]), Path(sys.argv[2]), replicas=1):
        (Path(sys.argv[2]) / "provisioned").touch()
