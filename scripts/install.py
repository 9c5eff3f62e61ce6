"""Adds lit-exseqreg and its LIT page to this Python's environment, and changes no package in it.

    python scripts/install.py [EXTRA ...]

A plain `pip install .` would replace NumPy 2 and all that is built on it, because LIT asks for
NumPy 1. This installs LIT without its dependencies, and adds only the packages that are missing,
in versions that suit those already there. TensorFlow is left out unless it is named as an extra.
"""

import configparser
import importlib.metadata
import importlib.util
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT, LIT = "lit-exseqreg", "lit-nlp"
# Any other kind of version, such as "2.1-ubuntu", would get a whole list of versions refused.
STANDARD_VERSION = re.compile(r"(\d+!)?\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[\w.]+)?")


def name_of(requirement):
    """The package's name, normalised as pip does it."""
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def declared_requirements():
    """Returns the project's requirements, and those of each extra for users."""
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    extras = setup["options.extras_require"]
    return setup["options"]["install_requires"].strip().splitlines(), {
        name: extras[name].strip().splitlines() for name in extras if name != "dev"
    }


def installed_versions():
    """Where a package is on the path twice, the first counts, as it does for `import`."""
    versions = {}
    for package in importlib.metadata.distributions():
        if name := package.metadata.get("Name"):
            versions.setdefault(name_of(name), package.version)
    return versions


def is_editable():
    """Whether the project is installed as a link to a clone, as `make` does it."""
    found = next(iter(importlib.metadata.distributions(name=PROJECT)), None)
    origin = json.loads((found and found.read_text("direct_url.json")) or "{}")
    return origin.get("dir_info", {}).get("editable", False)


def install(*arguments):
    if importlib.util.find_spec("pip"):
        # pip would report that LIT's own requirements are not met, which is intended.
        command = [sys.executable, "-m", "pip", "install", "--no-warn-conflicts"]
    elif uv := shutil.which("uv"):
        command = [uv, "pip", "install", "--python", sys.executable]
        command += ["--reinstall-package", PROJECT]
    else:
        sys.exit("This Python has no pip. Install pip, or uv (https://docs.astral.sh/uv/), first.")
    if subprocess.call([*command, "--quiet", *arguments]):
        sys.exit("Installing failed, for the reason above. None of your packages was changed.")


def install_beside(requirements, versions):
    """Holds every installed package at its version, so that it is the new ones that must fit."""
    added = dict.fromkeys(name for name in map(name_of, requirements) if name not in versions)
    print(f"Adding {', '.join(added)}", flush=True)
    held = [f"{name}=={one}" for name, one in versions.items() if STANDARD_VERSION.fullmatch(one)]
    with tempfile.TemporaryDirectory() as folder:
        constraints = Path(folder, "your-packages.txt")
        constraints.write_text("\n".join(held), encoding="utf-8")
        install("--constraint", str(constraints), *requirements)


def report_untested(requirements, versions):
    importlib.invalidate_caches()
    from packaging.requirements import Requirement  # Matplotlib has brought it by now.

    for one in map(Requirement, requirements):
        version = versions.get(name_of(one.name))
        # A limit with a marker is there for NumPy 1, which this environment may not have.
        if version and not one.marker and not one.specifier.contains(version, prereleases=True):
            print(f"Your {one.name} {version} is kept, but {PROJECT} is made for {one.specifier}.")


def main(chosen):
    requirements, extras = declared_requirements()
    if not set(chosen) <= set(extras):
        print(f"{__doc__}\nThe extras are {', '.join(extras)}.")
        sys.exit(chosen not in (["-h"], ["--help"]))
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"{PROJECT} needs Python 3.10 or newer, and this is {sys.version.split()[0]}.")
    # Without its marker, which keeps pip from trying LIT on Python 3.13.
    [lit] = [one.partition(";")[0] for one in requirements if name_of(one) == LIT]
    wanted = [one for one in requirements if "python_version" not in one]
    wanted += [one for extra in chosen for one in extras[extra]]

    versions = installed_versions()
    missing = [one for one in wanted if name_of(one) not in versions]
    if "tensorflow" in map(name_of, missing):
        # Its limit on NumPy must hold: a broken TensorFlow breaks the libraries that look for it.
        missing = list(dict.fromkeys(missing + extras["tensorflow"]))
    if missing:
        install_beside(missing, versions)
    last = ([] if LIT in versions else [lit]) + ([] if is_editable() else [str(ROOT)])
    if last:
        # setuptools would take modules that have since been deleted from an earlier build.
        shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)
        install("--no-deps", *last)
    report_untested([*wanted, lit], versions)
    print(f"Installed {PROJECT}. Try: lit-exseqreg --help")


if __name__ == "__main__":
    main(sys.argv[1:])
