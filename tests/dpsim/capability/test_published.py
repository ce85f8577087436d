"""Level 1 against results published by others. Their y is to port; the layouts are symmetric."""

import numpy as np

from dpsim import Vessel
from dpsim.capability import find_envelope

HULL = ["length", "beam", "draught", "submerged_length", "submerged_centre", "bow_angle"]
HULL += ["aft_waterplane", "side_area", "side_centre", "skeg_end"]
WINDAGE = ["front_area", "side_area", "side_centre"]
THRUSTER = ["kind", "x", "y", "z", "diameter", "power"]


def vessel_of(hull, windage, thrusters):
    displacement = 0.7 * hull[0] * hull[1] * hull[2]  # statics does not use it
    return Vessel(
        name="published",
        hull=dict(zip(HULL, hull, strict=True), displacement=displacement),
        windage=dict(zip(WINDAGE, windage, strict=True)),
        dynamics={"roll_period": 10},
        thrusters=[
            dict(zip(THRUSTER, each, strict=True), name=str(number))
            for number, each in enumerate(thrusters)
        ],
    )


# mind-ocean/ship-dynamic-positioning-capability-prognosis e732bb8, RESULTS/MSV
MSV = vessel_of(
    [98.7, 23.4, 6.5, 108.34, -0.13, 26.4, 1.081, 667.4, 1.107, -47.85],
    [611, 1769, 6.035],
    [
        ["azimuth", -49.35, 7, 2.05, 2.88, 2250],
        ["azimuth", -49.35, -7, 2.05, 2.88, 2250],
        ["tunnel", 38.64, 0, 2, 2.75, 1620],
        ["tunnel", 42.49, 0, 2.3, 2.75, 1620],
    ],
)
MSV_NUMBERS = [9, 9, 8, 7, 7, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 7, 8, 8, 9]

# DNV's web tool, from Fig. 5a of Pieklo, Witkowska and Zubowicz, "Dynamic positioning capability
# assessment for ship design purposes". The paper leaves out one of five thrusters without saying
# which; the bow azimuth is assumed.
RESCUE_SHIP = vessel_of(
    [86.56, 18.8, 5, 95.85, -0.13, 27.4, 1.034, 440.9, 4.717, -37.8],
    [391.7, 1203.3, 6.014],
    [
        ["azimuth", -41.076, 4.69, 1.54, 3.1, 1325],
        ["azimuth", -41.076, -4.69, 1.54, 3.1, 1325],
        ["tunnel", 37.12, 0, 2, 1.74, 900],
        ["tunnel", 40.72, 0, 2, 1.74, 900],
    ],
)
RESCUE_SHIP_NUMBERS = [10, 10, 8, 7, 6, 6, 5, 5, 5, 5, 6, 6, 6, 7, 7, 8, 8, 9, 10]


def test_the_msv_has_its_published_number_at_all_19_headings_on_both_sides():
    assert find_envelope(MSV).dp_number == MSV_NUMBERS + MSV_NUMBERS[-2:0:-1]


def test_dnvs_own_result_is_met_within_one_and_never_overstated():
    shortfall = np.subtract(RESCUE_SHIP_NUMBERS, find_envelope(RESCUE_SHIP).dp_number[:19])
    assert set(shortfall) <= {0, 1}


def test_the_skeg_costs_the_msv_capability():
    bare = MSV.model_copy(update={"hull": MSV.hull.model_copy(update={"skeg_end": None})})
    gain = np.subtract(find_envelope(bare).level, find_envelope(MSV).level)
    assert gain.min() > -0.01
    assert gain.max() > 0.1
