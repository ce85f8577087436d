"""Explain the risk by counting similar past situations, and by the ship's own record."""

from ..drift import PROBABILITIES, drift_class
from ..predictor import cases
from .judgement import Judge, Judgement
from .verdict import SimilarCase

# The record is mentioned if it changes the odds by this factor, and the risk by this much.
_NOTABLE = 1.25, 0.005
_FEW = 20  # A count of fewer cases is too rough to check the risk by.
_NONE_TO_COUNT = "No past situation had about this risk, so there are none to count."


def why(judge: Judge, judgement: Judgement) -> str:
    """Count the cases of the last minute, and say where the ship's record departs from them."""
    count, radius = judgement.count, f"{judge.circle:g} m"
    if judgement.columns[PROBABILITIES[0]][-1] == 0:
        return f"The vessel is outside {radius} already, or will be within seconds."
    found, passed = count.cases[-1], count.events[-1]
    counted = f"{passed or 'None'} of {found} similar situations passed {radius}."
    if found < _FEW:
        counted = f"{counted} So few give only a rough check." if found else _NONE_TO_COUNT

    record = count.correction
    factor, observed, expected = record.factor[-1], record.observed[-1], record.expected[-1]
    moved = abs(record.chance[-1] - judgement.columns["forecast_risk"][-1])
    if record.understated[-1]:
        lead = "The model has been wrong about this vessel, so the risk is raised"
    elif max(factor, 1 / factor) >= _NOTABLE[0] and moved >= _NOTABLE[1]:
        lead = f"This vessel's own record {'raises' if factor > 1 else 'lowers'} the risk"
    else:
        return counted
    if (observed > round(expected)) != (factor > 1):  # The record weighs its cases unequally.
        return f"{counted} {lead}."
    return (
        f"{counted} {lead}: she passed {radius} in {observed} of {record.cases[-1]} recent "
        f"quarters of an hour, against {expected:.0f} expected."
    )


def similar_cases(judge: Judge, judgement: Judgement) -> tuple[SimilarCase, ...]:
    """Return the cases that were counted at the last minute, the most similar first."""
    memory, own, count = judge.model.memory, judgement.record, judgement.count
    header, weathers, found = judge.model.header, cases.table(own, cases.WEATHER), []
    for row in count.similar[-1, : count.cases[-1]].tolist():
        if recent := row >= len(memory):
            row -= len(memory)
            tick, weather, drift = own["tick"][row], weathers[row], own["drift_next"][row]
        else:
            tick, weather, drift = memory.tick[row], memory.weather[row], memory.drift_next[row]
        case = SimilarCase(
            weight=float(count.case_share[-1] / count.cases[-1]),
            outcome=int(
                drift_class(drift.max() if recent else memory.max_drift[row], judge.circle)
            ),
            drift_next=tuple(drift.tolist()),
            **dict(zip(cases.WEATHER, weather.tolist(), strict=True)),
            tick=int(tick),
            log="" if recent or header.fleet else header.logs[memory.log[row]].identity,
            recent=recent,
        )
        found.append(case)
    return tuple(found)
