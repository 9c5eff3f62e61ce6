"""What a run found, as `results.json` holds it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.shortcuts.injection import Shortcut
from lit_exseqreg.shortcuts.scoring import BenchmarkCase, MethodRun, find_planted
from lit_exseqreg.shortcuts.verification import ModelScores

if TYPE_CHECKING:
    from pandas import DataFrame

FILE_NAME = "results.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class MethodScores:
    """Means over the explained examples, with 95% bootstrap intervals.

    Attributes:
        precision_at_k: Of the signed ranking, in which the strongest support comes first.
        unsigned_precision_at_k: Of the ranking by absolute weight.
        decisive_precision_at_k: Over the examples whose answer changes without the shortcut. In
            the others the text says the same, and the model may not need it.
        queries: Perturbed inputs or gradient points for one example.
        seconds: For one example.
        precisions: Each example's precision.
    """

    precision_at_k: float
    precision_interval: Sequence[float]
    mean_rank: float
    mean_rank_interval: Sequence[float]
    unsigned_precision_at_k: float
    decisive_precision_at_k: float | None
    queries: float
    seconds: float
    precisions: list[float]

    @classmethod
    def of(cls, run: MethodRun, cases: Sequence[BenchmarkCase]) -> "MethodScores":
        pairs = [(np.array(w), case.planted) for w, case in zip(run.weights, cases, strict=True)]
        precisions, ranks = np.array([find_planted(*pair) for pair in pairs]).T
        unsigned = [find_planted(np.abs(row), planted)[0] for row, planted in pairs]
        decisive = precisions[[case.decisive for case in cases]]
        return cls(
            float(precisions.mean()),
            list(mean_interval(precisions)),
            float(ranks.mean()),
            list(mean_interval(ranks)),
            float(np.mean(unsigned)),
            float(decisive.mean()) if len(decisive) else None,
            run.queries,
            run.seconds,
            precisions.tolist(),
        )


@dataclass(frozen=True)
class Results:
    """An unverified run has no `methods`, as there is no known answer to score them by.

    Attributes:
        problems: Why the run is unverified, if it is.
        chance: The precision and mean rank of a ranking that knows nothing.
        explained: The rows of the synthetic test set that the methods explained.
        run: The data, learner, sizes and seed, and where the two models are.
    """

    shortcut: Shortcut
    problems: list[str]
    mixed: ModelScores
    twin: ModelScores
    chance: dict[str, float]
    methods: dict[str, MethodScores]
    explained: list[int]
    run: dict[str, Any]

    @property
    def verified(self) -> bool:
        return not self.problems

    @property
    def ranks_by_decisive(self) -> bool:
        """Without scores, the planted features can be found only where they change the answer."""
        return bool(self.run.get("labels_only") and self.run["decisive_examples"])

    def ranked(self) -> list[tuple[str, MethodScores]]:
        """The methods, the most precise first, and of equals the one with fewer queries."""
        score = "decisive_precision_at_k" if self.ranks_by_decisive else "precision_at_k"
        return sorted(self.methods.items(), key=lambda m: (-getattr(m[1], score), m[1].queries))

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with one row per method."""
        from pandas import DataFrame

        rows = {name: asdict(scores) for name, scores in self.ranked()}
        return DataFrame.from_dict(rows, "index").drop(columns="precisions", errors="ignore")

    def to_json(self) -> str:
        heading = {"version": FORMAT_VERSION, "verified": self.verified, "k": self.shortcut.k}
        stored = heading | {"ranking": "signed"} | asdict(self)
        return json.dumps(stored, ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def load(cls, out: str | Path) -> "Results":
        """Reads a finished run's folder."""
        path = Path(out).expanduser() / FILE_NAME
        if not path.is_file():
            raise InputError(f"{out} holds no finished run of `lit-exseqreg shortcuts`")
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored["version"]) == FORMAT_VERSION:
                labels = tuple(stored["shortcut"]["labels"])
                return cls(
                    Shortcut(**stored["shortcut"] | {"labels": labels}),
                    stored["problems"],
                    ModelScores(**stored["mixed"]),
                    ModelScores(**stored["twin"]),
                    stored["chance"],
                    {name: MethodScores(**scores) for name, scores in stored["methods"].items()},
                    stored["explained"],
                    stored["run"],
                )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a benchmark result, or is damaged") from error
        raise InputError(f"{path} has format version {version}: upgrade lit-exseqreg")
