"""Two classic rules for how a conversation moves two people's opinions."""

from math import tanh


def deffuant(one: float, other: float, *, mu: float, epsilon: float) -> tuple[float, float]:
    """Bounded confidence (Deffuant et al. 2000): those within epsilon close the gap by mu each."""
    if abs(one - other) >= epsilon:
        return one, other
    shift = mu * (other - one)
    return one + shift, other - shift


def baumann(one: float, other: float, *, k: float, alpha: float, dt: float) -> tuple[float, float]:
    """Amplification (Baumann et al. 2020): dx_i/dt = -x_i + K sum_j A_ij tanh(alpha x_j).

    A conversation is one Euler step of length `dt`, in which each has the other as sole neighbour.
    Neutral is stable while K alpha is below 1.
    """
    return (
        one + dt * (k * tanh(alpha * other) - one),
        other + dt * (k * tanh(alpha * one) - other),
    )
