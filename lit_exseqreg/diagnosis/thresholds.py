"""Every number that decides what a diagnosis runs or concludes, with its reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """The report, `diff` and `augment` all read these from `TaggedCorpus.thresholds`.

    A budget counts the words that the model reads, so that results do not depend on the machine.
    Its unit is the corpus's length, kept within `unit_words`. Of a pair of budgets, the second is
    for a model that `is_fast`.
    """

    # A small corpus still needs enough trials, and a large one no more than a middling one. The
    # budgets add up to about three units, so that a report takes about five passes of tagging.
    unit_words: tuple[int, int] = (25_000, 40_000)
    cause_budget: tuple[float, float] = (0.9, 3)
    favouring_budget: tuple[float, float] = (0.15, 0.5)
    # The sentences with errors, once each. Only in a large corpus are some left out.
    margin_budget: float = 1.5
    # Each of up to five probes gets this.
    probe_budget: float = 0.11
    cue_budget: float = 1.25
    # The part of `cue_budget` that goes to choosing which cues to test.
    screening_share: float = 0.35
    ranking_budget: tuple[float, float] = (0.3, 100)
    # `diff` multiplies all of these, as a gate should miss little.
    diff_budget: float = 3

    # Other names, and other sentences, tried for each error. Odd, so that there is a majority.
    swaps: int = 5
    # Three repairs in five against two in five say little, so more swaps are then tried.
    least_swap_lead: float = 0.2

    # A finding needs this many errors, and must cost this many F1 points.
    fewest_errors: int = 3
    least_points: float = 0.2
    # How many are shown with a price, and how many cues and how many probes without one.
    most_findings: int = 8
    most_unpriced: int = 2
    # Shared among all the words or slices that are tested, as a corpus has hundreds.
    finding_significance: float = 0.01
    # On a large corpus almost any slice differs. A finding needs this many times the odds of error.
    least_odds_ratio: float = 2
    # A class of words, such as capitalised ones, is a convention if disputed this regularly.
    least_class_share: float = 0.5
    # A string fails if it has this many errors and this share of all, and is wrong this often.
    fewest_name_errors: int = 5
    name_error_share: float = 0.02
    failing_share: float = 0.6
    # Strings carry a type's score if each has the first share of its entities, together they have
    # the second, and its other names are found at most the third share as often.
    dominant_name_share: float = 0.1
    dominant_share: float = 0.5
    dominant_lead: float = 0.7
    most_dominant_names: int = 3
    # One type's failing strings get a finding to themselves if they have this share of the errors.
    own_finding_share: float = 0.08
    # A cue that decides less of the errors that have it must not hide a slice, so it comes later.
    decided_share: float = 0.5
    # A finding points out what this share of its errors have in common, if most entities lack it.
    trait_share: float = 0.6
    # A pair of types is a finding only if it costs the gold one this share of its entities.
    least_confused_share: float = 0.1
    # A cause that is scaled up from a sample needs this many errors in that sample.
    fewest_sampled: int = 8
    # The model tags too much or too little if its answers and the gold differ this much in number.
    least_imbalance: float = 0.12
    # Two corpora differ on a word if its shares of uses inside names are this far apart.
    least_convention_gap: float = 0.4
    # A kind of entity that has this share of training, and this many times its share in the corpus.
    shift_share: float = 0.15
    shift_ratio: float = 5
    # A few short sentences are in any two corpora. This share of the entities changes the score.
    overlap_share: float = 0.05
    # A finding names a rule as its remedy if that repairs this share of its errors.
    cited_share: float = 0.1
    # To put a gold label in doubt, the corpus must side with the model this many more times.
    least_vote_lead: int = 3

    # A probe that loses less recall than this is not worth a finding or a remedy.
    least_probe_loss: float = 0.05
    # A letter case is worth teaching if its share of held-out names exceeds training's by this.
    least_case_gap: float = 0.05

    # A cue must go with this many different names, so that no name is listed for being itself.
    fewest_cue_names: int = 4
    # A few sentences weed out the cues that do nothing, and the rest are tested on many.
    screened_cues: int = 160
    screening_hosts: int = 6
    tested_cues: int = 48
    # Half of these are tried first, and the rest only if the result is still open.
    testing_hosts: int = 48
    # Planting a cue must change this share of answers more than a control edit does.
    least_cue_effect: float = 0.15
    # The chance of confirming any false cue. It is divided among all the tests.
    cue_significance: float = 0.05
    # Even a real cue is wrong in some of the answers that it decides, as those are the hard ones.
    tolerated_errors: float = 0.35
    harm_significance: float = 0.05
    # Fewer wrong names than this say too little to call a cue suspect.
    fewest_harmed: int = 6
    # A suspect cue is serious if it harms this share of the entities, or flips half of the trials.
    serious_share: float = 0.01
    serious_effect: float = 0.5

    # In `diff`. One-sided, and strict because one comparison makes some twenty checks.
    diff_significance: float = 0.001
    # A type of which nothing is found any more fails with this little evidence: four names.
    vanished_significance: float = 0.1
    # A pass must rule out, this surely, a drop this far past the allowed one: 0.1 by default.
    doubt_significance: float = 0.01
    drop_to_rule_out: float = 0.08
    # Added to the allowed drop: another training seed moves these further than the overall score.
    type_margin: float = 0.04
    probe_margin: float = 0.13
    shortcut_margin: float = 0.38

    # In learning rules. Nobody reads a longer list of general rules.
    most_rules: int = 15
    rule_folds: int = 5
    # General rules are chosen from this many sentences and spans, which show any common convention.
    rule_sample: int = 7_000
    # What repairs fewer different names belongs in a name list.
    fewest_rule_names: int = 3
    # Standard errors of a rule's gain, over names and over documents. The folds check it again.
    rule_evidence: float = 1.5
    # Standard errors of the held-out gain of all the general rules, and of the name lists.
    step_evidence: float = 1.0
    # In F1 points, on the text that chose a rule and on held-out text. Less is mostly chance.
    least_rule_points: tuple[float, float] = (0.2, 0.05)
    # A name's n mentions weigh as much as the root of n, since new text has other names.
    mention_discount: float = 0.5
    # A rule that gains less needs an interval above 0, and may not drop spans: on other text,
    # "drop a span in lower case" can lose far more than it gained.
    large_rule_points: float = 1.0
    # Of two rules that gain alike, the one with fewer conditions is likelier to hold.
    condition_cost: float = 0.05
    # Where a repair is worth 2. A weak model's F1 would rise even with mostly wrong additions, and
    # F1 does not see a nearly right span being made worse.
    wrong_addition_cost: float = 0.8
    futile_change_cost: float = 0.1


THRESHOLDS = Thresholds()
