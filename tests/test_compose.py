"""docker-compose.yml, as far as it can be checked without starting a container."""

import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from jobs import onefold
from onefold.commands.serve import NAMES
from onefold.services.settings import Settings

FILE = Path(__file__).parents[1] / "docker-compose.yml"
SERVICES = YAML(typ="safe").load(FILE)["services"]


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert [port.partition(":")[0] for port in ports] == ["127.0.0.1"] * 3


def test_no_secret_has_a_default():
    assert set(re.findall(r"\$\{\w*(?:PASSWORD|SECRET)(..)", FILE.read_text())) == {":?"}


def test_each_lasting_service_has_a_health_check():
    assert [name for name, service in SERVICES.items() if "healthcheck" not in service] == ["prepare"]


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"postgres"}))
def test_a_container_runs_the_command_of_up_with_all_that_it_needs(name, monkeypatch):
    assert SERVICES[name]["command"] == ["serve", name]
    for variable, value in SERVICES[name]["environment"].items():
        monkeypatch.setenv(variable, value)
    settings = Settings.from_environment()
    assert settings.airflow_url == "http://api-server:8080"
    assert SERVICES["api-server"]["ports"][0].endswith(f":{settings.airflow_port}")
    assert SERVICES["mlflow"]["ports"][0].endswith(f":{settings.mlflow_port}")


def test_a_service_does_not_start_without_its_secrets():
    done = onefold("serve", "api-server", ONEFOLD_METADATA_SERVER="dbname=none", ONEFOLD_SECRET="")
    assert done.returncode == 1
    assert "Set ONEFOLD_SECRET" in done.stderr
