"""All the experiments of a diagnosis, run in turn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lit_exseqreg.diagnosis.causes import Cause, find_causes
from lit_exseqreg.diagnosis.cues import LearnedCue, find_shortcuts
from lit_exseqreg.diagnosis.doubts import Doubt, find_doubts, with_margins
from lit_exseqreg.diagnosis.margins import favouring_features, margins
from lit_exseqreg.diagnosis.probes import Probe, run_probes
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.matching import Matching
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.scoring.model import Feature


class Diagnosis(NamedTuple):
    """The results of the experiments on one model and corpus.

    Attributes:
        tagged: A `TaggedCorpus`, unless the answers came from a file.
        doubts: The errors, with those likeliest to be wrong gold labels first.
        causes: For the errors that were examined, which are a sample if the model is slow.
        favouring: For the same errors, the features that made the prediction beat the gold answer.
        shortcuts: The cues that the model follows, with the most harmful first.
    """

    tagged: Matching
    doubts: Sequence[Doubt]
    causes: Mapping[Error, Cause] = {}
    favouring: Mapping[Error, list[tuple[Feature, float]]] = {}
    probes: Sequence[Probe] = ()
    shortcuts: Sequence[LearnedCue] = ()

    @classmethod
    def before_experiments(cls, matching: Matching) -> "Diagnosis":
        return cls(matching, find_doubts(matching))


def diagnose(
    tagged: TaggedCorpus, doubts: Sequence[Doubt] = (), *, with_shortcuts: bool = True
) -> Diagnosis:
    """Runs every experiment that the model and the corpus allow. Errors need gold labels.

    Args:
        doubts: What `find_doubts` gives, if that is at hand.
    """
    causes, doubts = find_causes(tagged), doubts or find_doubts(tagged)
    return Diagnosis(
        tagged=tagged,
        causes=causes,
        favouring=favouring_features(tagged, list(causes)),
        doubts=with_margins(doubts, margins(tagged, [one.error for one in doubts])),
        probes=run_probes(tagged),
        shortcuts=find_shortcuts(tagged) if with_shortcuts else [],
    )
