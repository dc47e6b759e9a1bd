"""Patroni runs two real PostgreSQL servers, and keeps their leader's lock in three replicas."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import ensemble
import results
from checks import DIST, FETCHED, RESULTS, Program, check, started

POSTGRES_PORT = 25432
API_PORT = 28008

# PostgreSQL does not run as root, and leaves its process group. In these namespaces it is nobody,
# and when `unshare` is killed, all of one member ends at once, as if its machine had failed.
MACHINE = "unshare --map-user=65534 --map-group=65534 --pid --ipc --mount-proc --kill-child".split()


def postgres_programs() -> Path:
    """Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    initdb = next(filter(None, found), None)
    assert initdb, "install PostgreSQL's server (Debian's postgresql), or put initdb on the PATH"
    return Path(initdb).resolve().parent


class Scenario:
    def __init__(self, replicas: ensemble.Ensemble, programs: contextlib.ExitStack) -> None:
        self.replicas = replicas
        self.programs = programs
        self.cluster, self.password = secrets.token_hex(12), secrets.token_hex(12)
        self.members: list[Program] = []

    def run(self) -> None:
        for step in (
            self.the_first_member_becomes_the_primary,
            self.the_second_member_finds_it_and_replicates,
            self.the_primary_keeps_its_lock_when_the_leader_fails,
            self.the_standby_is_promoted_when_the_primary_fails,
            self.no_file_of_the_host_holds_the_clusters_name_or_addresses,
        ):
            check(step.__name__, step)

    def the_first_member_becomes_the_primary(self) -> None:
        self._start().wait_for(".*the leader with the lock")
        assert self._sql(0, "create table t as select 1 as n; select sum(n) from t") == "1"

    def the_second_member_finds_it_and_replicates(self) -> None:
        self._start().wait_for(r".*a secondary, and following a leader \(member0\)")
        assert self._sql(1, "select pg_is_in_recovery(), sum(n) from t") == "t|1"

    def the_primary_keeps_its_lock_when_the_leader_fails(self) -> None:
        primary, leads = self.members[0], ".*the leader with the lock"
        self.replicas.replace_leader()
        primary.wait_for(".*Zookeeper connection established.*", count=2)
        primary.wait_for(leads, count=len(primary.lines(leads)) + 2)
        assert not primary.lines("(?i:.*(?:demot|session.* (?:lost|expired)).*)")
        assert self._sql(0, "insert into t values (2); select sum(n) from t") == "3"
        ensemble.wait_for("the new row", lambda: self._sql(1, "select sum(n) from t") == "3")

    def the_standby_is_promoted_when_the_primary_fails(self) -> None:
        primary, standby = self.members
        assert not standby.lines(".*promoted self.*")
        primary.process.kill()
        standby.wait_for(".*promoted self to leader by acquiring session lock")
        ensemble.wait_for("promotion", lambda: self._sql(1, "select pg_is_in_recovery()") == "f")
        assert self._sql(1, "insert into t values (4); select sum(n) from t") == "7"

    def no_file_of_the_host_holds_the_clusters_name_or_addresses(self) -> None:
        hidden = [self.cluster.encode(), b"member0", b"postgres://"]
        self.replicas.assert_hidden(hidden, visible=b"CN=dev")

    def _start(self) -> Program:
        k = len(self.members)
        file = Path(f"tmp/member{k}.yml")
        file.write_text(json.dumps(self._configuration(k)))
        command = [*MACHINE, sys.executable, "-m", "patroni", file]
        self.members.append(self.programs.enter_context(started(f"member{k}", *command)))
        return self.members[k]

    def _configuration(self, k: int) -> dict[str, object]:
        client = self.replicas.client
        api, postgres = f"127.0.0.1:{API_PORT + k}", f"127.0.0.1:{POSTGRES_PORT + k}"
        return {
            "scope": self.cluster,
            "name": f"member{k}",
            "zookeeper": {
                "hosts": self.replicas.connect_string.split(","),
                "use_ssl": True,
                "cacert": str(client / "ca.pem"),
                "cert": str(client / "cert.pem"),
                "key": str(client / "key.pem"),
                "set_acls": {"CN=dev": ["ALL"]},
            },
            "restapi": {"listen": api, "connect_address": api},
            "watchdog": {"mode": "off"},
            "bootstrap": {
                "dcs": {"ttl": 40, "loop_wait": 2, "retry_timeout": 19},
                "initdb": ["no-sync", {"locale": "C"}, {"auth": "scram-sha-256"}],
            },
            "postgresql": {
                "listen": postgres,
                "connect_address": postgres,
                "bin_dir": str(postgres_programs()),
                "data_dir": str(Path(f"tmp/data{k}").resolve()),
                "pgpass": str(Path(f"tmp/pgpass{k}").resolve()),
                "authentication": {
                    "superuser": {"username": "postgres", "password": self.password},
                    "replication": {"username": "replicator", "password": self.password},
                },
                "basebackup": {"checkpoint": "fast"},
                "parameters": {
                    "unix_socket_directories": "",
                    "dynamic_shared_memory_type": "mmap",  # leaves nothing in /dev/shm
                    "fsync": "off",
                },
            },
        }

    def _sql(self, k: int, statements: str) -> str:
        address = f"postgresql://postgres@127.0.0.1:{POSTGRES_PORT + k}"
        command = [str(postgres_programs() / "psql"), "-XAqt", "-c", statements, address]
        environment = os.environ | {"PGPASSWORD": self.password}
        return subprocess.check_output(command, env=environment, text=True, timeout=60).strip()


if __name__ == "__main__":
    os.environ["PYTHONPATH"] = str(FETCHED / "patroni")
    with (
        ensemble.running(DIST, Path("tmp/dev").resolve(), replicas=3) as running,
        contextlib.ExitStack() as stack,
    ):
        Scenario(running, stack).run()
    results.end(RESULTS)
