"""Node's client, which has no TLS, uses three replicas through `securekeeper proxy`."""

import os
import secrets
from pathlib import Path

import ensemble
import results
from checks import DIST, FETCHED, RESULTS, Program, check, started

CLIENT = Path(__file__).resolve().with_name("node") / "client.js"


class Scenario:
    def __init__(self, replicas: ensemble.Ensemble, client: Program) -> None:
        self.replicas = replicas
        self.client = client
        self.name, self.small = secrets.token_hex(12), secrets.token_hex(12)
        self.path = f"/{self.name}-0000000000"

    def run(self) -> None:
        for step in (
            self.it_writes_and_reads_as_the_proxys_certificate,
            self.its_session_and_watch_outlive_the_leader,
            self.no_file_of_the_host_holds_what_it_wrote,
        ):
            check(step.__name__, step)

    def it_writes_and_reads_as_the_proxys_certificate(self) -> None:
        large = secrets.token_hex(400_000)
        assert self._ask(f"create /{self.name}- {large}") == self.path
        assert self._ask(f"get {self.path}") == large
        assert self._ask(f"set {self.path} {self.small}") == "1"
        assert self._ask(f"acl {self.path}") == "x509:CN=dev"

    def its_session_and_watch_outlive_the_leader(self) -> None:
        assert self._ask(f"watch {self.path}") == self.small
        self.replicas.replace_leader()
        assert len(set(self.client.wait_for(r"session (\w+)", count=2))) == 1
        assert not self.client.lines("event .*")
        assert self._ask(f"set {self.path} changed") == "2"
        self.client.wait_for("event NODE_DATA_CHANGED")

    def no_file_of_the_host_holds_what_it_wrote(self) -> None:
        self.replicas.assert_hidden([self.name.encode(), self.small.encode()], visible=b"CN=dev")

    def _ask(self, command: str) -> str:
        count = len(self.client.lines("reply (.*)")) + 1
        assert self.client.process.stdin
        self.client.process.stdin.write(f"{command}\n".encode())
        self.client.process.stdin.flush()
        return self.client.wait_for("reply (.*)", count)[-1]


def main() -> None:
    os.environ["NODE_PATH"] = str(FETCHED / "node/node_modules")
    with ensemble.running(DIST, Path("tmp/dev").resolve(), replicas=3) as replicas:
        flags = ["--client", replicas.client, "--server", replicas.connect_string, "--listen", 0]
        with started("proxy", DIST / "bin/securekeeper", "proxy", *flags) as proxy:
            [address] = proxy.wait_for(r"Listening on (\S+), .*")
            with started("node", "node", CLIENT, address) as client:
                Scenario(replicas, client).run()
    results.end(RESULTS)


if __name__ == "__main__":
    main()
