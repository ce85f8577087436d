"""The weather of each DP capability number: DNV-ST-0111 (December 2021), Level 1."""

# fmt: off
WIND_SPEED    = (0.0, 1.5,  3.4, 5.4,  7.9,  10.7, 13.8, 17.1, 20.7, 24.4, 28.4, 32.6)  # m/s
WAVE_HEIGHT   = (0.0, 0.1,  0.4, 0.8,  1.3,  2.1,  3.1,  4.2,  5.7,  7.4,  9.5,  12.1)  # m, Hs
WAVE_PERIOD   = (3.5, 3.5,  4.5, 5.5,  6.5,  7.5,  8.5,  9.0,  10.0, 10.5, 11.5, 12.0)  # s, Tp
CURRENT_SPEED = (0.0, 0.25, 0.5, 0.75, 0.75, 0.75, 0.75, 0.75, 0.75, 0.75, 0.75, 0.75)  # m/s
# fmt: on

NUMBERS = range(len(WIND_SPEED))
DYNAMIC_ALLOWANCE = 1.25  # factor on the mean load, to allow for gusts and wave groups
