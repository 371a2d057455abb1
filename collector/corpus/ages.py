"""Works out a speaker's age and age band, from their birth date or from what an import gave."""

from datetime import date


def age_on(day: date, birth_year: int | None, birth_month: int | None, given: str) -> int | None:
    """Return the age in whole years, or None if only a band is known, or nothing."""
    if birth_year:
        return day.year - birth_year - (day.month < (birth_month or 1))
    return int(given) if given.isdecimal() else None


def band_of(age: int | None, given: str = "") -> str:
    """Return the decade of an exact age, or else the band as it was given."""
    return given if age is None else f"{age // 10 * 10}-{age // 10 * 10 + 9}"
