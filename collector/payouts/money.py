"""Converts and formats sums of money, and tells people what they are paid."""

from decimal import Decimal

from django.utils.translation import gettext as _

from collector.campaigns.models import Campaign, Terms

SIGNS = {"INR": "₹", "BDT": "৳", "EUR": "€", "GBP": "£", "NGN": "₦"}


def as_decimal(hundredths: int) -> Decimal:
    return Decimal(hundredths).scaleb(-2)


def sign_of(currency: str) -> str:
    """Return what stands before a sum: the currency's sign, or its code and a space."""
    return SIGNS.get(currency, f"{currency}\N{NO-BREAK SPACE}")


def format_amount(amount: Decimal, currency: str) -> str:
    """Format a sum with its currency's sign or code, leaving out ".00"."""
    digits = f"{abs(amount):,.2f}".removesuffix(".00")
    return f"{'−' if amount < 0 else ''}{sign_of(currency)}{digits}"


def pay_sentence(terms: Terms, currency: str, *, reads: bool = False) -> str:
    """Describe to a speaker what these terms pay and, if the speaker `reads`, what that earns."""
    parts = []
    if terms.qualifying_pay:
        parts.append(_("You get %s for finishing.") % format_amount(terms.qualifying_pay, currency))
    if terms.extra_minute_pay and terms.extra_pay_cap:
        sums = {
            "rate": format_amount(terms.extra_minute_pay, currency),
            "cap": format_amount(terms.extra_pay_cap, currency),
        }
        parts.append(_("Each extra minute of speech adds %(rate)s, up to %(cap)s.") % sums)
    if parts and reads and terms.reading_s:
        limit = _("Sentences that you read aloud count for up to %d seconds.")
        parts.append(limit % terms.reading_s)
    elif parts and reads:
        parts.append(_("Only speech in your own words counts, not sentences that you read aloud."))
    if parts and terms.waits_for_team:
        parts.append(_("You are paid once your whole team has finished."))
    return " ".join(parts) or _("This is unpaid.")


def fee_sentence(terms: Terms, currency: str) -> str:
    """Describe to a volunteer what these terms pay."""
    parts = []
    if terms.volunteer_fee:
        fee = format_amount(terms.volunteer_fee, currency)
        parts.append(_("You get %s for each speaker who finishes.") % fee)
    if terms.team_bonus:
        bonus = {"bonus": format_amount(terms.team_bonus, currency), "size": terms.team_size}
        parts.append(_("A full team of %(size)d adds %(bonus)s.") % bonus)
    return " ".join(parts) or _("This is unpaid.")


def work_sentence(campaign: Campaign) -> str:
    """Describe to staff what the work that they do now earns."""
    rates = [
        (campaign.transcribed_minute_pay, "Each verified minute of transcribed audio earns %s."),
        (campaign.decision_pay, "Each decision earns %s."),
    ]
    parts = [text % format_amount(rate, campaign.currency) for rate, text in rates if rate]
    return " ".join(parts) or "Transcribing and reviewing are unpaid at present."


def qualified_message(terms: Terms, currency: str, *, reads: bool) -> str:
    """Tell a speaker who has qualified what happens next."""
    if not terms.is_paid:
        return _("There is nothing more to do. Extra recordings are welcome.")
    checked = _("The organiser checks the recordings, and then pays.")
    return f"{pay_sentence(terms, currency, reads=reads)} {checked}"
