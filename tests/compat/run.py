"""Runs the test suites of real clients against SecureKeeper. `make compat` fetches them first."""

import argparse
import itertools
import os
import shutil
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import alarms
import exclusions
import loopback
import report
import results
import servers
import suites
from jobs import Jobs
from verdicts import NO_RESULT, Kind, Run, Verdict, appeal, judge, may_appeal

CORES = len(os.sched_getaffinity(0))


def arguments() -> argparse.Namespace:
    def folder(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("only", nargs="*", help="run the units whose suite:name contains one of these")
    add("--dist", type=folder, default="dist", help="the product")
    add("--fetched", type=folder, default="build/compat", help="what build.mk fetched")
    add(
        "--out",
        type=folder,
        default="build/compat",
        help="logs go to its folder run/ or run-verified/",
    )
    add("--quick", action="store_true", help="only the units that units.txt marks")
    add("--verified", action="store_true", help="against verified deployments")
    add(
        "--repeat",
        type=int,
        metavar="N",
        help="run the one test suite:name#test N times here and on stock, and count its outcomes",
    )
    # Most of these tests sleep most of the time.
    add("--jobs", type=int, default=min(16, 3 * CORES))
    add(
        "--shared-network",
        action="store_true",
        help="use no network namespace: units run one at a time, and listen on every address",
    )
    return parser.parse_args()


class Runner:
    def __init__(self, options: argparse.Namespace, work: Path, jobs: Jobs) -> None:
        self.work = work
        self.jobs = jobs
        self.excluded = exclusions.read(suites.units(), options.verified)
        self.alarms: list[str] = []
        self.commands = suites.Commands(options.dist, options.fetched, work / "launcher")
        self.commands.compile_launcher()
        self.here = servers.securekeeper(
            options.dist, options.fetched, work / "keys", jobs, options.verified
        )
        self.stock = servers.stock(options.dist, options.fetched, work / "stock-keys")

    def first_attempt(self, unit: suites.Unit) -> list[Verdict]:
        started = time.monotonic()
        return _announce(judge(unit, self._on(self.here, unit), self.excluded), started, "again")

    def later_attempts(self, first: list[Verdict]) -> list[Verdict]:
        if not may_appeal(first):
            return first
        started, unit = time.monotonic(), first[0].unit
        verdicts = appeal(first, self._on(self.here, unit), self._on(self.stock, unit))
        return _announce(verdicts, started, "FAILED")

    def compare(self, unit: suites.Unit, test: str, runs: int) -> bool:
        """The servers take turns, so that a change in the machine's load reaches both alike."""
        outcomes: Counter[tuple[str, results.Result]] = Counter()
        for _, server in itertools.product(range(runs), (self.here, self.stock)):
            result = (self._on(server, unit)([test]) or {}).get(test, NO_RESULT)
            outcomes[server.name, result] += 1
        report.tally(outcomes)
        return all(result is not NO_RESULT for _, result in outcomes)

    def _on(self, server: servers.Server, unit: suites.Unit) -> Run:
        def run(tests: list[str]) -> dict[str, results.Result] | None:
            parent = self.work / unit.suite / unit.name
            folder = parent / f"{server.name}-{len(list(parent.glob(f'{server.name}-*'))) + 1}"
            self.jobs.run(self.commands.job(unit, server, tests), folder)
            if server.witness and not exclusions.expects_alarms(unit, self.excluded):
                self.alarms.extend(alarms.find(folder))
            return results.read(folder / "results")

        return run


def _announce(verdicts: list[Verdict], started: float, if_open: str) -> list[Verdict]:
    state = "FAILED" if any(v.kind is Kind.FAILED for v in verdicts) else "ok"
    unit, took = verdicts[0].unit, f"{len(verdicts)} tests, {time.monotonic() - started:.0f} s"
    label = if_open if may_appeal(verdicts) else state
    print(f"  {label:<7} {unit.suite}:{unit.name} ({took})\n", end="", flush=True)
    return verdicts


def main() -> int:
    options = arguments()
    wanted = options.only or [""]
    units = [
        unit
        for unit in suites.units()
        if (unit.quick or not options.quick)
        and any(part in f"{unit.suite}:{unit.name}" for part in wanted)
    ]
    if options.repeat:
        name, _, test = wanted[0].partition("#")
        units = [unit for unit in suites.units() if unit.test_id("") == f"{name}#"]
        if not test or len(wanted) > 1:
            sys.exit("compat: to repeat a test, name exactly one, as suite:name#test.")
    if not units:
        sys.exit("compat: no unit in units.txt matches.")
    if not options.shared_network and not loopback.is_available():
        sys.exit(
            "compat: `unshare --map-root-user --net` does not work here, and the suites listen on"
            " every address. To run them all the same: make compat SHARED_NETWORK=1"
        )
    work = options.out / ("run-verified" if options.verified else "run")
    shutil.rmtree(work, ignore_errors=True)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    started = time.monotonic()
    jobs = Jobs(isolated=not options.shared_network)
    crowded = ThreadPoolExecutor(1 if options.shared_network else options.jobs)
    # A test that lost a race for the processor is tried again once the others are done.
    calm = ThreadPoolExecutor(1 if options.shared_network else min(options.jobs, CORES))
    try:
        runner = Runner(options, work, jobs)
        if options.repeat:
            ran = runner.compare(units[0], test, options.repeat)
            return 0 if report.is_quiet(runner.alarms) and ran else 1
        first = list(crowded.map(runner.first_attempt, units))
        verdicts = list(itertools.chain.from_iterable(calm.map(runner.later_attempts, first)))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        jobs.stop()
        crowded.shutdown(cancel_futures=True)
        calm.shutdown(cancel_futures=True)
    report.write_all(verdicts, work / "verdicts.tsv")
    print(f"\nTook {time.monotonic() - started:.0f} s. Logs and verdicts.tsv are in {work}.")
    return 0 if report.summarise(verdicts, runner.alarms) else 1


if __name__ == "__main__":
    sys.exit(main())
