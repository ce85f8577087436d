"""The advisor's verdict as it stands at the desk, given the alerts and where the operator is."""

from dataclasses import replace

from agent.advice.verdict import FREEING, Advice, Verdict
from weather_data.clock import MINUTE

from ..bridge.findings import BLINDING, Guard
from .readings import Readings

# Whoever acted at the desk is taken to be there for this many ticks. An order shows in the guards
# within seconds, and in the risk at the next whole minute.
PRESENT_FOR = 2 * MINUTE
ALERT_STANDS = "A warning or an alarm must be acknowledged and rectified first."

_UNIT_FAULTS = Guard.GPS | Guard.GYRO | Guard.WIND_SENSOR | Guard.SENSOR_OUT | Guard.THRUSTER


class Presence:
    """Ends "return now" once the operator is known to be at the desk. It never grants leave."""

    def __init__(self) -> None:
        self._tick = 0  # of the latest advice
        self._seen_at: int | None = None
        self._returned = False  # whether the present "return now" has been answered

    def seen(self) -> None:
        """Note that the operator has just acted at the desk."""
        self._seen_at = self._tick

    def left(self) -> None:
        self._seen_at = None

    def of(self, advice: Advice) -> Advice:
        """Return `advice` as the operator is to be given it. Call it with each advice in turn."""
        present = self._seen_at is not None and 0 <= self._tick - self._seen_at <= PRESENT_FOR
        self._returned = advice.verdict is Verdict.RETURN_NOW and (self._returned or present)
        self._tick = advice.tick
        if not self._returned:
            return advice
        no_reason = advice.unfamiliar and advice.risk is None and not advice.guards
        blind = no_reason or advice.guards & BLINDING
        return replace(advice, verdict=Verdict.NO_ADVICE if blind else Verdict.STAY)


def beside_alerts(advice: Advice, readings: Readings | None, alerted: bool) -> Advice:
    """Return `advice` so that it agrees with the alerts and the instruments beside it.

    There is no leave while `alerted`. The advisor holds a fault against leave until the end of the
    next whole minute, so its reason is marked once the instruments no longer show that fault.
    """
    if advice.verdict in FREEING and alerted:
        return replace(advice, verdict=Verdict.STAY, reason=ALERT_STANDS)
    if alerted and advice.leave_at is not None:  # Waiting alone will not bring leave.
        return replace(advice, reason=f"{advice.reason} {ALERT_STANDS}", leave_at=None)
    faults = advice.guards & _UNIT_FAULTS
    if readings and faults and not any(each.guard in _UNIT_FAULTS for each in readings.findings):
        return replace(advice, reason=f"{advice.reason} That fault no longer shows.")
    return advice
