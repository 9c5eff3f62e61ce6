"""Pairs of features whose joint removal costs more, or less, than their single ones add up to."""

from lit_exseqreg.methods.exseqreg_plus.findings import STAND_IN, TOGETHER, Interaction
from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog
from lit_exseqreg.methods.exseqreg_plus.weights import LEAST_INTERACTION, LEAST_PROBABILITY


def find_interactions(log: QueryLog) -> tuple[Interaction, ...]:
    """Checks the pairs that were already removed singly and jointly. The strongest comes first."""
    found = []
    for first, second in (sorted(removed) for removed in log.removals if len(removed) == 2):
        if [first] not in log or [second] not in log:
            continue
        removals = (), [first], [second], [first, second]
        losses = log.loss([first]), log.loss([second])
        strength = sum(losses) - log.loss([first, second])
        if abs(strength) < LEAST_INTERACTION:
            continue
        if not all(log.target.question.is_defined(log.row(one)) for one in removals):
            continue
        probabilities = log.probabilities(removals)
        *alone, joint = probabilities[0] - probabilities[1:]
        if strength < 0 and joint >= max(LEAST_PROBABILITY, 3 * max(map(abs, alone))):
            kind = STAND_IN
        elif strength >= min(losses) / 2 > 0 and min(*alone, joint) >= LEAST_PROBABILITY:
            # Once one removal gives a probability of 0, any helpful feature would seem a partner.
            if min(probabilities[1:3]) == 0 < max(probabilities[1:3]):
                continue
            kind = TOGETHER
        else:
            continue
        found.append(Interaction(first, second, kind, strength, tuple(probabilities.tolist())))
    return tuple(sorted(found, key=lambda one: -abs(one.strength)))
