"""What there is to run, and the command for each suite.

A unit is what one process runs: a JUnit class, a file of kazoo's tests, or a script of ours.
"""

import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from ensemble import LIGHT_JVM, VERIFIED
from jobs import Job
from servers import HERE, Server

PACKAGES = {"zookeeper": "org.apache.zookeeper.", "curator": "org.apache.curator."}
# These start their own ensemble, and have no run on stock.
OWN = ("kafka", "patroni", "hadoop", "node", "examples")
STOCK_X509 = "org.apache.zookeeper.server.auth.X509AuthenticationProvider"
TEST_SECONDS = 240
UNIT_SECONDS = 1200


@dataclass(frozen=True)
class Unit:
    suite: str
    name: str
    quick: bool = False
    x509: bool = False  # whether a certificate is an ACL identity; see NoIdentity.java

    def test_id(self, test: str) -> str:
        return f"{self.suite}:{self.name}#{test}"


def units() -> list[Unit]:
    lines = [line.split() for line in (HERE / "units.txt").read_text().splitlines()]
    return [
        Unit(words[0], words[1], "quick" in words[2:], "x509" in words[2:])
        for words in lines
        if words and not words[0].startswith("#")
    ]


@dataclass(frozen=True)
class Commands:
    dist: Path
    fetched: Path
    launcher: Path

    def compile_launcher(self) -> None:
        classpath = (self.fetched / "suites.classpath").read_text() + f":{self.dist}/lib/*"
        sources = map(str, HERE.glob("launcher/*.java"))
        options = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", str(self.launcher)]
        subprocess.run(["javac", *options, "-cp", classpath, *sources], check=True)

    def job(self, unit: Unit, server: Server, tests: list[str]) -> Job:
        """Runs `tests`, or the whole unit if there are none, into the file "results"."""
        if unit.suite in PACKAGES:
            return self._witnessed(server, self._junit(unit, server, tests))
        if unit.suite == "kazoo":
            return self._witnessed(server, self._kazoo(unit, server, tests))
        script = [sys.executable, str(HERE / f"{unit.name}.py"), str(self.dist), str(self.fetched)]
        mode = {VERIFIED: "1"} if server.witness else {}
        return Job(script, UNIT_SECONDS, {"PYTHONPATH": str(self.fetched / "python")} | mode)

    def _witnessed(self, server: Server, job: Job) -> Job:
        if not server.witness:
            return job
        java = ["java", *LIGHT_JVM, "-cp", f"{self.launcher}:{self.dist}/lib/*"]
        return replace(job, command=[*java, "FreshWitnesses", str(server.witness), *job.command])

    def _junit(self, unit: Unit, server: Server, tests: list[str]) -> Job:
        properties = {
            "zookeeper.client.secure": "true",
            "zookeeper.clientCnxnSocket": "org.apache.zookeeper.ClientCnxnSocketNetty",
            "zookeeper.ssl.keyStore.location": server.client / "both.pem",
            "zookeeper.ssl.trustStore.location": server.client / "ca.pem",
            "junit.jupiter.execution.timeout.default": TEST_SECONDS,
            "java.io.tmpdir": "tmp",
            # As ZooKeeper's own build sets them.
            "build.test.dir": "tmp",
            "test.data.dir": server.client,
            "zookeeper.DigestAuthenticationProvider.superDigest": (
                "super:D/InIHSb7yEEbrWz8b9l71RjZJU="
            ),
        }
        command = ["java", "-ea", *_flags(unit, server), "-cp", self._classpath(server)]
        command += [f"-D{name}={value}" for name, value in properties.items()]
        command += ["RunTests", server.name, "results", PACKAGES[unit.suite] + unit.name]
        methods = sorted({test.partition("[")[0] for test in tests})
        return Job(command + methods, UNIT_SECONDS, server.environment)

    def _kazoo(self, unit: Unit, server: Server, tests: list[str]) -> Job:
        python = self.fetched / "python"
        file = python / "kazoo/tests" / f"{unit.name}.py"
        command = [sys.executable, "-m", "pytest", "-p", "kazoo_plugin", "-p", "no:cacheprovider"]
        command += [f"--rootdir={python}", f"--timeout={TEST_SECONDS}", "--capture=no", "-v"]
        command += [f"{file}::{test}" for test in tests] or [str(file)]
        flags = [*_flags(unit, server), "-Dzookeeper.fips-mode=false"]  # it forbids DIGEST-MD5
        environment = {
            "PYTHONPATH": f"{HERE}:{python}",
            "COMPAT_SERVER": server.name,
            "COMPAT_CLIENT": str(server.client),
            "CI": "true",  # the tests then take the server's version from the next line
            "ZOOKEEPER_VERSION": "3.9.6",
            "ZOOKEEPER_CLASSPATH": self._classpath(server),
            "JDK_JAVA_OPTIONS": " ".join(f'"{flag}"' for flag in flags),
        }
        if server.witness:  # kazoo turns it on for every server, and a verified one would not start
            environment["_JAVA_OPTIONS"] = "-Dreadonlymode.enabled=false"
        return Job(command, UNIT_SECONDS, server.environment | environment)

    def _classpath(self, server: Server) -> str:
        return ":".join([str(self.launcher), *server.classpath])


def _flags(unit: Unit, server: Server) -> list[str]:
    provider = STOCK_X509 if unit.x509 else "NoIdentity"
    return [*server.flags, f"-Dzookeeper.authProvider.x509={provider}"]
