import gc
import os
import subprocess
import uuid

import pytest
from hypothesis import HealthCheck, settings

from tests.support import ANY_PORT, Process, mostly, require
from tests.support.driving import SHARED_FOLDER
from tests.support.kafka_node import PROGRAMS, KafkaNode

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("seeded")

for variable in [name for name in os.environ if name.startswith("POOLWATCH_")]:
    del os.environ[variable]


@pytest.fixture(scope="session", autouse=True)
def _shared_by_the_workers(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    os.environ[SHARED_FOLDER] = str(own if worker_id == "master" else own.parent)
    # As in the program itself, looking for cycles among many events would be slow.
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "pool.duckdb"


@pytest.fixture
def logs(tmp_path):
    folder = tmp_path / "logs"
    folder.mkdir()
    return folder


@pytest.fixture
def start(tmp_path):
    """Starts commands that keep running, and kills them after the test."""
    started = []

    def start(*arguments, **options):
        started.append(Process(tmp_path / f"process-{len(started)}.txt", *arguments, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()


def _node(folder, **options):
    for program, package in PROGRAMS.items():
        require(program, package)
    return KafkaNode(folder, **options).start()


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    node = _node(tmp_path_factory.mktemp("kafka"))
    yield node
    node.kill()


@pytest.fixture(scope="module")
def secure_kafka(tmp_path_factory):
    """A broker with TLS, SASL and ACLs. Its folder holds `ca.pem` and `password`."""
    require("openssl", "openssl")
    folder, password = tmp_path_factory.mktemp("kafka"), "correct-horse-7"
    for command in (
        "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=kafka -addext subjectAltName=IP:127.0.0.1",
        "pkcs12 -export -inkey key.pem -in ca.pem -out keystore.p12 -passout pass:keystore",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    (folder / "password").write_text(f"{password}\n")
    node = _node(folder, secure=(folder / "keystore.p12", "keystore", password))
    yield node
    node.kill()


@pytest.fixture
def own_kafka(tmp_path_factory):
    """Makes a broker that the test may kill or configure."""
    nodes = []
    yield (
        lambda **options: (
            nodes.append(_node(tmp_path_factory.mktemp("kafka"), **options)) or nodes[-1]
        )
    )
    for node in nodes:
        node.kill()


@pytest.fixture
def prefix():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def topics(kafka, prefix):
    """The flags that name topics of this test's own."""
    return "--kafka", kafka.address, "--topic-prefix", prefix


@pytest.fixture(params=mostly(["run", "kafka"], "run"))
def follow(request, start, db, tmp_path):
    """Follows paths into `db`, by each route in turn. Gives the process that reads the files."""

    def follow(*arguments, **options):
        flags = *arguments, "--timezone", "UTC", "--schedd", "ap1", *ANY_PORT
        if request.param == "run":
            return start("run", *flags, "--db", db, **options)
        topics = request.getfixturevalue("topics")
        start("consume", *topics, "--db", db, *ANY_PORT)
        return start("ship", *flags, *topics, "--state", tmp_path / "state", **options)

    return follow
