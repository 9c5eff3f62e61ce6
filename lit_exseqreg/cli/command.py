"""One run of a command: the models, corpora and outputs that its flags name."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import fields, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from lit_exseqreg import model_loading
from lit_exseqreg.cli.parsing import Flags, flag_name
from lit_exseqreg.core.documents import Corpus, Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora import CorpusReader, as_documents, map_document_types
from lit_exseqreg.matching import gold_types
from lit_exseqreg.model_loading import HUGGING_FACE, PYTHON, SHIPPED_MODELS, SPACY
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.storage import AnswerStore, Output, fingerprint
from lit_exseqreg.tagger import import_tensorflow

_READER_OPTIONS = {one.name for one in fields(CorpusReader) if one.init}


class Command(Flags):
    """The flags, and what they load, read and open.

    Args:
        opened: Holds the outputs and the stored answers until the command ends.
    """

    def __init__(self, values: Mapping[str, Any], opened: ExitStack) -> None:
        super().__init__(values)
        self.opened = opened
        # For `types` and `name_types`, the types that were seen in the corpora before renaming.
        self._seen_types: dict[str, set[str]] = {}

    def load_models(self, sources: Sequence[str], rules: Sequence[Any] = ()) -> list[Model]:
        """Each option goes to the models that it is for. One that is for none of them is refused.

        Args:
            rules: Each model's file of rules, or `None`. By default `--rules` is for all.
        """
        ours = [source for source in sources if _is_our_tagger(source)]
        hugging_face = [source for source in sources if source.startswith(HUGGING_FACE)]
        if any(Path(s).exists() or s.removeprefix("shipped:") in SHIPPED_MODELS for s in ours):
            import_tensorflow(lean=True)
        return [
            model_loading.load_model(
                source,
                analyzer=self.analyzer if source in (ours or sources) else None,
                labels=self.labels if source in (hugging_face or sources) else None,
                device=self.device if source in (hugging_face or sources) else None,
                rules=rules[at] if rules else self.rules,
            )
            for at, source in enumerate(sources)
        ]

    def load_model(self) -> Model:
        return self.load_models([self.required("model")])[0]

    def runner(self, model: Model, name: str, output: Output | None, code: object = None) -> Any:
        """Gives the model a runner whose answers outlive a command that fails or is stopped.

        They are deleted when the command succeeds, unless they are in `--cache`.

        Args:
            name: The model's name on the command line.
            output: Its hidden folder holds the answers. Without it, the user's cache folder does.
            code: An earlier run's answers are not used if this has changed since.
        """
        if self.cache:
            store = self.cached_answers(model, name)
        elif "text" in self or (model.is_fast and model.is_repeatable):
            return Runner(model, progress=True)
        else:
            from platformdirs import user_cache_path

            folder = output.private if output else user_cache_path("lit-exseqreg") / "unfinished"
            job = None if output else (os.getcwd(), self.values.get("data"))
            store = AnswerStore(folder / _store_name(model, name, job, code))
            if model.fingerprint is None and not store.is_empty:
                advice = f"If {name} has changed since, delete {store.path}."
                print(f"Found the answers of an unfinished run. {advice}", file=sys.stderr)
        self.opened.push(lambda failure, *_: store.close(keep=bool(failure or self.cache)))
        return Runner(model, store, progress=True)

    def cached_answers(self, model: Model, name: str) -> AnswerStore:
        """The file in the `--cache` folder for this very model."""
        if model.fingerprint is None:
            raise InputError(
                f"--cache cannot tell when {name} changes, and would go on giving its old answers: "
                'give the model a version, as in lx.SpanFunction(predict, version="2")'
            )
        return AnswerStore(Path(self.cache).expanduser() / _store_name(model, name))

    def open_folder(self) -> Output:
        folder = Output.folder(self.required("out"), overwrite=bool(self.overwrite))
        return self.opened.enter_context(folder)

    @cached_property
    def reader(self) -> CorpusReader:
        """One for all the corpora, since it notes which of its options have applied."""
        return CorpusReader(**{name: self.values[name] for name in _READER_OPTIONS if name in self})

    def read_documents(self, source: str, types_flag: str = "types") -> Iterator[Document]:
        """Streams a corpus. Its first document is read at once, so that a bad file fails early."""
        return self._renamed(self.reader.documents(source), types_flag)

    def read_corpus(self, source: str, types_flag: str = "types") -> Corpus:
        return Corpus(self.read_documents(source, types_flag))

    def read_labelled(self, source: str) -> Corpus:
        """Reads texts to classify, without those whose label `--types` drops."""
        documents = self._renamed(iter(as_documents(self.reader.labelled(source))), "types")
        return Corpus(one for one in documents if one.texts[0].entities != ())

    def read_for(self, model: Model | None, sources: Iterable[str]) -> Iterator[Document]:
        """Streams corpora one after another. A classifier's are read as labelled texts."""
        is_labelled = model is not None and model.is_classifier and "format" not in self
        read = self._labelled_or_plain if is_labelled else self.read_documents
        return chain(*map(read, sources))

    def model_and_documents(self, sources: Iterable[str]) -> tuple[Model, Iterator[Document]]:
        """Loads `--model`, and streams its corpora up to `--limit`."""
        # Our tagger is loaded last, so that a bad file is refused before TensorFlow starts.
        model = None if _is_our_tagger(self.required("model")) else self.load_model()
        documents = self.limited(self.read_for(model, sources))
        return model or self.load_model(), documents

    def limited(self, documents: Iterator[Document]) -> Iterator[Document]:
        """The documents up to `--limit` texts. A record is never cut short."""

        def first(left: int) -> Iterator[Document]:
            for document in documents:
                yield replace(document, texts=document.texts[:left])
                if (left := left - len(document.texts)) <= 0:
                    return

        return first(self.limit) if "limit" in self else documents

    def refuse_unused(self, situation: str = "with the other flags") -> None:
        """Refuses a flag that the command has not read, or that applied to none of its corpora.

        Args:
            situation: Ends the message "--limit has no effect ...", as in `with --text`.
        """
        if "reader" in vars(self):
            for name in _READER_OPTIONS - self.unread:
                self.reader.use(name)  # The command has used it for something else.
            self.reader.refuse_unused_options()
            self.unread -= _READER_OPTIONS
        for name, types in self._seen_types.items():
            if not _names_a_type(self.values[name], types):
                listed = f"{', '.join(sorted(types)) or 'it has none':.200}"
                raise InputError(f"{flag_name(name)} names none of the data's types ({listed})")
        if self.unread:
            raise InputError(f"{flag_name(min(self.unread))} has no effect {situation}")

    def refuse_types_without_gold(self) -> None:
        if "types" in self and self.values.get("regions") != "gold":
            raise InputError("--types renames gold labels, so it needs --regions gold")
        if "types" in self and self.values.get("task") == "disambiguation":
            raise InputError("--types renames entity types, so it has no effect on disambiguation")

    def _labelled_or_plain(self, source: str) -> Iterator[Document]:
        try:
            return iter(self.read_labelled(source).documents)
        except InputError as error:
            # A table is meant to have labels, and its fault is the one to report.
            if Path(source).suffix.lower() not in (".csv", ".tsv"):
                with suppress(InputError):
                    return self.read_documents(source)
            raise error

    def _renamed(self, documents: Iterator[Document], types_flag: str) -> Iterator[Document]:
        if not (mapping := getattr(self, types_flag)):
            return documents
        # Looking ahead lets a streaming command refuse a mistyped name before it does any work.
        seen, searched = self._seen_types.setdefault(types_flag, set()), []
        for document in documents:
            searched.append(document)
            seen.update(gold_types(document.texts))
            if _names_a_type(mapping, seen):
                break
        return (map_document_types(one, mapping) for one in chain(searched, documents))


def _is_our_tagger(source: str) -> bool:
    return not source.startswith((HUGGING_FACE, SPACY, PYTHON))


def _names_a_type(mapping: dict[str, str], types: set[str]) -> bool:
    """`*=O` does not count, as by itself it would only drop every entity."""
    return any(name in mapping or mapping.get("*", OUTSIDE) != OUTSIDE for name in types)


def _store_name(model: Model, *more: object) -> str:
    """Another release may read a model's answers differently, so it gets a file of its own."""
    from importlib.metadata import version

    return fingerprint((version("lit-exseqreg"), model.fingerprint, more)) + ".sqlite"
