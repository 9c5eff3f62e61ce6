import itertools
import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from lit_exseqreg import InputError, Region, Sentence, explain, load_corpus, save
from lit_exseqreg.report import build_report
from lit_exseqreg.storage import Output, write_file
from tests.toys import rule_tagger

OLD = {"a.csv": "old a", "figures/1.svg": "old figure", "index.html": "old page"}
NEW = {"a.csv": "new a", "b.csv": "new b", "index.html": "new page"}


def replace_all(folder, files):
    with Output.folder(folder, overwrite=True) as output:
        output.replace_all(files)


def visible(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_text() for name in names if "/." not in f"/{name}"}


@pytest.fixture(scope="module")
def found():
    return explain(rule_tagger(), "we met in Rome")


@pytest.mark.parametrize(
    "spelling", ["gold.jsonl", "~/gold.jsonl", "soft.jsonl", "hard.jsonl", "no/../gold.jsonl"]
)
def test_a_corpus_is_never_replaced_however_it_is_spelled(found, tmp_path, monkeypatch, spelling):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    corpus = tmp_path / "gold.jsonl"
    text = '{"tokens": ["in", "Rome"], "ner_tags": ["O", "B-LOC"]}\n'
    corpus.write_text(text)
    Path("soft.jsonl").symlink_to(corpus)
    os.link(corpus, "hard.jsonl")
    load_corpus("~/gold.jsonl")
    with pytest.raises(InputError, match="would replace the corpus"):
        save(found, spelling, overwrite=True)
    assert corpus.read_text() == text and len(os.listdir()) == 3


@pytest.mark.parametrize("spelling", ["missing/../notes.csv", "link.csv"])
def test_a_file_reached_through_a_missing_folder_is_kept(found, tmp_path, spelling):
    (tmp_path / "notes.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to("missing/../notes.csv")
    with pytest.raises(InputError):
        save(found, tmp_path / spelling)
    with pytest.raises(InputError), Output.folder(tmp_path / "missing" / "..") as output:
        output.write({"notes.csv": "ours"})
    assert (tmp_path / "notes.csv").read_text() == "mine"


def test_a_corpus_read_through_a_linked_folder_is_kept(found, tmp_path):
    (tmp_path / "data" / "inner").mkdir(parents=True)
    (tmp_path / "data" / "gold.jsonl").write_text('{"tokens": ["Rome"]}')
    (tmp_path / "link").symlink_to("data/inner")
    load_corpus(tmp_path / "link" / ".." / "gold.jsonl")
    with pytest.raises(InputError, match="would replace"):
        save(found, tmp_path / "data" / "gold.jsonl", overwrite=True)


def test_a_corpus_that_is_opened_only_while_saving_is_kept_too(tmp_path):
    def explanations():
        yield from explain(rule_tagger(), load_corpus(path))

    path = tmp_path / "gold.jsonl"
    path.write_text('{"tokens": ["Rome"]}')
    with pytest.raises(InputError, match="would replace"):
        save(explanations(), path, overwrite=True)
    assert path.read_text() == '{"tokens": ["Rome"]}'


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".html"])
def test_only_earlier_explanations_are_replaced_unasked(found, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        save(found, path)
    assert path.read_text() == "mine"
    save(found, path, overwrite=True)
    save(found[0], path)
    written = path.read_bytes()
    shutil.copy(Path(__file__).parent / "saved" / f"version-1{suffix}", path)
    save(found, path)
    assert path.read_bytes() == written and list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    def parts():
        yield "half"
        raise KeyboardInterrupt

    write_file(tmp_path / "result", "earlier")
    with pytest.raises(KeyboardInterrupt):
        write_file(tmp_path / "result", parts(), overwrite=True)
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("result", "earlier")]


def test_modes_and_links_are_kept(tmp_path):
    private, link = tmp_path / "private", tmp_path / "out" / "a.csv"
    private.write_text("old")
    private.chmod(0o600)
    link.parent.mkdir()
    link.symlink_to(private)
    write_file(link, "one", overwrite=True)
    assert private.read_text() == "one"
    replace_all(link.parent, NEW)
    assert link.is_symlink() and private.read_text() == "new a"
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_a_folder_is_replaced_whole_or_not_at_all_and_never_mixed(tmp_path, monkeypatch):
    replace_all(tmp_path, OLD)
    replace, steps = os.replace, None

    def interrupted(source, target):
        # What a kill at this moment would leave.
        now = visible(tmp_path)
        assert now.items() <= OLD.items() or now.items() <= NEW.items()
        assert "index.html" not in now or now in (OLD, NEW)
        if next(steps) == stop:
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupted)
    for stop in range(8):  # noqa: B007
        steps = itertools.count()
        with pytest.raises(KeyboardInterrupt):
            replace_all(tmp_path, NEW)
        assert visible(tmp_path) == OLD
    stop = None
    replace_all(tmp_path, NEW)
    assert visible(tmp_path) == NEW and not list(tmp_path.rglob("*.lx-*"))


def test_stale_files_go_unless_the_user_changed_them_or_they_lie_outside(tmp_path):
    out = tmp_path / "out"
    replace_all(out, OLD | {"edited.csv": "ours"})
    mine = {"edited.csv": "mine now", "expected.csv": "label,feature", "figures/9-mine.svg": "art"}
    for name, text in {**mine, "../outside": "old a"}.items():
        (out / name).write_text(text)
    manifest = json.loads((out / ".lit-exseqreg" / "files.json").read_text())
    manifest["files"]["../outside"] = manifest["files"]["a.csv"]
    (out / ".lit-exseqreg" / "files.json").write_text(json.dumps(manifest))
    replace_all(out, NEW)
    assert visible(out) == NEW | mine and (tmp_path / "outside").exists()


def test_a_report_never_replaces_its_expected_table(tmp_path):
    table = tmp_path / "expected.csv"
    table.write_text("label,feature\nLOC,in\n")
    corpus = [Sentence(("in", "Rome"), entities=(Region((1,), "LOC"),))]
    report = build_report(rule_tagger(), corpus, expected=table)
    with pytest.raises(InputError, match="would replace"):
        report.save(tmp_path, overwrite=True)
    assert list(tmp_path.iterdir()) == [table] and table.read_text() == "label,feature\nLOC,in\n"


def test_a_checkpoint_is_seen_only_under_its_own_key_and_goes_on_success(tmp_path):
    def run(key, text, stop):
        with Output.folder(tmp_path / "out") as output:
            checkpoint = output.checkpoint(key, [Sentence(("a", "b"), written=text)])
            seen = checkpoint.load_json("count", 0)
            checkpoint.save_json("count", seen + 1)
            if stop:
                raise KeyboardInterrupt(seen)
        return seen

    for key, text, seen in [(1, "a b", 0), (1, "a b", 1), (2, "a b", 0), (2, "ab", 0)]:
        with pytest.raises(KeyboardInterrupt, match=str(seen)):
            run(key, text, stop=True)
    assert run(2, "ab", stop=False) == 1
    assert list((tmp_path / "out").iterdir()) == []
