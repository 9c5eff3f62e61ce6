"""The Python side of our page's modules: one interpreter, whose actions return plain JSON.

It is an interpreter because that is the one way to add an endpoint to any LIT server, a
`LitWidget`'s included. The page makes one short request for each thing that it shows.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lit_nlp.api import components, dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.diagnosis.glossary import describe_tag
from lit_exseqreg.lit import corpus_actions, sentence_actions
from lit_exseqreg.lit.action_call import Call, Defaults
from lit_exseqreg.lit.datapoints import TEXT, Datapoint
from lit_exseqreg.lit.failures import reason
from lit_exseqreg.lit.generators import SentenceGenerator
from lit_exseqreg.lit.languages import detect_language, languages_of
from lit_exseqreg.lit.model import text_field


class Compare(components.Interpreter):
    """Answers the requests of Compare, the table of sentences and our other modules.

    Args:
        models, datasets, generators: Those that LIT is given, by name.
        defaults: The question at which Compare starts.
    """

    def __init__(
        self,
        models: Mapping[str, lit_model.Model],
        datasets: Mapping[str, dataset.Dataset],
        generators: Mapping[str, SentenceGenerator],
        defaults: Defaults,
    ) -> None:
        self._defaults = defaults
        languages = languages_of(models, datasets)
        self._actions: dict[str, Callable[[Call], Any]] = {
            "languages": lambda call: languages,
            "language": lambda call: detect_language(
                call.inputs[0].get(text_field(call.model) or TEXT) or ""
            ),
            "meanings": lambda call: {
                name: describe_tag(re.sub("^(left|right):", "", name))
                for name in call.options["names"]
            },
            "tag": corpus_actions.tag,
            "report": lambda call: corpus_actions.report(
                call.model, call.dataset, call.options["title"]
            ),
            "ask": sentence_actions.ask,
            "weights": sentence_actions.weights,
            "cause": sentence_actions.cause,
            "remove": sentence_actions.remove,
            "generate": lambda call: generators[call.options["generator"]].generate_or_refuse(
                call.inputs[0], call.model
            ),
        }

    def run(
        self,
        inputs: Sequence[Datapoint],
        model: lit_model.Model,
        dataset: dataset.Dataset,
        model_outputs: Any = None,
        config: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Runs `config["action"]`, and returns its `result` or, in words, its `error`."""
        options = config or {}
        call = Call(inputs, model, dataset, options, self._defaults)
        try:
            return {"result": self._actions[options["action"]](call)}
        except Exception as error:
            return {"error": reason(error)}
