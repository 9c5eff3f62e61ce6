"""The flags that several commands take."""

from lit_exseqreg.cli.parsing import (
    Flag,
    Switch,
    comma_list,
    match_option,
    number_list,
    positive,
    type_pairs,
)
from lit_exseqreg.corpora import FORMATS
from lit_exseqreg.features import STAND_INS
from lit_exseqreg.methods import METHODS
from lit_exseqreg.model_loading import MODEL_NAMES

MODEL_HELP = f"{MODEL_NAMES}."
DATA_HELP = "A corpus file, or a catalogue entry such as tr-gungor:test or samples:turkish."

JSON = Switch("Print JSON, and not a table.")
LIMIT = Flag("Read only this many sentences or records.", "N", positive)
CACHE = Flag("Keeps the model's answers here, for later commands to reuse.", "FOLDER")
RULES = Flag("A report's rules.json, to correct the model's answers.", "FILE")
ANALYZER = Flag("For our tagger, what analyses words: starlang, omorfi or module:function.", "NAME")
PREDICTIONS = Flag("In place of --model, another system's tags for the same words.", "CORPUS")
MATCH = Flag(
    "The corpus's type for some of the model's, as in FAC=LOC,NORP=O, where O leaves one out. "
    "The rest are matched for you, unless this is off.",
    "MODEL=CORPUS,...",
    match_option,
)

RUN = {
    "run": Flag("A folder of `shortcuts`, in place of --model and --data.", "FOLDER"),
    "learner": Flag("With --run: module:Class, if the learner was your own."),
}
LOADING = {
    "analyzer": ANALYZER,
    "labels": Flag(
        "For a Hugging Face model, its outputs' names in order, in place of LABEL_0 and so on.",
        "A,B",
        comma_list,
    ),
    "device": Flag("Where a Hugging Face model runs, such as cuda or mps."),
}
RUNNING = {"match": MATCH, "cache": CACHE, "rules": RULES, **LOADING}
READING = {
    "format": Flag("The files' format, if it is unclear from them.", choices=FORMATS),
    "encoding": Flag("The files' text encoding. By default utf-8."),
    "types": Flag(
        "Renames the corpora's entity types or labels, as in PERSON=PER,GPE=LOC. O drops one, and "
        "* stands for all that are not named.",
        "OLD=NEW,...",
        type_pairs,
    ),
    "tag_names": Flag("The names of numbered tags or labels, in order.", "O,B-PER,...", comma_list),
    "text_column": Flag("The column of words or texts, if unclear.", "NAME"),
    "label_column": Flag("The column of tags or labels, if unclear.", "NAME"),
    "list_set_aside": Switch("List each annotation that is not read, not just their number."),
}
READING_ANY = READING | {
    "max_words": Flag("Texts to classify are cut to this many words.", "N", positive)
}

# The options of `lit_exseqreg.explain`.
EXPLAINING = {
    "method": Flag(f"One of {', '.join(METHODS)}. By default exseqreg.", "NAME", choices=METHODS),
    "features": Flag(
        "Kinds of feature, such as words, tags, both or words,casing. By default tags, if the "
        "model reads any, and both for exseqreg-plus.",
        "KIND",
    ),
    "regions": Flag(
        "Which entities to explain. By default the predicted ones.", choices=["predicted", "gold"]
    ),
    "label": Flag("The label to explain, or all. By default the region's own."),
    "span": Flag("Words to explain as a region, wherever they occur.", "WORDS"),
    "positions": Flag(
        "Word positions to explain as a region, counted from 0.", "1,2,5", number_list
    ),
    "task": Flag(
        "Which of our tagger's decisions to explain. By default entities.",
        choices=["entities", "disambiguation"],
    ),
    "context": Flag("Only words this near the region are features; 0 keeps to its own.", "N", int),
    "max_features": Flag("The most features that are measured. By default 500.", "N", int),
    "contrast": Flag("What the label is set against: a rival label, type or entity."),
    "stand_in": Flag(
        "What takes a removed feature's place. By default the model's own.", choices=STAND_INS
    ),
    "samples": Flag("How many random removals lime makes. By default 256.", "N", int),
    "steps": Flag("How many points integrated-gradients uses. By default 32.", "N", int),
    "baseline": Flag("Where integrated-gradients starts.", choices=["zero", "unknown", "mask"]),
    "output": Flag(
        "What the gradient methods and kernel-shap explain. By default the probability.",
        choices=["probability", "logit"],
    ),
    "budget": Flag("The most queries for a region, of exseqreg-plus and kernel-shap.", "N", int),
    "seed": Flag("Fixes the random perturbations and samples.", "N", int),
    "as_published": Switch("Use the paper's probability and weights, whose signs can be wrong."),
}
