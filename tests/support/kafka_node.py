"""One real Apache Kafka node, in KRaft mode on loopback. `make kafka` runs it on port 9092."""

import fcntl
import hashlib
import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

POM = Path(__file__).parents[1] / "data" / "kafka.pom.xml"
PROGRAMS = {"java": "default-jre-headless (Java 17 or later)", "mvn": "maven"}
CLUSTER_ID = "cG9vbHdhdGNoLXRlc3RzMQ"
USERS = "shipper", "consumer"


# Below those that the kernel gives to clients, which could take one before its server starts.
_PORTS = itertools.count(12_000 + os.getpid() % 100 * 200)


def free_port():
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    return None


def jars():
    """Fetched once, into the virtual environment."""
    folder = Path(sys.prefix, "kafka", hashlib.sha256(POM.read_bytes()).hexdigest()[:12])
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            subprocess.run(
                ["mvn", "-B", "-q", "-f", POM, goal, f"-DoutputDirectory={folder}"], check=True
            )
            (folder / "complete").touch()
    return folder


class KafkaNode:
    def __init__(self, folder, port=None, secure=None, overrides=None):
        """`secure` is (keystore, its password, the password of USERS), for a SASL_SSL listener.

        There ACLs are enforced. Whoever comes through the plain listener may do anything.
        """
        self.port, self.secure_port, controller = port or free_port(), free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.log, self._properties = folder / "kafka.log", folder / "server.properties"
        self._process = None
        listeners = f"PLAINTEXT://{self.address}"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL",
            "log.dirs": folder / "data",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            # After a kill, the node may register again once its old session has lapsed.
            "broker.session.timeout.ms": 3000,
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.dedupe.buffer.size": 4 * 1024 * 1024,
        }
        users = []
        if secure:
            keystore, keystore_password, password = secure
            listeners += f",SASL_SSL://127.0.0.1:{self.secure_port}"
            users = [f"--add-scram=SCRAM-SHA-512=[name={u},password={password}]" for u in USERS]
            logins = " ".join(f'user_{user}="{password}"' for user in USERS)
            settings |= {
                "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users": "User:ANONYMOUS",
                "sasl.enabled.mechanisms": "SCRAM-SHA-512,PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config": (
                    f"org.apache.kafka.common.security.plain.PlainLoginModule required {logins};"
                ),
                "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
                    "org.apache.kafka.common.security.scram.ScramLoginModule required;"
                ),
                "ssl.keystore.type": "PKCS12",
                "ssl.keystore.location": keystore,
                "ssl.keystore.password": keystore_password,
            }
        settings["advertised.listeners"] = listeners
        settings["listeners"] = f"{listeners},CONTROLLER://127.0.0.1:{controller}"
        settings |= overrides or {}
        self._properties.write_text(
            "".join(f"{name}={value}\n" for name, value in settings.items())
        )
        formatting = "format", "-t", CLUSTER_ID, "-c", self._properties, *users
        if self._java("kafka.tools.StorageTool", *formatting).wait():
            raise RuntimeError(self.log.read_text()[-3000:])

    def _java(self, *arguments):
        options = "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{jars()}/*"
        with self.log.open("ab") as log:
            return subprocess.Popen(["java", *options, *arguments], stdout=log, stderr=log)

    def start(self, wait=True):
        starts = self.log.read_text().count("Kafka Server started")
        self._process = self._java("kafka.Kafka", self._properties)
        deadline = time.monotonic() + 120
        while wait and self.log.read_text().count("Kafka Server started") == starts:
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Kafka did not start:\n{self.log.read_text()[-3000:]}")
            time.sleep(0.2)
        return self

    def wait(self):
        self._process.wait()

    def kill(self):
        self._process.kill()
        self._process.wait()


if __name__ == "__main__":
    if missing := [package for program, package in PROGRAMS.items() if not shutil.which(program)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    with tempfile.TemporaryDirectory() as scratch:
        node = KafkaNode(Path(scratch), port=9092).start()
        print(f"Kafka is at {node.address}. Ctrl-C stops it and deletes its data.", flush=True)
        with suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            node.wait()
        node.kill()
