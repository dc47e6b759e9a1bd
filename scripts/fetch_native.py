#!/usr/bin/env python3
"""Brings a pinned library or tool into a folder: fetch_native.py ipp|mbedtls|cbmc FOLDER."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from pathlib import Path

MBEDTLS_VERSION = "3.6.7"
MBEDTLS_SHA256 = "a7e8bcbec0e6f761b4af24f25677626b35f762f68eef79c08677a363212d11f6"
MBEDTLS_RELEASE = (
    "https://github.com/Mbed-TLS/mbedtls/releases/download/"
    f"mbedtls-{MBEDTLS_VERSION}/mbedtls-{MBEDTLS_VERSION}.tar.bz2"
)
DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def fetch_ipp(work: Path) -> Path:
    pins = Path(__file__).with_name("requirements-build.txt")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--require-hashes"]
    subprocess.run([*pip, "-r", str(pins), "-d", str(work)], check=True)
    result = work / "ipp"
    for wheel in work.glob("*.whl"):
        unpacked = work / wheel.stem
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(unpacked)
        shutil.copytree(next(unpacked.glob("*.data/data")), result, dirs_exist_ok=True)
        shutil.copy(next(unpacked.glob("*.dist-info/LICENSE.txt")), result)
    return result


def ask_debian(work: Path, kind: str, suite: str, request: list[str]) -> bool:
    """Downloads into work from this system's mirror, under Debian's signature, and without root."""
    if not shutil.which("apt-get") or not DEBIAN_KEYRING.exists():
        return False
    listing = ["apt-get", "update", "--print-uris"]
    uris = subprocess.run(listing, capture_output=True, text=True, check=False).stdout
    mirror = re.search(r"'(\S+/debian)/dists/", uris)
    if not mirror:
        return False
    (work / "lists/partial").mkdir(parents=True)
    sources = work / "sources.list"
    sources.write_text(f"{kind} [signed-by={DEBIAN_KEYRING}] {mirror[1]} {suite} main\n")
    private_state = {
        "Dir::Etc::SourceList": sources,
        "Dir::Etc::SourceParts": work / "none",
        "Dir::State::Lists": work / "lists",
        "Dir::Cache": work,
        "Debug::NoLocking": "true",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in private_state.items())]
    return all(
        subprocess.run([*apt, *command], cwd=work, capture_output=True, check=False).returncode == 0
        for command in (["update"], request)
    )


def from_debian(work: Path) -> Path | None:
    ask_debian(work, "deb-src", "sid", ["source", "--download-only", "mbedtls"])
    return next(work.glob("mbedtls_*.orig.tar.bz2"), None)


def fetch_cbmc(work: Path) -> Path:
    """Debian 12 lacks it, so this takes that of Debian 13, with the libraries that it needs."""
    packages = ["cbmc", "minisat", "libc6", "libstdc++6", "libgcc-s1"]
    if not ask_debian(work, "deb", "trixie", ["download", *(f"{p}/trixie" for p in packages)]):
        sys.exit("Cannot get CBMC. Install version 6 or later, so that cbmc is on the PATH.")
    root = work / "cbmc"
    for package in work.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    launcher = root / "cbmc"
    launcher.write_text(
        '#!/bin/sh\nusr=$(dirname "$0")/usr lib=$usr/lib/x86_64-linux-gnu\n'
        'exec "$lib/ld-linux-x86-64.so.2" --library-path "$lib:$usr/lib" "$usr/bin/cbmc" "$@"\n'
    )
    launcher.chmod(0o755)
    return root


def from_makers(work: Path) -> Path | None:
    tarball = work / "release.tar.bz2"
    try:
        with urllib.request.urlopen(MBEDTLS_RELEASE, timeout=60) as response:
            tarball.write_bytes(response.read())
    except OSError:
        return None
    return tarball


def is_pinned(tarball: Path) -> bool:
    return hashlib.sha256(tarball.read_bytes()).hexdigest() == MBEDTLS_SHA256


def is_newer_patch(tarball: Path) -> bool:
    found = re.fullmatch(r"mbedtls_3\.6\.(\d+)\.orig\.tar\.bz2", tarball.name)
    return found is not None and int(found[1]) > int(MBEDTLS_VERSION.split(".")[2])


def find_mbedtls(work: Path) -> Path:
    if local := os.environ.get("MBEDTLS_TARBALL"):
        if not Path(local).is_file() or not is_pinned(Path(local)):
            sys.exit(f"MBEDTLS_TARBALL={local} is not a file with the SHA-256 {MBEDTLS_SHA256}")
        return Path(local)
    debian = from_debian(work)
    if debian and is_pinned(debian):
        return debian
    release = from_makers(work)
    if release and is_pinned(release):
        return release
    if debian and is_newer_patch(debian) and not os.environ.get("RELEASE"):
        print(f"NOTE: using Debian's signed {debian.name}, not the pinned {MBEDTLS_VERSION}.")
        print("The enclaves' measurements will differ from a release's.")
        return debian
    sys.exit(f"Cannot get Mbed TLS. Download {MBEDTLS_RELEASE} and set MBEDTLS_TARBALL to it.")


def fetch_mbedtls(work: Path) -> Path:
    tarball = find_mbedtls(work)
    shutil.unpack_archive(tarball, work / "unpacked")
    source = next((work / "unpacked").iterdir())
    if not is_pinned(tarball):
        (source / ".unpinned").touch()  # so that no release is built from it later
    return source


def main() -> None:
    fetch = {"ipp": fetch_ipp, "mbedtls": fetch_mbedtls, "cbmc": fetch_cbmc}[sys.argv[1]]
    target = Path(sys.argv[2]).absolute()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as work:
        fetched = fetch(Path(work))
        shutil.rmtree(target, ignore_errors=True)
        fetched.rename(target)


if __name__ == "__main__":
    main()
