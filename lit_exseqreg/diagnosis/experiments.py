"""All the experiments of a diagnosis, run in turn."""

from typing import NamedTuple

from lit_exseqreg.diagnosis.causes import Cause, find_causes
from lit_exseqreg.diagnosis.cues import LearnedCue, find_shortcuts
from lit_exseqreg.diagnosis.doubts import Doubt, find_doubts
from lit_exseqreg.diagnosis.margins import favouring_features
from lit_exseqreg.diagnosis.probes import Probe, run_probes
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.scoring.model import Feature


class Diagnosis(NamedTuple):
    """The results of the experiments on one model and corpus.

    Attributes:
        causes: For the errors that were examined, which are a sample if the model is slow.
        favouring: For the same errors, the features that made the prediction beat the gold answer.
        doubts: The errors, with those likeliest to be wrong gold labels first.
        shortcuts: The cues that the model follows, with the most harmful first.
    """

    tagged: TaggedCorpus
    causes: dict[Error, Cause]
    favouring: dict[Error, list[tuple[Feature, float]]]
    doubts: list[Doubt]
    probes: list[Probe]
    shortcuts: list[LearnedCue]


def diagnose(tagged: TaggedCorpus, *, with_shortcuts: bool = True) -> Diagnosis:
    """Runs every experiment that the model and the corpus allow. Errors need gold labels."""
    causes = find_causes(tagged)
    return Diagnosis(
        tagged=tagged,
        causes=causes,
        favouring=favouring_features(tagged, list(causes)),
        doubts=find_doubts(tagged),
        probes=run_probes(tagged),
        shortcuts=find_shortcuts(tagged) if with_shortcuts else [],
    )
