"""Runs client-tls/examples against three replicas. run_kafka.py runs the one for Kafka."""

import re
import sys
from functools import partial
from pathlib import Path
from unittest import SkipTest

import ensemble
import results
from checks import DIST, EXAMPLES, FETCHED, RESULTS, check, classpath, output

JAVA = ["java", *ensemble.LIGHT_JVM, "-cp", classpath("clients")]
GO = FETCHED / "go-example"
COMMANDS: dict[str, tuple[list[object], str]] = {
    "java": ([*JAVA, EXAMPLES / "java/Hello.java"], r"/java-\d{10}: hello from Java"),
    "curator": ([*JAVA, EXAMPLES / "curator/Lock.java"], "/curator/greeting: hello from Curator"),
    "kazoo": ([sys.executable, EXAMPLES / "kazoo/hello.py"], r"/kazoo-\d{10}: hello from kazoo"),
    "go": ([GO], r"/go-\d{10}: hello from Go"),
}


def prints_its_greeting(name: str, replicas: ensemble.Ensemble) -> None:
    if name == "go" and not GO.exists():
        raise SkipTest("GO IS NOT INSTALLED, so the Go example was neither built nor run")
    command, expected = COMMANDS[name]
    printed = output(*command, replicas.client, replicas.connect_string)
    assert re.fullmatch(expected + "\n", printed), printed


if __name__ == "__main__":
    with ensemble.running(DIST, Path("tmp/dev").resolve(), replicas=3) as running:
        for example in COMMANDS:
            check(example, partial(prints_its_greeting, example, running))
    results.end(RESULTS)
