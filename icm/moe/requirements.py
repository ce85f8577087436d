"""Measures of effectiveness as declared in TOML, and the verdict on them."""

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
    """One measure of effectiveness: an `[[moe]]` table."""

    model_config = _STRICT

    name: str = Field(min_length=1)
    definition: str = Field(min_length=1, description="What it means, in words")
    measure: str = Field(description="The measured quantity, such as accuracy or tpr[CLASS]")
    unit: str = Field(description='With "%", a share is stated and required in percent')
    at_least: float | None = None
    at_most: float | None = None
    must_pass: bool = False
    weight: float | None = Field(None, gt=0, description="Its part in the score")
    judge: Literal["value", "interval"] = Field(
        "value", description='With "interval", the whole interval has to meet the level'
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
        """The required level in words: "at most 0.3 %"."""
        levels = ("at least", self.at_least), ("at most", self.at_most)
        words = " and ".join(f"{side} {level:g}" for side, level in levels if level is not None)
        return f"{words} {self.unit}".strip()

    def assess(self, measured: Estimate | float | None) -> "Finding":
        numbers = Estimate.of(*(measured if isinstance(measured, tuple) else [measured]))
        scale = 100 if self.unit.strip().lower() in ("%", "percent", "per cent") else 1
        # Rounded, so that 57 in 100 is at least 57% although 0.57 * 100 is not.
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
    moe: Moe
    estimate: Estimate  # in the MOE's unit
    verdict: Verdict


class Assessment(NamedTuple):
    findings: list[Finding]
    score: float | None  # the share of all weight that passed; None without weights
    pass_score: float
    verdict: Verdict

    def to_dict(self) -> dict[str, Any]:
        findings = [
            moe.model_dump() | estimate._asdict() | {"verdict": verdict}
            for moe, estimate, verdict in self.findings
        ]
        return self._asdict() | {"findings": findings}


class Requirements(BaseModel):
    """A file of MOEs. It passes if each must-pass MOE does, and `pass_score` of all weight."""

    model_config = _STRICT

    moe: tuple[Moe, ...] = Field(min_length=1)
    pass_score: float = Field(1.0, ge=0, le=1, description="The share of weight that has to pass")

    @property
    def prevalences(self) -> list[float]:
        """Those that the measures name, as in `ppv[1] at 0.1`."""
        found = (re.search(r"\] at (0\.\d+|\de-\d+)$", moe.measure) for moe in self.moe)
        return [float(match[1]) for match in found if match]

    def assess(self, measures: Mapping[str, Estimate | float | None]) -> Assessment:
        """Judge `measures` by name. What is undefined never passes: it is undetermined."""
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
        """The score, and whether the whole passes, if the verdicts in `good` count as met."""
        total = sum(moe.weight or 0 for moe in self.moe)
        earned = sum(f.moe.weight or 0 for f in findings if f.verdict in good)
        score = round(earned / total, 12) if total else None
        gates = all(f.verdict in good for f in findings if f.moe.must_pass)
        return score, gates and (score is None or score >= self.pass_score)
