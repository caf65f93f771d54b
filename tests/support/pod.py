"""Runs a rendered pod template without a container engine: folders stand in for its volumes."""

import base64
import re
import ssl
from pathlib import Path

from tests.support import Json
from tests.support.process import free_port
from tests.support.product import Kubewitness, Server


def find(objects: list[Json], kind: str, name: str = "") -> Json:
    [found] = [o for o in objects if o["kind"] == kind and name in ("", o["metadata"]["name"])]
    return found


def secret_files(secret: Json) -> dict[str, str]:
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


def _volume_files(volume: Json, objects: list[Json]) -> dict[str, str]:
    if "configMap" in volume:
        return find(objects, "ConfigMap", volume["configMap"]["name"]).get("data") or {}
    files = secret_files(find(objects, "Secret", volume["secret"]["secretName"]))
    items = volume["secret"].get("items")
    return {item["path"]: files[item["key"]] for item in items} if items else files


def _mount(folder: Path, files: dict[str, str]) -> None:
    """Lays the files out as the kubelet does: links into a hidden, versioned folder."""
    (folder / "..version").mkdir(parents=True)
    (folder / "..data").symlink_to("..version")
    for name, content in files.items():
        (folder / "..version" / name).write_text(content)
        (folder / name).symlink_to(f"..data/{name}")


def run_pod(
    product: Kubewitness, workload: Json, objects: list[Json], tls: ssl.SSLContext | None, index: int = 0
) -> Server:
    """Starts the container's arguments on a loopback port, and returns once all its probes pass."""
    pod = workload["spec"]["template"]["spec"]
    [container] = pod["containers"]
    root = product.dir / f"{workload['metadata']['name']}-{index}"
    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    mounted_path = re.compile(r"(?<![\w/-])(" + "|".join(mounts.values()) + r")\b")

    def relocate(text: str) -> str:
        return mounted_path.sub(rf"{root}\1", text)

    for claim in workload["spec"].get("volumeClaimTemplates", []):
        Path(relocate(mounts[claim["metadata"]["name"]])).mkdir(parents=True)
    for volume in pod["volumes"]:
        files = {name: relocate(content) for name, content in _volume_files(volume, objects).items()}
        _mount(Path(relocate(mounts[volume["name"]])), files)

    [declared], port = container["ports"], free_port()
    arguments = [relocate(argument).replace("$(POD_INDEX)", str(index)) for argument in container["args"]]
    arguments[arguments.index(f"--listen=0.0.0.0:{declared['containerPort']}")] = f"--listen=127.0.0.1:{port}"
    server = Server(product.start(*arguments), port, tls).wait_until_ready()
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        request = container[probe]["httpGet"]
        assert (request["port"], request["scheme"]) == (declared["name"], "HTTPS" if tls else "HTTP")
        assert server.request("GET", request["path"]).status == 200
    return server
