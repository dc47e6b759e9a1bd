"""A real Kafka broker, started by the example, keeps its metadata in three replicas.

The owner's policy confines it to its own subtree.
"""

import base64
import contextlib
import json
import os
import re
import secrets
import subprocess
from collections.abc import Iterator
from pathlib import Path

import ensemble
import results
from checks import DIST, EXAMPLES, RESULTS, check, classpath, output
from kazoo.client import KazooClient
from kazoo.exceptions import NoAuthError

SUBTREE = "/kafka"
PLAIN = "localhost:9092"
SCRAM = "localhost:9093"
JAAS = "org.apache.kafka.common.security.scram.ScramLoginModule required"
BROKER = {
    "listeners": f"PLAINTEXT://{PLAIN},SASL_PLAINTEXT://{SCRAM}",
    "sasl.enabled.mechanisms": "SCRAM-SHA-256",
    "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config": f"{JAAS};",
    "auto.create.topics.enable": "false",
    "log.cleaner.enable": "false",
}


class Customer:
    """A topic and a SCRAM user, with names that no file holds by chance."""

    def __init__(self) -> None:
        self.topic, self.user, self.password = (secrets.token_hex(12) for _ in range(3))
        self.messages: list[str] = []
        self.login = Path(f"tmp/{self.user}.properties")
        self.login.write_text(
            "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-256\n"
            f'sasl.jaas.config={JAAS} username="{self.user}" password="{self.password}";\n'
        )

    def create_topic(self) -> None:
        tool("TopicCommand", PLAIN, "--create", "--topic", self.topic)

    def create_user(self) -> None:
        credential = f"SCRAM-SHA-256=[password={self.password}]"
        options = ["--alter", "--user", self.user, "--add-config", credential]
        output("java", "kafka.admin.ConfigCommand", "--bootstrap-server", PLAIN, *options)

    def produce_and_consume(self) -> None:
        """Logs in as the user, and reads back all that the topic was ever sent."""
        batch = [f"{secrets.token_hex(8)}\n" for _ in range(10)]
        self.messages += batch
        options = ["--bootstrap-server", SCRAM, "--topic", self.topic]
        producer = ["kafka.tools.ConsoleProducer", "--sync", "--producer.config", self.login]
        output("java", *producer, *options, stdin="".join(batch))
        options = ["--topic", self.topic, "--consumer.config", self.login, "--partition", 0]
        options += ["--offset", "earliest", "--max-messages", len(self.messages)]
        assert tool("consumer.ConsoleConsumer", SCRAM, *options) == "".join(self.messages)


def tool(name: str, broker: str, *options: object) -> str:
    return output("java", f"org.apache.kafka.tools.{name}", "--bootstrap-server", broker, *options)


class Scenario:
    def __init__(self, replicas: ensemble.Ensemble, broker: subprocess.Popen[bytes]) -> None:
        self.replicas = replicas
        self.broker = broker
        self.before, self.after = Customer(), Customer()

    def run(self) -> None:
        for step in (
            self.the_example_starts_a_broker_over_tls_1_2,
            self.a_scram_user_produces_and_consumes,
            self.the_broker_outlives_the_leader,
            self.new_topics_and_users_work_under_the_new_leader,
            self.only_the_brokers_certificate_may_read_a_credential,
            self.no_file_of_the_host_holds_a_topic_or_a_credential,
            self.the_brokers_certificate_has_no_right_outside_its_subtree,
        ):
            check(step.__name__, step)

    def the_example_starts_a_broker_over_tls_1_2(self) -> None:
        def started() -> bool:
            assert self.broker.poll() is None, "the broker ended"
            return bool(re.search(r"\[KafkaServer id=\d+\] started", self._log()))

        ensemble.wait_for("the broker", started)
        assert "zookeeper.ssl.protocol = TLSv1.2" in self._log()
        assert "zookeeper.ssl.enabled.protocols = null" in self._log()

    def a_scram_user_produces_and_consumes(self) -> None:
        self.before.create_user()
        self.before.create_topic()
        self.before.produce_and_consume()

    def the_broker_outlives_the_leader(self) -> None:
        # The broker made its chroot in an earlier session.
        before = self._sessions()
        self.replicas.replace_leader()
        ensemble.wait_for("the broker's session to resume", lambda: self._sessions() != before)
        assert set(self._sessions()[len(before) :]) == {before[-1]}, "the broker lost its session"
        self.before.produce_and_consume()

    def new_topics_and_users_work_under_the_new_leader(self) -> None:
        self.after.create_user()
        self.after.create_topic()
        self.after.produce_and_consume()

    def only_the_brokers_certificate_may_read_a_credential(self) -> None:
        with self._client() as client:
            acl, _ = client.get_acls(f"/config/users/{self.before.user}")
        assert [(each.id.scheme, each.id.id) for each in acl] == [("x509", "CN=dev")], acl

    def no_file_of_the_host_holds_a_topic_or_a_credential(self) -> None:
        hidden = [*self._secrets(self.before), *self._secrets(self.after)]
        self.replicas.assert_hidden(hidden, visible=b"CN=dev")  # ACLs are visible by design

    def the_brokers_certificate_has_no_right_outside_its_subtree(self) -> None:
        with self._client(chroot="") as client, contextlib.suppress(NoAuthError):
            client.create("/elsewhere")
            raise AssertionError("the policy is not in force")

    def _secrets(self, customer: Customer) -> list[bytes]:
        with self._client() as client:
            assert client.exists(f"/brokers/topics/{customer.topic}")
            stored, _ = client.get(f"/config/users/{customer.user}")
        credential = json.loads(stored)["config"]["SCRAM-SHA-256"]
        fields = dict(field.split("=", 1) for field in credential.split(","))
        keys = [fields[name] for name in ("salt", "stored_key", "server_key")]
        texts = [customer.topic, customer.user, customer.password, *keys]
        return [*map(str.encode, texts), *map(base64.b64decode, keys)]

    @contextlib.contextmanager
    def _client(self, chroot: str = SUBTREE) -> Iterator[KazooClient]:
        folder = self.replicas.client
        client = KazooClient(
            self.replicas.connect_string + chroot,
            use_ssl=True,
            ca=str(folder / "ca.pem"),
            certfile=str(folder / "cert.pem"),
            keyfile=str(folder / "key.pem"),
        )
        client.start(60)
        try:
            yield client
        finally:
            client.stop()
            client.close()

    def _sessions(self) -> list[str]:
        return re.findall(r"Session establishment complete .* session id = (\w+)", self._log())

    def _log(self) -> str:
        return Path("broker.log").read_text("utf-8", "replace")


def confine(replicas: ensemble.Ensemble) -> None:
    policy = Path("tmp/policy")
    policy.write_text(f'{SUBTREE}/** all: cn("dev")\n')
    owner = ["--owner", replicas.client.with_name("owner")]
    output(DIST / "bin/securekeeper", "policy", "set", policy, *owner)
    output(DIST / "bin/securekeeper", "provision", *owner)


def run(replicas: ensemble.Ensemble) -> None:
    jars = [jar for jar in classpath("kafka").split(":") if "slf4j-reload4j" not in jar]
    os.environ["CLASSPATH"] = ":".join(jars)
    os.environ["JDK_JAVA_OPTIONS"] = " ".join(ensemble.LIGHT_JVM)
    overrides = [word for item in BROKER.items() for word in ("--override", "=".join(item))]
    confine(replicas)
    command = [EXAMPLES / "kafka/broker.sh", replicas.client, replicas.connect_string + SUBTREE]
    with (
        open("broker.log", "w") as log,
        subprocess.Popen([*command, *overrides], cwd="tmp", stdout=log, stderr=log) as broker,
    ):
        try:
            Scenario(replicas, broker).run()
        finally:
            broker.kill()


if __name__ == "__main__":
    with ensemble.running(DIST, Path("tmp/dev").resolve(), replicas=3) as running:
        run(running)
    results.end(RESULTS)
