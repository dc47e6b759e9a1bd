"""The two servers that the public suites start: SecureKeeper, and stock ZooKeeper with TLS.

A test client speaks only TLS and trusts one CA. SecureKeeper's certifies nothing but enclaves, so
a stock server that a test starts by other means gets no session.
"""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import stores
from ensemble import LIGHT_JVM, VERIFIED
from jobs import Job, Jobs

HERE = Path(__file__).resolve().parent
JVM_FLAGS = [
    *LIGHT_JVM,
    f"-Dlogback.configurationFile={HERE / 'logback.xml'}",
    "-Dzookeeper.admin.enableServer=false",
    "-Dzookeeper.forceSync=no",
]


@dataclass(frozen=True)
class Server:
    name: str
    classpath: list[str]
    flags: list[str]
    environment: dict[str, str]
    client: Path  # has ca.pem, cert.pem, key.pem and what stores.derive adds
    witness: Path | None = None  # an unused witness's folder, if the deployment is verified


def securekeeper(dist: Path, fetched: Path, work: Path, jobs: Jobs, verified: bool) -> Server:
    dev = work / "dev"
    mode = {VERIFIED: "1"} if verified else {}
    provision = [sys.executable, str(HERE / "provision.py"), str(dist), str(dev)]
    jobs.run(Job(provision, 300, mode), work)
    if not (dev / "provisioned").exists():
        sys.exit(f"compat: securekeeper dev did not start. See {work / 'log'}.")
    stores.derive(dev / "client")
    jars = [*dist.glob("lib/securekeeper-server-*.jar"), *_libraries(dist)]
    jars += [jar for jar in _suites(fetched) if not _is_stock_server(jar)]
    flags = [f"-Dzookeeper.securekeeper.keyDir={dev / 'server-1/keys'}"]
    return Server(
        "securekeeper",
        [*map(str, jars)],
        JVM_FLAGS + flags,
        _preload(dist) | mode,
        dev / "client",
        dev / "witness-1" if verified else None,
    )


def stock(dist: Path, fetched: Path, work: Path) -> Server:
    stores.self_sign(work)
    stores.derive(work)
    flags = [
        "-Dzookeeper.serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
        "-Dzookeeper.client.portUnification=true",
    ]
    jars = _libraries(dist) + _suites(fetched)
    return Server("stock", [*map(str, jars)], JVM_FLAGS + flags, {}, work)


def _libraries(dist: Path) -> list[Path]:
    return sorted(jar for jar in dist.glob("lib/*.jar") if not jar.name.startswith("securekeeper"))


def _suites(fetched: Path) -> list[Path]:
    return [Path(jar) for jar in (fetched / "suites.classpath").read_text().split(":")]


def _is_stock_server(jar: Path) -> bool:
    return jar.name == f"zookeeper-{jar.parent.name}.jar"


def _preload(dist: Path) -> dict[str, str]:
    """The SGX runtime shares signals with the JVM, as in bin/securekeeper."""
    if (dist / "lib/native/platform").read_text().strip() == "VIRTUAL":
        return {}
    java_home = Path(shutil.which("java") or "java").resolve().parents[1]
    return {"LD_PRELOAD": str(java_home / "lib/libjsig.so")}
