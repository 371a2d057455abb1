"""Credited seconds -> qualified."""

REQUIRED_S = 300


def qualifies(credited_s: float, required_s: float = REQUIRED_S) -> bool:
    # Takes that add up to exactly 300 s can sum to 299.99999999999994 as floats.
    return round(credited_s, 6) >= required_s
