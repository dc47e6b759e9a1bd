"""A pytest plugin that puts kazoo's unedited tests on TLS, and records their outcomes.

kazoo's harness starts the servers itself, with ZooKeeper's own main class. Only the certificates
are replaced, because no enclave takes a key from a key store.
"""

import functools
import os
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import pytest
import results
from kazoo.client import KazooClient
from kazoo.handlers.threading import SequentialThreadingHandler

CLIENT = Path(os.environ["COMPAT_CLIENT"])
RESULTS = Path("results").resolve()
handshakes: list[object] = []


def pytest_configure() -> None:
    _make_clients_use_tls()
    _wrap_connections()
    _replace_certificates()


def _make_clients_use_tls() -> None:
    KazooClient.__init__ = functools.partialmethod(
        KazooClient.__init__,
        use_ssl=True,
        ca=str(CLIENT / "ca.pem"),
        certfile=str(CLIENT / "cert.pem"),
        keyfile=str(CLIENT / "key.pem"),
    )


def _wrap_connections() -> None:
    connect = SequentialThreadingHandler.create_connection

    def create_connection(*args: Any, **options: Any) -> Any:
        if isinstance(options.get("hostname"), int):
            # kazoo 2.11's command() gives the port as the name, and so fails on any TLS server.
            options["hostname"] = None
        connection = connect(*args, **options)
        if options.get("use_ssl"):
            handshakes.append(connection.version())
        return connection

    SequentialThreadingHandler.create_connection = create_connection


def _replace_certificates() -> None:
    for name in ("OpenSSL", "jks"):  # the harness needs them only for what is replaced here
        sys.modules[name] = ModuleType(name)
    from kazoo.testing.common import ManagedZooKeeper, ZookeeperCluster

    def use_client_folder(cluster: Any) -> None:
        unused = SimpleNamespace(save=lambda path, password: None)
        cluster._ssl_configuration = {
            "keystore": unused,
            "truststore": unused,
            "ca_cert_pem": (CLIENT / "ca.pem").read_bytes(),
            "client_cert_pem": (CLIENT / "cert.pem").read_bytes(),
            "client_key_pem": (CLIENT / "key.pem").read_bytes(),
        }

    ZookeeperCluster.perform_ssl_certs_generation = use_client_folder
    if os.environ["COMPAT_SERVER"] == "stock":
        run = ManagedZooKeeper.run

        def run_with_stores(server: Any) -> None:
            server.configuration_entries = [
                *server.configuration_entries,
                f"ssl.keyStore.location={CLIENT / 'both.pem'}",
                f"ssl.trustStore.location={CLIENT / 'ca.pem'}",
                "ssl.keyStore.password=",
                "ssl.trustStore.password=",
            ]
            run(server)

        ManagedZooKeeper.run = run_with_stores


def pytest_runtest_logstart() -> None:
    handshakes.clear()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" or not report.passed:
        crash = getattr(report.longrepr, "reprcrash", None)
        detail = crash.message if crash else report.longreprtext
        name = report.nodeid.split("::", 1)[1]
        results.append(RESULTS, name, results.Result(report.outcome, bool(handshakes), detail))


def pytest_sessionfinish(exitstatus: int) -> None:
    if exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        results.end(RESULTS)
