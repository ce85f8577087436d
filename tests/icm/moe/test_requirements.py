import pytest

from icm import Estimate, Moe, Requirements


def moe(measure, **fields):
    plain = {"name": measure, "definition": "As named", "unit": "%", "at_least": 57}
    return Moe(measure=measure, **plain | fields)


@pytest.mark.parametrize(
    ("gate", "heavy", "light", "score", "verdict"),
    [
        (0.57, 0.57, 0.1, 0.75, "pass"),
        (0.56, 0.9, 0.9, 1, "fail"),
        (0.9, 0.1, 0.9, 0.25, "fail"),
        (None, 0.9, 0.9, 1, "undetermined"),
        (0.9, float("nan"), 0.9, 0.25, "undetermined"),
        (0.9, 0.1, None, 0, "fail"),
        (0.9, 0.9, None, 0.75, "pass"),
    ],
)
def test_gates_and_weights_make_the_verdict(gate, heavy, light, score, verdict):
    moes = moe("gate", must_pass=True), moe("heavy", weight=3), moe("light", weight=1)
    requirements = Requirements(moe=moes, pass_score=0.75)
    assessment = requirements.assess({"gate": gate, "heavy": heavy, "light": light})
    assert (assessment.score, assessment.verdict) == (score, verdict)


def test_judging_the_interval_needs_all_of_it_to_meet_the_level():
    strict = moe("a", must_pass=True, judge="interval")
    estimates = Estimate(0.7, 0.6, 0.8), Estimate(0.6, 0.5, 0.7), Estimate(0.7), Estimate(0.5)
    verdicts = [strict.assess(estimate).verdict for estimate in estimates]
    assert verdicts == ["pass", "undetermined", "undetermined", "fail"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "give a weight"),
        ({"weight": 1, "at_least": None}, "required level"),
        ({"weight": 1, "at_most": 3}, "above at_most"),
        ({"weight": 1, "unit": "fraction"}, "for percent"),
    ],
)
def test_an_incomplete_moe_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        moe("a", **fields)


def test_an_unknown_measure_names_the_nearest():
    with pytest.raises(ValueError, match="nearest are accuracy"):
        Requirements(moe=[moe("acuracy", weight=1)]).assess({"accuracy": 1, "tpr[a]": 1})
