import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from lit_exseqreg import InputError, evaluate, explain, load_model
from lit_exseqreg.core.resources import shipped_folder
from lit_exseqreg.tagger.archive import archive_bytes, read_archive

FIXTURES = Path(__file__).parent / "saved"
VERSION_1 = FIXTURES / "version-1" / "tagger.npz"


def rewritten(folder, **changes):
    manifest, arrays = read_archive(VERSION_1, "lit-exseqreg tagger", 1)
    (folder / "tagger.npz").write_bytes(archive_bytes(manifest | changes, arrays, compress=False))
    return folder


@pytest.mark.parametrize("folder", sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def test_each_format_version_gives_the_numbers_that_it_gave_when_saved(folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    [one] = explain(folder, expected["text"], positions=expected["positions"], as_published=True)
    assert one.probability == pytest.approx(expected["probability"], abs=1e-5)
    effects = {feature.name: effect for feature, _, effect in one.rows()}
    assert effects == pytest.approx(expected["effects"], abs=1e-5)


@pytest.mark.parametrize(
    "content", [b"", b"text", VERSION_1.read_bytes()[:2_000], pickle.dumps({"a": 1})]
)
def test_foreign_and_truncated_files_are_refused(tmp_path, content):
    (tmp_path / "tagger.npz").write_bytes(content)
    with pytest.raises(InputError, match="is not a lit-exseqreg tagger, or is damaged"):
        load_model(tmp_path)


def test_a_pickle_inside_the_archive_is_not_loaded(tmp_path):
    np.savez(tmp_path / "tagger.npz", manifest=np.array([{"format": 1}], object))
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "format version 3.*upgrade"),
        ({"size": 10**6}, "damaged"),
        ({"analyzer": "os:getcwd"}, "pass it with --analyzer"),
    ],
)
def test_a_manifest_is_not_trusted(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load_model(rewritten(tmp_path, **changes))


@pytest.mark.parametrize("name", ["turkish", "finnish"])
def test_shipped_taggers_are_small_and_tag_their_samples(name):
    assert (shipped_folder("lit_exseqreg_models") / name / "tagger.npz").stat().st_size < 20e6
    assert evaluate(name, f"samples:{name}").entities.f1 > 0.7
