"""What an install from the lock files or from a wheel would otherwise be the first to find."""

import configparser
from fnmatch import fnmatch
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
SETUP = configparser.ConfigParser(comment_prefixes="#")
SETUP.read(ROOT / "setup.cfg")


def requirements(text):
    lines = (line.strip() for line in text.splitlines())
    return [Requirement(line) for line in lines if line and not line.startswith("#")]


def locked(name):
    return requirements((ROOT / "requirements" / f"{name}.txt").read_text())


@pytest.mark.parametrize("lock", ["demo", "dev"])
def test_the_locks_satisfy_what_the_package_declares(lock):
    declared = [SETUP["options"]["install_requires"]]
    declared += SETUP["options.extras_require"].values() if lock == "dev" else []
    for wanted in requirements("\n".join(declared)):
        pins = [p for p in locked(lock) if p.name == canonicalize_name(wanted.name)]
        assert pins or wanted.name == "torch", f"{wanted} is not locked: run make lock"
        assert all(next(iter(pin.specifier)).version in wanted.specifier for pin in pins), wanted
    assert not [pin for pin in locked(lock) if pin.name.startswith(("annoy", "nvidia", "cuda"))]


def test_every_file_of_the_package_goes_into_the_wheel():
    packages, data = SETUP["options"]["packages"].split(), SETUP["options.package_data"]
    patterns = [f"{name.replace('.', '/')}/*.py" for name in packages] + [
        f"{name.replace('.', '/')}/{pattern.strip()}"
        for name in data
        for pattern in data[name].split(",")
    ]
    for path in (ROOT / "lit_exseqreg").rglob("*"):
        name = path.relative_to(ROOT).as_posix()
        if path.is_file() and "__pycache__" not in name:
            assert any(fnmatch(name, p) and p.count("/") == name.count("/") for p in patterns), name
