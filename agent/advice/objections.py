"""Say why guards stand against leave, with one sentence for each cause."""

from ..bridge.findings import STANDING, Finding, Guard, by_unit, guards_in

# The guards that trip as a consequence of another. They go unmentioned beside it.
_CONSEQUENCES = {
    Guard.OFF_STATION: ~Guard.OFF_STATION,
    Guard.MISSING: Guard.DRIFT | Guard.LIMIT,
    Guard.GPS: Guard.DRIFT | Guard.LIMIT,
    Guard.GYRO: Guard.DRIFT | Guard.LIMIT | Guard.SUDDEN_WIND,
    Guard.WIND_SENSOR: Guard.SUDDEN_WIND,
    Guard.OTHER_SENSOR: Guard.SUDDEN_SEA,
    Guard.THRUSTER: Guard.DRIFT | Guard.LIMIT | Guard.THRUST,
    Guard.SUDDEN_WIND: Guard.LIMIT,
    Guard.SUDDEN_SEA: Guard.LIMIT,
    Guard.THRUST: Guard.LIMIT,
    Guard.DRIFT: Guard.LIMIT,
    Guard.UNCONFIRMED: Guard.SINGLE_FAILURE,  # Without the channels it cannot be checked.
}


def present(bits: int, found: list[Finding]) -> str:
    """Say why the guards `bits` stand, in the words of the findings where there are any."""
    sentences = []
    for guard in _causes(bits):
        own = [finding for finding in reversed(found) if finding.guard is guard]
        texts = [each.cause or guard.text for each in own or [Finding(guard)] if not each.unit]
        sentences += [f"{each}." for each in _units(guard, found)]
        # Position and heading are confirmed apart. Any other guard's findings have one cause.
        sentences += texts if guard is Guard.UNCONFIRMED else texts[:1]
    return " ".join(sentences) or _causes(bits).text


def past(bits: int, found: list[Finding]) -> str:
    """Say why leave was withdrawn by the guards `bits`, which no longer stand."""
    guard = next(iter(_causes(bits)))
    units = "; ".join(_units(guard, found))
    return f"Leave was withdrawn because {guard.past_text}{f' ({units})' if units else ''}."


def _causes(bits: int) -> Guard:
    """Return the guards that are worth naming. Anything acute comes before a standing one."""
    tripped = guards_in(bits)
    causes = tripped & ~STANDING or tripped
    for guard in tripped:
        causes &= ~_CONSEQUENCES.get(guard, Guard(0))
    return causes


def _units(guard: Guard, found: list[Finding]) -> list[str]:
    """Name the sensors or thrusters that tripped `guard`, as "GNSS 1, GNSS 2: frozen"."""
    units: dict[str, list[str]] = {}
    for finding in reversed(by_unit(found).values()):
        if finding.guard is guard:
            units.setdefault(finding.cause, []).append(finding.unit)
    return [f"{', '.join(names)}: {cause}" for cause, names in units.items()]
