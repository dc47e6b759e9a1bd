"""Hadoop's ActiveStandbyElector, which picks the active NameNode, elects on three replicas."""

import contextlib
import secrets
from pathlib import Path

import ensemble
import results
from checks import DIST, EXAMPLES, RESULTS, Program, check, classpath, started

JAVA = ["java", *ensemble.LIGHT_JVM, "-cp", classpath("hadoop"), EXAMPLES / "hadoop/Elector.java"]
STATE = r"(active|standby|fence \w+|fatal .*)"


class Scenario:
    def __init__(self, replicas: ensemble.Ensemble, programs: contextlib.ExitStack) -> None:
        self.replicas = replicas
        self.programs = programs
        self.names = [secrets.token_hex(12) for _ in range(3)]
        self.electors: list[Program] = []

    def run(self) -> None:
        for step in (
            self.the_first_is_active_and_the_second_stands_by,
            self.both_keep_their_roles_when_the_leader_fails,
            self.the_standby_fences_a_crashed_active_and_takes_over,
            self.an_active_that_resigns_is_not_fenced,
            self.no_file_of_the_host_holds_a_name,
        ):
            check(step.__name__, step)

    def the_first_is_active_and_the_second_stands_by(self) -> None:
        assert self._join() == ["active"]
        assert self._join() == ["standby"]

    def both_keep_their_roles_when_the_leader_fails(self) -> None:
        self.replicas.replace_leader()
        for elector, role in zip(self.electors, ("active", "standby"), strict=True):
            elector.wait_for("neutral")
            assert set(elector.wait_for(STATE, count=2)) == {role}

    def the_standby_fences_a_crashed_active_and_takes_over(self) -> None:
        first, second = self.electors
        first.process.kill()
        second.wait_for("active")
        assert second.lines(STATE)[-2:] == [f"fence {self.names[0]}", "active"]

    def an_active_that_resigns_is_not_fenced(self) -> None:
        assert self._join() == ["standby"]
        _, second, third = self.electors
        assert second.process.stdin
        second.process.stdin.close()
        assert third.wait_for(STATE, count=2) == ["standby", "active"]

    def no_file_of_the_host_holds_a_name(self) -> None:
        hidden = [*map(str.encode, self.names), b"hadoop-ha", b"ActiveBreadCrumb"]
        self.replicas.assert_hidden(hidden, visible=b"CN=dev")

    def _join(self) -> list[str]:
        k = len(self.electors)
        command = [*JAVA, self.replicas.client, self.replicas.connect_string, self.names[k]]
        self.electors.append(self.programs.enter_context(started(f"elector-{k}", *command)))
        return self.electors[k].wait_for(STATE)


if __name__ == "__main__":
    with (
        ensemble.running(DIST, Path("tmp/dev").resolve(), replicas=3) as running,
        contextlib.ExitStack() as stack,
    ):
        Scenario(running, stack).run()
    results.end(RESULTS)
