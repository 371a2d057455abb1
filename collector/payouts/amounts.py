from decimal import Decimal


def as_hundredths(amount: Decimal) -> int:
    return int(amount.scaleb(2))


def as_decimal(hundredths: int) -> Decimal:
    return Decimal(hundredths).scaleb(-2)
