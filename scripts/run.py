"""Sets up .venv with the locked versions, and runs a task in it. `make` calls this.

    python scripts/run.py demo [FLAGS]    serves the LIT page
    python scripts/run.py install         installs every extra and the tools for development
    python scripts/run.py test [FLAGS]    runs pytest
    python scripts/run.py lint            runs ruff, mypy and import-linter
    python scripts/run.py lock [FLAGS]    rewrites requirements/; --upgrade takes new releases

It runs on Python 3.8 or newer with nothing installed, and needs no compiler. If this Python is not
one that LIT works on, uv finds or downloads one that is.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV, TOOLS, LOCKS = ROOT / ".venv", ROOT / ".tools", ROOT / "requirements"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
UV = "uv==0.14.0"
TORCH = "torch==2.13.0"
OLDEST_PYTHON, NEWEST_PYTHON = (3, 10), (3, 12)
OTHER_LIBRARY = re.compile(r"(^|=)(hf|spacy):|\.(parquet|spacy)$")


def run(*command):
    """Runs a command in the project's folder, and stops if it fails."""
    if status := subprocess.call(list(map(str, command)), cwd=ROOT):
        sys.exit(status)


def become(*command):
    """Hands this process over to a command, so that Ctrl-C and other signals reach it."""
    if os.name == "nt":
        return run(*command)
    os.chdir(ROOT)
    os.execv(command[0], command)


def succeeds(*command):
    return subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True).returncode == 0


def program(name, folder=VENV / SCRIPTS):
    return shutil.which(name, path=str(folder))


def find_uv():
    """The user's uv, or else a copy in .tools."""
    found = shutil.which("uv") or program("uv", TOOLS / "bin") or program("uv", TOOLS / SCRIPTS)
    if found:
        return found
    if succeeds(sys.executable, "-m", "pip", "--version"):
        run(sys.executable, "-m", "pip", "install", "--quiet", "--target", TOOLS, UV)
    elif succeeds(sys.executable, "-m", "venv", TOOLS):
        run(program("python", TOOLS / SCRIPTS), "-m", "pip", "install", "--quiet", UV)
    else:
        sys.exit("This Python has no pip. Install pip, or uv (https://docs.astral.sh/uv/), first.")
    return program("uv", TOOLS / "bin") or program("uv", TOOLS / SCRIPTS)


def set_up(name):
    """Installs requirements/NAME.txt and the project, unless they are installed as they stand."""
    lock, stamp = LOCKS / f"{name}.txt", VENV / f".installed-{name}"
    state = hashlib.sha256(lock.read_bytes() + (ROOT / "setup.cfg").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == state:
        return
    uv = find_uv()
    if not program("python"):
        is_suitable = OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON
        wanted = ">={}.{},<={}.{}.99".format(*OLDEST_PYTHON, *NEWEST_PYTHON)
        run(uv, "venv", "--seed", "--python", sys.executable if is_suitable else wanted, VENV)
    # The lock is complete. Resolving again would bring in annoy, which needs a C++ compiler.
    print(f"Installing requirements/{name}.txt into .venv. The first time takes a few minutes.")
    # Unlike pip, uv leaves compiling to the first import, or to every one if Python may not cache.
    install = [uv, "pip", "install", "--python", VENV, "--no-deps", "--compile-bytecode"]
    run(*install, "--build-constraints", lock, "--requirements", lock, "--editable", ROOT)
    if name == "dev" and not succeeds(*install, "--torch-backend", "cpu", TORCH):
        print("PyTorch's CPU build cannot be fetched from its makers; asking pip's own index.")
        run(program("python"), "-m", "pip", "install", "--quiet", "--no-warn-conflicts", TORCH)
    stamp.write_text(state)


def lock(flags):
    """One set of versions for every platform and Python. torch is left to `set_up`."""
    resolve = [find_uv(), "pip", "compile", "setup.cfg", "--quiet", "--universal", *flags]
    resolve += ["--python-version", "{}.{}".format(*OLDEST_PYTHON), "--no-annotate"]
    resolve += ["--excludes", "requirements/excluded.txt"]
    resolve += ["--custom-compile-command", "make lock"]
    everything = ["requirements/for-torch.txt", "--all-extras"]
    run(*resolve, *everything, "--output-file", "requirements/dev.txt")
    run(*resolve, "--constraints", "requirements/dev.txt", "--output-file", "requirements/demo.txt")


def main(task="", *flags):
    if task == "lock":
        return lock(flags)
    if task not in ("demo", "install", "test", "lint"):
        sys.exit(__doc__)
    needs_extras = task != "demo" or any(OTHER_LIBRARY.search(flag) for flag in flags)
    set_up("dev" if needs_extras else "demo")
    if task == "demo":
        become(program("lit-exseqreg"), "demo", *flags)
    elif task == "test":
        become(program("pytest"), *flags)
    elif task == "lint":
        for name, *arguments in ("ruff", "check"), ("ruff", "format", "--check"), ("mypy",):
            run(program(name), *arguments)
        run(program("lint-imports"))


if __name__ == "__main__":
    main(*sys.argv[1:])
