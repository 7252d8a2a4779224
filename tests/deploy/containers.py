"""Reads the containers out of the manifests, and runs them as plain processes on loopback."""

import json
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

import requests
import yaml

from podsync.stack.processes import reserve_port
from tests.deploy.tools import DOCKER, PATH, run_tool
from tests.support.system import Process, wait_for

DOCKERFILE = (DOCKER / "Dockerfile").read_text().replace("\\\n", " ")
ENTRYPOINT = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
IMAGE_ENVIRONMENT = dict(re.findall(r"(\w+)=(\S+)", re.search(r"^ENV (.*)", DOCKERFILE, re.MULTILINE)[1]))
PROBES = ("startupProbe", "livenessProbe", "readinessProbe")


@dataclass
class Container:
    name: str
    command: list
    environment: dict
    probes: dict  # each a command or a URL
    grace_seconds: float
    ports: list = field(default_factory=list)
    mounts: dict = field(default_factory=lambda: {"/tmp": {}})  # by folder, its files' text by name


@cache
def kubernetes_objects():
    return list(yaml.safe_load_all(run_tool("kustomize", "build", DOCKER / "kubernetes").stdout))


def objects_of(*kinds):
    return {item["metadata"]["name"]: item for item in kubernetes_objects() if item["kind"] in kinds}


def kubernetes_containers(secrets):
    """`secrets` holds the values of each Secret that the operator makes."""
    return {
        name.removeprefix("podsync-"): _from_pod(name, item["spec"]["template"]["spec"], secrets)
        for name, item in objects_of("Deployment", "Job").items()
    }


def _from_pod(name, pod, secrets):
    [container] = pod["containers"]
    ports = {port["name"]: port["containerPort"] for port in container.get("ports", [])}
    volumes = {volume["name"]: _files(volume, secrets) for volume in pod["volumes"]}
    return Container(
        name,
        ENTRYPOINT + container["args"],
        IMAGE_ENVIRONMENT | _environment(container, secrets),
        {kind: _probe(container[kind], ports) for kind in PROBES if kind in container},
        pod["terminationGracePeriodSeconds"],
        list(ports.values()),
        {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]},
    )


def _environment(container, secrets):
    values = {}
    for source in container["envFrom"]:
        match source:
            case {"configMapRef": {"name": name}}:
                values |= objects_of("ConfigMap")[name]["data"]
            case _:
                values |= secrets[source["secretRef"]["name"]]
    for entry in container.get("env", []):
        reference = entry["valueFrom"]["secretKeyRef"]
        values[entry["name"]] = secrets[reference["name"]][reference["key"]]
    return values


def _files(volume, secrets):
    match volume:
        case {"secret": {"secretName": name, "optional": True}}:
            return secrets.get(name, {})
        case {"secret": {"secretName": name}}:
            return secrets[name]
    return {}


def _probe(probe, ports):
    if get := probe.get("httpGet"):
        return f"http://127.0.0.1:{ports[get['port']]}{get['path']}"
    return probe["exec"]["command"]


def compose_config(folder, variables, expect=0):
    """Reads a copy, beside an `.env` file of ours rather than the developer's."""
    copy = shutil.copy(DOCKER / "compose.yaml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    return run_tool("docker-compose", "--file", copy, "config", "--format=json", expect=expect)


def compose_containers(folder, variables):
    services = json.loads(compose_config(folder, variables).stdout.replace("$$", "$"))["services"]
    return {name: _from_service(name, service) for name, service in services.items()}


def _from_service(name, service):
    is_ours = "build" in service
    kind, *test = service["healthcheck"].get("test", [None])
    return Container(
        name,
        (ENTRYPOINT if is_ours else []) + service["command"],
        (IMAGE_ENVIRONMENT if is_ours else {}) | service["environment"],
        {"CMD": {"health": test}, "CMD-SHELL": {"health": ["sh", "-c", *test]}, None: {}}[kind],
        int(service["stop_grace_period"].removesuffix("s")) if is_ours else 10,
        [port["target"] for port in service.get("ports", [])],
    )


class Running:
    """A container with its mounts under a folder and its ports on loopback. It ends with `system`."""

    def __init__(self, system, container, replace={}):  # noqa: B006 (never changed)
        self.container = container
        self.root = system.folder / f"{len(system.processes)}-{container.name}"
        self.ports = {port: reserve_port(self) for port in container.ports}
        self._replace = {rf"\b{port}\b": ours for port, ours in self.ports.items()} | replace
        self._replace |= {r"\b0\.0\.0\.0\b": "127.0.0.1"}
        self._replace |= {rf"(?:^|(?<==)){path}\b": f"{self.root}{path}" for path in container.mounts}
        self._mount()
        self.environment = {name: self._localize(text) for name, text in container.environment.items()}
        self.environment |= {"PATH": PATH, "TMPDIR": str(self.root / "tmp")}
        command, log = list(map(self._localize, container.command)), self.root.with_suffix(".log")
        self.process = Process(command, log, env=self.environment, cwd=self.root)
        system.processes.append(self.process)

    def _mount(self):
        for path, files in self.container.mounts.items():
            (folder := self.root / path.lstrip("/")).mkdir(parents=True)
            for name, text in files.items():
                (folder / name).write_text(text)

    def _localize(self, text):
        """In one pass, so that no replacement is itself replaced."""
        pattern = "|".join(f"({pattern})" for pattern in self._replace)
        return re.sub(pattern, lambda match: str([*self._replace.values()][match.lastindex - 1]), text)

    def url(self, path):
        [port] = self.ports.values()
        return f"http://127.0.0.1:{port}{path}"

    def passes(self, kind):
        assert self.process.poll() is None, self.process.output
        if isinstance(probe := self.container.probes[kind], list):
            command = map(self._localize, probe)
            return subprocess.run(command, env=self.environment, capture_output=True).returncode == 0
        with suppress(requests.ConnectionError):
            return requests.get(self._localize(probe), timeout=10).ok
        return False

    def wait_until_well(self):
        for kind in self.container.probes:
            wait_for(lambda kind=kind: self.passes(kind), 90, f"the {kind} of {self.container.name}")
        return self

    def deadline(self):
        return int((self.root / "tmp/alive").read_text())

    def finish(self):
        assert self.process.wait(120) == 0, self.process.output

    def files_outside_tmp(self):
        mounted = {
            path.lstrip("/") + f"/{name}" for path, files in self.container.mounts.items() for name in files
        }
        found = {str(path.relative_to(self.root)) for path in self.root.rglob("*") if path.is_file()}
        return {name for name in found - mounted if not name.startswith("tmp/")}


def stop_within_grace(running):
    for each in running:
        each.process.terminate()
    for each in running:
        assert each.process.wait(each.container.grace_seconds) == 0, each.process.output
