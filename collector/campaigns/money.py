from decimal import Decimal

SIGNS = {"INR": "₹", "BDT": "৳", "EUR": "€", "GBP": "£", "NGN": "₦"}


def shown(amount: Decimal, currency: str) -> str:
    digits = f"{abs(amount):,.2f}".removesuffix(".00")
    return f"{'−' if amount < 0 else ''}{SIGNS.get(currency, currency + chr(0xA0))}{digits}"
