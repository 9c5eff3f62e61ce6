"""Where a run's results go: locked while it works, and replaced only as the user allows."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import recorded_inputs
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.storage.atomic import Content, replace_files
from lit_exseqreg.storage.checkpoint import Checkpoint, hash_file

_PRIVATE = ".lit-exseqreg"
_MANIFEST_VERSION = 1


class Output:
    """A locked file or folder. Open one with `Output.file` or `Output.folder`.

    Example:
        with Output.folder(out, overwrite=overwrite) as output:
            output.claim(["scores.csv"])  # Fails now, and not after the work.
            output.write({"scores.csv": csv_of(slow_work())})

    Attributes:
        path: The file or folder, with `~` and `..` resolved.
        private: A hidden folder for unfinished work.
    """

    def __init__(self, path: Path, folder: Path, private: Path, overwrite: bool) -> None:
        self.path = path
        self._folder, self.private, self._overwrite = folder, private, overwrite
        self._may_replace: Callable[[Path], bool] = lambda _: False
        self._finished_with: Checkpoint | None = None

    @classmethod
    @contextlib.contextmanager
    def file(
        cls,
        path: str | Path,
        *,
        overwrite: bool = False,
        may_replace: Callable[[Path], bool] | None = None,
    ) -> Iterator["Output"]:
        """Locks and claims one file, which `write` knows as `output.path.name`."""
        path = _expanded(path)
        real = Path(os.path.realpath(path))
        private = real.with_name(f".{real.name}.partial")
        with cls(path, path.parent, private, overwrite)._locked() as output:
            output.claim([path.name], may_replace)
            yield output

    @classmethod
    @contextlib.contextmanager
    def folder(cls, path: str | Path, *, overwrite: bool = False) -> Iterator["Output"]:
        """Locks a folder, which may also hold files of the user's."""
        path = _expanded(path)
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, where a folder is needed")
        private = Path(os.path.realpath(path)) / _PRIVATE
        with cls(path, path, private, overwrite)._locked() as output:
            yield output

    def claim(
        self, names: Iterable[str], may_replace: Callable[[Path], bool] | None = None
    ) -> None:
        """Checks that files of these names could be written.

        Args:
            names: Paths within the folder.
            may_replace: Whether an existing file is earlier output of ours that needs no
                `overwrite`. It also holds for the later `write`.

        Raises:
            InputError: If one is an input, or exists and may not be replaced.
        """
        self._may_replace = may_replace or self._may_replace
        for path in (self._folder / name for name in names):
            # The file that would be written, even through a link that leads nowhere as yet.
            real = Path(os.path.realpath(path))
            if not real.exists():
                continue
            if role := _role_as_input(real):
                raise InputError(
                    f"writing {path} would replace the {role} that was read from it: "
                    "choose another --out"
                )
            if not path.is_file():
                raise InputError(f"{path} is a folder or a device, where a file is needed")
            if not self._overwrite and not self._may_replace(path):
                raise InputError(self._taken(path))

    def _taken(self, path: Path) -> str:
        if path == self.path:
            return f"{path} exists and is not earlier output: choose another name, or --overwrite"
        name = f"{'an' if path.name[0] in 'aeio' else 'a'} {path.name}"
        return f"{self.path} already holds {name}: choose another folder, or --overwrite"

    def checkpoint(
        self, settings: object, sentences: Iterable[Sentence] = (), *, keep: bool = False
    ) -> Checkpoint:
        """Returns the place for work that a repeated run may reuse.

        Args:
            settings: With `sentences` and the release, everything that the work depends on. Its
                `repr` must be complete, and the same in every process.
            keep: Whether the work stays after the run has succeeded.
        """
        checkpoint = Checkpoint(self.private / "work", settings, sentences)
        self._finished_with = None if keep else checkpoint
        return checkpoint

    def write(self, files: Mapping[str, Content]) -> None:
        """Writes all of these files or none. Put last the one that readers open first."""
        self.claim(files)
        contents = {self._folder / name: content for name, content in files.items()}
        # Content that is made as it is written may open more inputs.
        replace_files(contents, last_check=lambda: self.claim(files))

    def replace_all(self, files: Mapping[str, str]) -> None:
        """As `write`, and deletes what an earlier `replace_all` wrote here and this one does not.

        A file that the user has since changed, or that is an input, is not deleted.

        Args:
            files: Each file's text, by its path within the folder.
        """
        self.claim(files)
        contents = {self._folder / name: text for name, text in files.items()}
        earlier = filter(self.wrote, map(self._folder.joinpath, self._manifest()))
        stale = [one for one in {*earlier} - {*contents} if not _role_as_input(one)]
        hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
        manifest = json.dumps({"version": _MANIFEST_VERSION, "files": hashes})
        replace_files({self.private / "files.json": manifest, **contents}, stale)

    def wrote(self, path: Path) -> bool:
        """Returns whether a file of the folder is just as the last `replace_all` left it."""
        listed = self._manifest().get(path.relative_to(self._folder).as_posix())
        return listed is not None and listed == hash_file(path)

    def _manifest(self) -> dict[str, str]:
        try:
            listed = json.loads((self.private / "files.json").read_bytes())["files"]
        except (OSError, ValueError, KeyError):
            return {}
        # The folder may have come from someone else, and its list must not reach outside it.
        home = self.private.parent
        return {
            name: digest
            for name, digest in listed.items()
            if (self._folder / name).parent.resolve().is_relative_to(home)
        }

    @contextlib.contextmanager
    def _locked(self) -> Iterator["Output"]:
        from filelock import FileLock, Timeout  # Late, as it would slow down `--help`.

        created = list(takewhile(lambda folder: not folder.exists(), self.private.parents))
        try:
            self.private.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.private / "lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"another run is writing {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None
        with lock:
            try:
                yield self
                if self._finished_with:
                    self._finished_with.discard()
            finally:
                # Whatever is still empty goes, so that a refused run leaves nothing behind.
                with contextlib.suppress(OSError):
                    (self.private / "lock").unlink()
                    for folder in (self.private, *created):
                        folder.rmdir()


def write_file(
    path: str | Path,
    content: Content,
    *,
    overwrite: bool = False,
    may_replace: Callable[[Path], bool] | None = None,
) -> None:
    """Writes one file, which appears only when it is complete. See `Output.claim`."""
    with Output.file(path, overwrite=overwrite, may_replace=may_replace) as output:
        output.write({output.path.name: content})


def _expanded(path: str | Path) -> Path:
    """Expands `~`, and resolves `..`, since `missing/../file` seems not to exist but is `file`."""
    path = Path(os.path.expanduser(path))
    return Path(os.path.realpath(path)) if ".." in path.parts else path


def _role_as_input(path: Path) -> str | None:
    return next((role for one, role in recorded_inputs().items() if path.samefile(one)), None)
