"""Required levels for measures of effectiveness, as declared in TOML, and the verdict on them."""

import difflib
import math
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from icm.moe.intervals import Estimate

Verdict = Literal["pass", "fail", "undetermined"]

_STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Moe(BaseModel):
    """One measure of effectiveness with its required level. In TOML it is an `[[moe]]` table.

    name, definition: what it is called and what it means, in words.
    measure: the name of the quantity to judge, such as `accuracy` or `tpr[CLASS]`.
    unit: the unit of the levels. With "%", the measured share is multiplied by 100.
    at_least, at_most: the required level. Give one or both.
    must_pass: whether the overall verdict can be "pass" only if this MOE passes.
    weight: how much it counts in the score. It may be left out if `must_pass` is true.
    judge: "value" if the value must meet the level, or "interval" if its whole interval must.
    """

    model_config = _STRICT

    name: str = Field(min_length=1)
    definition: str = Field(min_length=1, description="What the MOE means, in words")
    measure: str = Field(description="The quantity to judge, such as accuracy or tpr[CLASS]")
    unit: str = Field(description='With "%", a share is stated and required in percent')
    at_least: float | None = None
    at_most: float | None = None
    must_pass: bool = False
    weight: float | None = Field(None, gt=0, description="How much it counts in the score")
    judge: Literal["value", "interval"] = Field(
        "value", description='With "interval", the whole interval must meet the level'
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        levels = [level for level in (self.at_least, self.at_most) if level is not None]
        if not levels:
            raise ValueError("give the required level as at_least or at_most")
        if levels != sorted(levels):
            raise ValueError("at_least is above at_most")
        if self.unit == "fraction" and max(levels) > 1:
            raise ValueError('a fraction is at most 1; for percent write unit = "%"')
        if not self.must_pass and self.weight is None:
            raise ValueError("give a weight, or must_pass = true")
        return self

    @property
    def required(self) -> str:
        """The required level in words, such as "at most 0.3 %"."""
        levels = ("at least", self.at_least), ("at most", self.at_most)
        words = " and ".join(f"{side} {level:g}" for side, level in levels if level is not None)
        return f"{words} {self.unit}".strip()

    def assess(self, measured: Estimate | float | None) -> Finding:
        """Judge a measured value or estimate against the required level.

        The verdict is "undetermined" if the value is undefined, or if it meets the level but the
        interval that `judge` asks for does not.
        """
        numbers = Estimate.of(*(measured if isinstance(measured, tuple) else [measured]))
        scale = 100 if self.unit.strip().lower() in ("%", "percent", "per cent") else 1
        # In floats 0.57 * 100 is just under 57, so round before comparing with the level.
        estimate = Estimate(*(None if n is None else float(f"{n * scale:.13g}") for n in numbers))
        if estimate.value is None:
            return Finding(self, estimate, "undetermined")
        if not self._met_by(estimate.value):
            return Finding(self, estimate, "fail")
        shown = self.judge == "value" or all(map(self._met_by, estimate))
        return Finding(self, estimate, "pass" if shown else "undetermined")

    def _met_by(self, value: float | None) -> bool:
        low = -math.inf if self.at_least is None else self.at_least
        high = math.inf if self.at_most is None else self.at_most
        return value is not None and low <= value <= high


class Finding(NamedTuple):
    """The verdict on one MOE, with the measured estimate converted to the MOE's unit."""

    moe: Moe
    estimate: Estimate
    verdict: Verdict


class Assessment(NamedTuple):
    """The verdict on a set of MOEs. `Requirements.assess` returns this.

    findings: the verdict on each MOE, in the order in which they were declared.
    score: the share of all weight that passed, or None if no MOE has a weight.
    pass_score: the score that is required.
    verdict: "pass", "fail", or "undetermined" if the undetermined MOEs would decide it.
    """

    findings: list[Finding]
    score: float | None
    pass_score: float
    verdict: Verdict

    def to_dict(self) -> dict[str, Any]:
        """Return the assessment as plain values for JSON."""
        findings = [
            moe.model_dump() | estimate._asdict() | {"verdict": verdict}
            for moe, estimate, verdict in self.findings
        ]
        return self._asdict() | {"findings": findings}


class Requirements(BaseModel):
    """A set of MOEs, as declared in one TOML file.

    moe: the MOEs. The set can pass only if all that are marked `must_pass` do.
    pass_score: the share of all weight, from 0 to 1, that must pass as well.
    """

    model_config = _STRICT

    moe: tuple[Moe, ...] = Field(min_length=1)
    pass_score: float = Field(1.0, ge=0, le=1, description="The share of all weight that must pass")

    @property
    def prevalences(self) -> list[float]:
        """The prevalences that the measures mention, such as the 0.1 in `ppv[1] at 0.1`."""
        found = (re.search(r"\] at (0\.\d+|\de-\d+)$", moe.measure) for moe in self.moe)
        return [float(match[1]) for match in found if match]

    def assess(self, measures: Mapping[str, Estimate | float | None]) -> Assessment:
        """Judge each MOE by the value that `measures` has under its measure's name.

        `Effectiveness.measures` gives such a mapping. An undefined value never passes, and a name
        that is missing raises a ValueError.
        """
        for moe in self.moe:
            if moe.measure not in measures:
                near = difflib.get_close_matches(moe.measure, list(measures), 5, cutoff=0)
                raise ValueError(
                    f"The MOE {moe.name!r} asks for the unknown measure {moe.measure!r}. "
                    f"The nearest are {', '.join(near)}."
                )
        findings = [moe.assess(measures[moe.measure]) for moe in self.moe]
        score, passed = self._tally(findings, {"pass"})
        _, could_pass = self._tally(findings, {"pass", "undetermined"})
        verdict: Verdict = "pass" if passed else "undetermined" if could_pass else "fail"
        return Assessment(findings, score, self.pass_score, verdict)

    def _tally(self, findings: list[Finding], good: set[str]) -> tuple[float | None, bool]:
        """Return the score and whether the set passes, counting the verdicts in `good` as met."""
        total = sum(moe.weight or 0 for moe in self.moe)
        earned = sum(f.moe.weight or 0 for f in findings if f.verdict in good)
        score = round(earned / total, 12) if total else None
        gates = all(f.verdict in good for f in findings if f.moe.must_pass)
        return score, gates and (score is None or score >= self.pass_score)
