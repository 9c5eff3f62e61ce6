"""Lists the morphological tags that FiNER's rules refer to, for `report --expected`.

As in the EXSEQREG paper, it walks from each entity type's top rule through four levels of
references, the last of which are the tags. They are given their Universal Dependencies names.

Usage: python benchmarks/finer_tags.py [CLONE] > finer.tsv

Without a clone of github.com/Traubert/FiNer-rules, two of its files are downloaded.
"""

import re
import sys
from pathlib import Path
from urllib.request import urlopen

COMMIT = "8a0a5a2d1828a42ba1b83e914327aab6c8e481fe"
URL = f"https://raw.githubusercontent.com/Traubert/FiNer-rules/{COMMIT}"
FILES = ("finer_defs.m4", "proper_tagger_ph1.m4")
LEVELS = 4
TOP_RULES = {
    "LOC": "Location",
    "ORG": "Organization",
    "PER": "Person",
    "PRO": "Product",
    "EVENT": "Event",
    "DATE": "Date",
}
UD_NAMES = {
    "NUM=SG": "Number=Sing",
    "NUM=PL": "Number=Plur",
    "CMP=POS": "Degree=Pos",
    "CMP=CMP": "Degree=Cmp",
    "CMP=SUP": "Degree=Sup",
    "VOICE=ACT": "Voice=Act",
    "VOICE=PSS": "Voice=Pass",
    "PCP=VA": "PartForm=Pres",
    "PCP=NUT": "PartForm=Past",
}
LITERAL = r'"(?:\\.|[^"\\\n])*"|\{[^}\n]*\}'


def read_rules(source: str) -> dict[str, str]:
    """Each rule's text by its name, without comments."""
    code = re.sub(f"({LITERAL})|!.*", lambda match: match[1] or "", source)
    _, *parts = re.split(r"^Define\s+(\w+)", code, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def tags_in(rule: str) -> set[str]:
    tags = re.findall(r"[A-Z]+=[A-Z]+", rule)
    # Alternatives are written {CASE=}[{INE}|{ILL}].
    for feature, values in re.findall(r"([A-Z]+=)\}\s*\[([^]]*)\]", rule):
        tags += [feature + value for value in re.findall("[A-Z]+", values)]
    cases = {tag.title() for tag in tags if tag.startswith("CASE=")}
    return cases | {UD_NAMES[tag] for tag in tags if tag in UD_NAMES}


def reachable_tags(rules: dict[str, str], top: str) -> set[str]:
    reached = {top}
    for _ in range(LEVELS - 1):
        code = re.sub(LITERAL, " ", " ".join(rules[name] for name in reached))
        reached |= rules.keys() & re.findall(r"\w+", code)
    return tags_in(" ".join(rules[name] for name in reached))


def main(clone: str | None = None) -> None:
    folder = Path(clone).resolve().as_uri() if clone else URL
    rules = read_rules("\n".join(urlopen(f"{folder}/{name}").read().decode() for name in FILES))
    print("label", "feature", sep="\t")
    for label, top in TOP_RULES.items():
        for tag in sorted(reachable_tags(rules, top)):
            print(label, tag, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
