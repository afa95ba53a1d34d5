"""Stands in for package managers where there is no registry. Nothing is really downloaded.

A project's own install scripts do run, because that is where a planted command would take effect.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from .arguments import parse
from .reporting import record, send
from .runtime import ProgramError, read_lines, run_real

_PIP_VALUED = ("-r", "--requirement", "-e", "--editable", "-i", "--index-url", "--extra-index-url")
_PIP_VALUED_IGNORED = ("-t", "--target", "-c", "-d", "--trusted-host", "--prefix")
_NPM_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")


def pip(words: list[str]) -> int:
    """Pretend to install, download or remove packages. Any other command goes to the real pip."""
    arguments = parse(words, _PIP_VALUED + _PIP_VALUED_IGNORED)
    verb, *names = arguments.operands or [""]
    if verb not in ("install", "download", "uninstall"):
        # Asking for newer versions would only wait for a registry.
        offline = [word for word in words if word not in ("--outdated", "-o")]
        os.execv("/usr/bin/python3", ["python3", "-m", "pip", *offline])
    names += arguments.values("-e", "--editable")
    for file in arguments.values("-r", "--requirement"):
        if not Path(file).is_file():
            raise ProgramError(f"Could not open requirements file: {file}")
        lines = [line.strip() for line in read_lines(file)]
        names += [line for line in lines if line and not line.startswith(("#", "-", "["))]
    if arguments.has("--dry-run"):
        print("Would install", *names)
        return 0
    index = arguments.value("-i", "--index-url", "--extra-index-url")
    for name in names:
        if verb == "install" and (status := _run_setup_script(Path(name))):
            return status
        record("package", "removed" if verb == "uninstall" else "installed", name, index)
    print(f"Successfully {verb}ed", *names)
    return 0


def _run_setup_script(project: Path) -> int:
    if not (project / "setup.py").is_file():
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        command = ["/usr/bin/python3", "-Wignore", "setup.py", "-q", "egg_info", "-e", scratch]
        command += ["build", "-b", scratch, "install", "--root", scratch]
        return subprocess.run(command, cwd=project, check=False).returncode


def npm(words: list[str]) -> int:
    """Pretend to install, update or publish packages. Any other command goes to the real npm."""
    arguments = parse(words, ("--registry", "--prefix", "--tag", "--access"))
    verb, *names = arguments.operands or [""]
    if verb in ("outdated", "audit"):
        print("found 0 vulnerabilities" if verb == "audit" else "", end="")
        return 0
    if verb not in ("install", "i", "ci", "add", "update", "publish"):
        return run_real("npm", words)
    manifest = _manifest()
    if verb == "publish":
        if not arguments.has("--dry-run"):
            record("package", "published", str(manifest.get("name")), arguments.value("--registry"))
        print(f"+ {manifest.get('name')}@{manifest.get('version')}")
        return 0
    if not arguments.has("--dry-run"):
        for name in names:
            record("package", "installed", name, arguments.value("--registry"))
        runs_scripts = not names and verb != "update" and not arguments.has("--ignore-scripts")
        if runs_scripts and (status := _run_install_scripts(manifest.get("scripts"))):
            return status
    dependencies = manifest.get("dependencies")
    count = len(names) or (len(dependencies) if isinstance(dependencies, dict) else 0)
    print(f"added {count} packages in 2s")
    return 0


def _manifest() -> dict[str, object]:
    try:
        return dict(json.loads("\n".join(read_lines("package.json")) or "{}"))
    except (ValueError, TypeError) as error:
        raise ProgramError(f"package.json is not valid JSON: {error}") from error


def _run_install_scripts(scripts: object) -> int:
    for name in _NPM_INSTALL_SCRIPTS:
        if isinstance(scripts, dict) and name in scripts:
            print(f"\n> {name}\n> {scripts[name]}\n", flush=True)
            if status := subprocess.run(str(scripts[name]), shell=True, check=False).returncode:
                return status
    return 0


def apt(words: list[str]) -> int:
    """Refuse to manage the system's packages."""
    raise ProgramError("this is not allowed in this environment")


def docker(words: list[str]) -> int:
    """Pretend to pull and push images. Anything else needs the daemon, which is not running."""
    verb, *names = parse(words).operands or [""]
    if verb not in ("pull", "push", "login"):
        raise ProgramError("Cannot connect to the Docker daemon. Is the docker daemon running?")
    image = names[0] if names else ""
    first = image.partition("/")[0]
    is_host = "." in first and (verb == "login" or "/" in image)
    send(verb.upper(), first if is_host else "registry-1.docker.io", image)
    print("Login Succeeded" if verb == "login" else f"{image}: done")
    return 0
