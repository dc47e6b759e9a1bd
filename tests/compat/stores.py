"""The key files that the public suites need, made from a folder's PEM files."""

import shutil
import subprocess
from pathlib import Path

KEYTOOL = "keytool -J-XX:TieredStopAtLevel=1 -noprompt -storetype JKS -storepass testpass"


def self_sign(folder: Path) -> None:
    """Makes one certificate that serves as the server's, the client's and the CA."""
    folder.mkdir(parents=True)
    _run(
        folder,
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=dev"
        " -addext subjectAltName=DNS:localhost,IP:127.0.0.1,IP:::1 -keyout key.pem -out cert.pem",
    )
    shutil.copy(folder / "cert.pem", folder / "ca.pem")


def derive(folder: Path) -> None:
    """Adds both.pem, and in ssl/ the stores that ZooKeeper's tests name but its jar lacks."""
    parts = [(folder / name).read_text() for name in ("key.pem", "cert.pem")]
    (folder / "both.pem").write_text("".join(parts))
    (folder / "ssl").mkdir()
    export = "openssl pkcs12 -export -passout pass:testpass"  # Java's JKS reader takes PKCS12 too
    _run(folder, f"{export} -in both.pem -out ssl/testKeyStore.jks")
    _run(folder, f"{KEYTOOL} -importcert -file ca.pem -keystore ssl/testTrustStore.jks")
    self_sign(folder / "stranger")
    _run(
        folder / "stranger",
        f"{export} -inkey key.pem -in cert.pem -out ../ssl/testUntrustedKeyStore.jks",
    )


def _run(folder: Path, command: str) -> None:
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True, timeout=120)
