"""A choice in a translation: why this word in the output, and not that one?"""

from collections.abc import Sequence

import numpy as np
import scipy
import torch
import transformers

from lit_exseqreg.adapters.hf import hub
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.limits import check_limit
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.text.edits import Edited

_GAP = "{}"
_SOURCE_WORDS = 500


class Translation(BlackBox[np.ndarray]):
    """A sequence-to-sequence model's choice among given alternatives for part of its output.

    A label's score is the log-probability of the whole output with that alternative in it. The
    features are the source's words, and a removed one is left out.

    Args:
        name: The model, on the hub or in a folder.
        output: The translation, with `{}` for each word of the region.
        alternatives: What might fill the gaps: a string each, or a tuple for several gaps.
        prefix: The instruction that precedes the source, and is never removed.
    """

    batch_words = 300
    mask = ""
    regions_are_in_input = False

    def __init__(
        self,
        name: str,
        output: str,
        alternatives: Sequence[str | Sequence[str]],
        *,
        prefix: str = "",
    ) -> None:
        fillings = [(one,) if isinstance(one, str) else tuple(one) for one in alternatives]
        first, *others = output.split(_GAP)
        if len(set(fillings)) < 2 or any(len(filling) != len(others) for filling in fillings):
            raise InputError("give two or more alternatives, each with a text for every {}")
        self.labels = tuple(" … ".join(filling) for filling in fillings)
        self._output = output.replace(_GAP, "___")
        self._positions = tuple(at for at, word in enumerate(output.split()) if _GAP in word)
        self._prefix = prefix
        self._network = hub.load_network(transformers.AutoModelForSeq2SeqLM, name)
        self._tokenizer = hub.load_tokenizer(name)
        outputs = [first + "".join(map(str.__add__, filling, others)) for filling in fillings]
        self._targets = self._tokenizer(text_target=outputs, padding=True, return_tensors="pt")

    def labels_of(self, sentence: Sentence, region: Region) -> tuple[str, ...]:
        if region.label is None:
            raise InputError("a translation's region is set by the gaps in its output")
        return self.labels

    def text_of(self, sentence: Sentence, region: Region) -> str:
        return self._output

    def gold_regions(self, sentence: Sentence) -> None:
        return None

    def decode(self, sentence: Sentence, output: np.ndarray) -> tuple[Region, ...]:
        return (Region(self._positions, self.labels[output.argmax()]),)

    def read(self, outputs: Sequence[np.ndarray], readings: Sequence[Reading]) -> np.ndarray:
        scores = np.array([outputs[reading.output] for reading in readings], np.float64)
        return scipy.special.softmax(scores, axis=1)

    @torch.inference_mode()
    def run(self, sentences: Sequence[Edited]) -> list[np.ndarray]:
        for edited in sentences:
            check_limit(len(edited.sentence.words), _SOURCE_WORDS, "words to translate")
        texts = [self._prefix + edited.sentence.text for edited in sentences]
        sources = self._tokenizer(texts, padding=True, return_tensors="pt")
        encoded = self._network.get_encoder()(**sources)
        scores = []
        for ids, real in zip(self._targets.input_ids, self._targets.attention_mask, strict=True):
            target = ids[real.bool()].repeat(len(texts), 1)
            logits = self._network(
                encoder_outputs=encoded, attention_mask=sources.attention_mask, labels=target
            ).logits
            scores.append(logits.log_softmax(dim=2).gather(2, target[:, :, None]).sum(dim=(1, 2)))
        return list(torch.stack(scores, dim=1).numpy())
