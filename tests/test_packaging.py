"""What an install from the lock files or from a wheel would otherwise be the first to find."""

import configparser
import importlib.util
import shutil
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
        if wanted.marker and not wanted.marker.evaluate({"python_version": "3.12"}):
            continue  # The locks are for the Pythons on which LIT installs.
        pins = [p for p in locked(lock) if p.name == canonicalize_name(wanted.name)]
        assert pins or wanted.name == "torch", f"{wanted} is not locked: run make lock"
        assert all(next(iter(pin.specifier)).version in wanted.specifier for pin in pins), wanted
    assert not [pin for pin in locked(lock) if pin.name.startswith(("annoy", "nvidia", "cuda"))]


def test_a_plain_install_brings_the_tensorflow_extra_and_lit_wherever_they_can_be_installed():
    def needed(text, python):
        wanted = requirements(text)
        applies = [
            r for r in wanted if not r.marker or r.marker.evaluate({"python_version": python})
        ]
        return {one.name: one.specifier for one in applies}

    for python in ["3.10", "3.12", "3.13", "3.14"]:
        plain = needed(SETUP["options"]["install_requires"], python)
        assert (
            needed(SETUP["options.extras_require"]["tensorflow"], python).items() <= plain.items()
        )
        assert ("lit-nlp" in plain) == (python in ["3.10", "3.12"])
    assert "tensorflow" not in needed(SETUP["options"]["install_requires"], "3.15")


@pytest.fixture
def install(monkeypatch, tmp_path):
    """Runs scripts/install.py beside some packages. Returns what it asks pip for, and what to hold.

    .ci/check-install runs it for real.
    """
    spec = importlib.util.spec_from_file_location("install", ROOT / "scripts" / "install.py")
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    shutil.copy(ROOT / "setup.cfg", tmp_path)
    monkeypatch.setattr(script, "ROOT", tmp_path)

    def run(*extras, beside, editable=False):
        asked, held = {"resolved": [], "alone": []}, []

        def pip(option, *arguments):
            if option == "--constraint":
                held.extend(Path(arguments[0]).read_text().split())
                asked["resolved"] += [Requirement(one).name for one in arguments[1:]]
            else:
                assert option == "--no-deps"
                asked["alone"] += arguments

        monkeypatch.setattr(script, "install", pip)
        monkeypatch.setattr(script, "installed_versions", lambda: beside)
        monkeypatch.setattr(script, "is_editable", lambda: editable)
        script.main(list(extras))
        return asked, held

    return run


def test_the_installer_adds_only_what_is_missing_and_holds_the_rest(install, capsys, tmp_path):
    beside = {"numpy": "2.6.0", "scipy": "1.11.4", "torch": "2.13.0+cpu", "odd": "2.1-ubuntu"}
    asked, held = install("hf", beside=beside)
    assert held == ["numpy==2.6.0", "scipy==1.11.4", "torch==2.13.0+cpu"]
    assert {"pandas", "transformers", "etils"} <= set(asked["resolved"])
    assert not {*beside, "lit-nlp", "tensorflow", "keras", "spacy"} & set(asked["resolved"])
    assert asked["alone"] == ["lit-nlp>=1.3.1,<1.4", str(tmp_path)]
    kept = [line for line in capsys.readouterr().out.splitlines() if "is kept" in line]
    assert len(kept) == 1 and "scipy 1.11.4" in kept[0]


def test_the_installer_leaves_an_editable_install_and_its_lit_alone(install):
    asked, _ = install("tensorflow", beside={"lit-nlp": "1.3.1", "numpy": "2.5.0"}, editable=True)
    assert {"tensorflow", "numpy"} <= set(asked["resolved"]) and asked["alone"] == []


def test_the_installer_refuses_an_unknown_extra(install, capsys):
    with pytest.raises(SystemExit) as stop:
        install("spcy", beside={})
    assert stop.value.code and "spacy" in capsys.readouterr().out
