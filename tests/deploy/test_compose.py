"""The Compose file, and which files of deploy/ are installed."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest
import typer.main
import yaml

from poolwatch.cli import DEPLOY
from poolwatch.cli.main import app
from poolwatch.settings.site import Settings, load_settings
from tests.support import ROOT, require

FOLDER = DEPLOY / "compose"


def compose_config(**variables):
    """By Docker's plugin, or else the program of its own that Debian has."""
    program = ["docker", "compose"]
    if (
        not shutil.which("docker")
        or subprocess.run([*program, "version"], capture_output=True).returncode
    ):
        require("docker-compose", "docker-compose")
        program = ["docker-compose"]
    return subprocess.run(
        [*program, "--env-file", FOLDER / "example.env", "--file", FOLDER / "compose.yaml", "config"],
        env=os.environ | variables, capture_output=True, text=True,
    )  # fmt: skip


@pytest.fixture(scope="module")
def services():
    done = compose_config(GRAFANA_PASSWORD="chosen")
    assert done.returncode == 0, done.stderr
    return yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"]


def mounts(service):
    """The host's file or folder, by its path in the container."""
    parts = (volume.split(":") for volume in service["volumes"])
    return {target: FOLDER / source for source, target, *_ in parts if source.startswith(".")}


def test_there_is_no_default_password():
    done = compose_config(GRAFANA_PASSWORD="")
    assert done.returncode != 0
    assert "set it in .env" in done.stderr


def test_everything_listens_on_loopback(services):
    for name, service in services.items():
        if service.get("network_mode") != "host":
            assert all(port.startswith("127.0.0.1:") for port in service["ports"])
        elif name == "grafana":
            assert service["environment"]["GF_SERVER_HTTP_ADDR"] == "127.0.0.1"
        elif name == "web":
            assert "--listen=127.0.0.1:9820" in service["command"]
        else:
            assert "--web.listen-address=127.0.0.1:" in " ".join(service["command"])
    assert "--cluster.listen-address=" in services["alertmanager"]["command"]


def test_images_are_pinned_and_mounted_files_exist(services):
    images = re.findall(r"(?m)^FROM (\S+)", (FOLDER / "Containerfile").read_text())
    for service in services.values():
        images += [service["image"]] if "image" in service else []
        assert all(source.exists() for source in mounts(service).values())
    assert all(re.search(r":v?\d+\.\d+\.\d+", image) for image in images)
    build = services["poolwatch"]["build"]
    assert (FOLDER / build["context"] / build["dockerfile"]).is_file()


def test_the_password_stays_out_of_the_build_with_any_builder(services):
    """Without BuildKit, only the file at the top of the context counts."""
    context = FOLDER / services["poolwatch"]["build"]["context"]
    assert "**/.*" in (context / ".dockerignore").read_text().splitlines()


def test_poolwatch_accepts_its_command_and_is_where_the_others_look(services):
    service = services["poolwatch"]
    name, *arguments = service["command"]
    given = typer.main.get_command(app).commands[name].make_context(name, arguments).params
    flags = {name: value for name, value in given.items() if name in Settings.model_fields}
    settings = load_settings(mounts(service)[service["environment"]["POOLWATCH_CONFIG"]], flags)
    assert f"//{settings.kafka}," in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert f"poolwatch:{settings.db.parent}" in service["volumes"]
    scraping = mounts(services["prometheus"])["/etc/prometheus"] / "prometheus.yml"
    [job] = yaml.safe_load(scraping.read_text())["scrape_configs"]
    assert service["ports"] == [f"{job['static_configs'][0]['targets'][0]}:{settings.listen.port}"]


def test_the_pages_get_the_consumers_database_and_cannot_write_to_it(services):
    service = services["web"]
    name, *arguments = service["command"]
    given = typer.main.get_command(app).commands[name].make_context(name, arguments).params
    config = mounts(service)[service["environment"]["POOLWATCH_CONFIG"]]
    settings = load_settings(config, {"web_listen": given["web_listen"]})
    assert f"poolwatch:{settings.db.parent}:ro" in service["volumes"]
    assert service["build"] == services["poolwatch"]["build"]


def test_the_package_holds_every_file_that_needs_no_source_tree():
    data = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"][
        "package-data"
    ]
    installed = {
        file for each in data["*"] + data["poolwatch.deploy"] for file in DEPLOY.glob(each)
    }
    left_out = {file for file in DEPLOY.rglob("*") if file.is_file()} - installed
    assert {file.relative_to(DEPLOY).parts[0] for file in left_out} <= {"compose", "monitoring"}
