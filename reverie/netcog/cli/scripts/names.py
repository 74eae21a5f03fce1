"""The reference study's runs, which the scripts use unless they are given another."""

BASELINE = "prepost_n15_calibration-1"
FORMAL = "formal_n15_full_instruments-1"
PREFLIGHT = "preflight_the_ville_n25-1"

BASE_N15 = "base_the_ville_n15"
BASE_N25 = "base_the_ville_n25"
