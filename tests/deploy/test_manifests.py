"""The deployment files against their linters and schemas, and against the code."""

import re
import shutil
import subprocess

import pytest
import yaml
from kubernetes_validate import validate

from podsync import __version__
from podsync.dispatch.budget import queue_seconds
from podsync.jobs import QUEUES
from podsync.monitoring.thresholds import queue_age_limit
from podsync.settings import PREFIX, Settings, variable
from podsync.web.server import GRACE_SECONDS
from tests.deploy.containers import compose_config, compose_containers, kubernetes_objects, objects_of
from tests.deploy.tools import DOCKER, PATH, run_tool
from tests.support.system import ROOT

SECRETS = dict.fromkeys(["MONGO_PASSWORD", "REDIS_PASSWORD", "PODSYNC_API_TOKEN", "PODSYNC_ADMIN_TOKEN"], "x")


def pods():
    return [item["spec"]["template"] for item in objects_of("Deployment", "Job").values()]


def queues_of(commands):
    return sorted(re.findall(r"--queue=(\w+)", " ".join(word for command in commands for word in command)))


def test_hadolint_finds_nothing():
    done = subprocess.run(["hadolint", DOCKER / "Dockerfile"], env={"PATH": PATH}, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


@pytest.mark.parametrize("version", ["1.30", "1.37"])
def test_every_object_fits_the_strict_schema(version):
    for item in kubernetes_objects():
        assert validate(item, version, strict=True) == version


def test_every_pod_is_confined_and_runs_this_release():
    assert len(pods()) == 8
    for pod in (template["spec"] for template in pods()):
        [container] = pod["containers"]
        assert container["image"] == f"podsync:{__version__}"
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["resources"]["limits"]["memory"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert not (pod["enableServiceLinks"] or pod["automountServiceAccountToken"])
        assert ("livenessProbe" in container) == ("restartPolicy" not in pod)
        assert pod["terminationGracePeriodSeconds"] > GRACE_SECONDS + 5
    assert not objects_of("Secret")


def test_every_selector_finds_its_pods():
    def matches(selector):
        return sum(selector.items() <= pod["metadata"]["labels"].items() for pod in pods())

    for item in objects_of("Deployment", "PodDisruptionBudget", "Service").values():
        selector = item["spec"]["selector"]
        assert matches(selector.get("matchLabels", selector)) == 1
    policies = objects_of("NetworkPolicy").values()
    assert [matches(item["spec"]["podSelector"]["matchLabels"]) for item in policies] == [len(pods()), 1, 1]


def test_each_queue_has_its_worker(tmp_path):
    assert queues_of(pod["spec"]["containers"][0]["args"] for pod in pods()) == sorted(QUEUES)
    assert queues_of(each.command for each in compose_containers(tmp_path, SECRETS).values()) == sorted(
        QUEUES
    )


def test_workers_are_added_above_a_healthy_queue_age_and_before_the_alert():
    [scaler] = objects_of("HorizontalPodAutoscaler").values()
    target = int(scaler["spec"]["metrics"][0]["external"]["target"]["value"])
    assert queue_seconds(Settings()) < target < queue_age_limit(Settings())
    assert "replicas" not in objects_of("Deployment")[scaler["spec"]["scaleTargetRef"]["name"]]["spec"]


def test_the_overlay_in_the_manual_sets_the_image_and_turns_dispatch_off(tmp_path):
    shutil.copytree(DOCKER / "kubernetes", tmp_path / "docker/kubernetes")
    overlay = re.search(r"```yaml\n(resources:.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[
        1
    ]
    (tmp_path / "production").mkdir()
    (tmp_path / "production/kustomization.yaml").write_text(overlay)
    rendered = run_tool("kustomize", "build", tmp_path / "production").stdout
    [settings] = [item for item in yaml.safe_load_all(rendered) if item["kind"] == "ConfigMap"]
    assert settings["data"]["PODSYNC_DISPATCH_ENABLED"] == "false"
    assert rendered.count(f"name: {settings['metadata']['name']}") == len(pods()) + 1
    assert rendered.count(f"image: registry.example.com/podsync:{__version__}") == len(pods())


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(tmp_path, missing):
    assert missing in compose_config(tmp_path, SECRETS | {missing: ""}, expect=1).stderr


def test_every_variable_named_is_a_setting():
    files = [path for path in DOCKER.rglob("[!.]*") if path.is_file()]
    files += [ROOT / "docs" / f"{name}.md" for name in ("deployment", "backup", "security")]
    named = {name for path in files for name in re.findall(rf"{PREFIX}[A-Z_]+", path.read_text())}
    assert named
    assert named <= set(map(variable, Settings.model_fields))
