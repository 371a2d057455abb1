"""Knows languages by their codes and names, and refuses a name that disagrees with its code."""

import re
import unicodedata

from django.conf.locale import LANG_INFO

from collector.core.refusals import Refusal

CODE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})?")
LONGEST_CODE, LONGEST_NAME = 12, 60

# India's scheduled languages and others that are collected there: the English name, the
# language's own if it is commonly written, and other spellings or codes.
# fmt: off
INDIAN = {
    "anp": ("Angika", "अंगिका"), "as": ("Assamese", "অসমীয়া", "Asamiya", "asm"),
    "awa": ("Awadhi", "अवधी"), "bfy": ("Bagheli", "बघेली"), "bgc": ("Haryanvi", "हरियाणवी"),
    "bgq": ("Bagri", "बागड़ी"), "bhb": ("Bhili", "भीली"), "bho": ("Bhojpuri", "भोजपुरी"),
    "bn": ("Bengali", "বাংলা", "Bangla", "ben"), "bns": ("Bundeli", "बुंदेली"),
    "bra": ("Braj", "ब्रज"), "brx": ("Bodo", "बड़ो", "Boro"), "ccp": ("Chakma", ""),
    "doi": ("Dogri", "डोगरी"), "en": ("English", "English", "eng"),
    "gbm": ("Garhwali", "गढ़वाली"), "gon": ("Gondi", "गोंडी"), "grt": ("Garo", ""),
    "gu": ("Gujarati", "ગુજરાતી", "guj"), "hi": ("Hindi", "हिन्दी", "हिंदी", "hin"),
    "hlb": ("Halbi", "हल्बी"), "hne": ("Chhattisgarhi", "छत्तीसगढ़ी"),
    "kfy": ("Kumaoni", "कुमाऊँनी"), "kha": ("Khasi", ""), "kn": ("Kannada", "ಕನ್ನಡ", "kan"),
    "kok": ("Konkani", "कोंकणी", "gom"), "kru": ("Kurukh", "कुड़ुख़"),
    "ks": ("Kashmiri", "کٲشُر", "kas"), "lmn": ("Lambadi", "", "Lambani"), "lus": ("Mizo", ""),
    "mag": ("Magahi", "मगही", "Magadhi"), "mai": ("Maithili", "मैथिली"),
    "ml": ("Malayalam", "മലയാളം", "mal"), "mni": ("Manipuri", "মৈতৈলোন্", "Meitei"),
    "mr": ("Marathi", "मराठी", "mar"), "mup": ("Malvi", "मालवी"),
    "mwr": ("Marwari", "मारवाड़ी", "rwr"), "nag": ("Nagamese", ""),
    "ne": ("Nepali", "नेपाली", "nep", "npi"), "or": ("Odia", "ଓଡ଼ିଆ", "Oriya", "ori", "ory"),
    "pa": ("Punjabi", "ਪੰਜਾਬੀ", "Panjabi", "pan"), "raj": ("Rajasthani", "राजस्थानी"),
    "sa": ("Sanskrit", "संस्कृतम्", "san"), "sat": ("Santali", "ᱥᱟᱱᱛᱟᱲᱤ", "Santhali"),
    "sck": ("Sadri", "सादरी"), "sd": ("Sindhi", "سنڌي", "snd"), "sgj": ("Surgujia", "सरगुजिया"),
    "sjp": ("Surjapuri", "सुरजापुरी"), "spv": ("Sambalpuri", "ସମ୍ବଲପୁରୀ"),
    "ta": ("Tamil", "தமிழ்", "tam"), "tcy": ("Tulu", "ತುಳು"), "te": ("Telugu", "తెలుగు", "tel"),
    "trp": ("Kokborok", ""), "unr": ("Mundari", "मुंडारी"), "ur": ("Urdu", "اردو", "urd"),
    "vjk": ("Bajjika", "बज्जिका"),
}
# fmt: on
KNOWN: dict[str, tuple[str, ...]] = {
    code: (str(info["name"]), str(info["name_local"]))
    for code, info in LANG_INFO.items()
    if "name" in info
} | INDIAN


def folded(text: str) -> str:
    """Return a code or a name in the form in which two are compared."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", "-").split())


_CODE_OF = {folded(word): code for code, names in KNOWN.items() for word in (*names, code) if word}


def known_code(text: str) -> str | None:
    """Return the code of a known language, from a name or a code such as "Hindi" or "hi-IN"."""
    word = folded(text)
    primary = word.split("-")[0] if CODE.fullmatch(word) else None
    return _CODE_OF.get(word) or _CODE_OF.get(primary or "")


def english_name(code: str) -> str:
    """Return the English name of a code, or the code itself if it is not known."""
    known = known_code(code)
    return KNOWN[known][0] if known else code


def own_name(code: str, name: str) -> str:
    """Return what a language's speakers call it. A name that the lab chose stays as it is."""
    known = known_code(code)
    return (KNOWN[known][1] or name) if known and known_code(name) == known else name


def identify(text: str) -> tuple[str, str]:
    """Return the code and the English name for "mr", "Marathi" or "Khortha (kht)"."""
    if both := re.fullmatch(r"(.+)\(\s*([\w-]+)\s*\)", text.strip()):
        return checked(both[2], both[1]) if not known_code(text) else checked("", text)
    word = folded(text)
    is_code = CODE.fullmatch(word) and word != folded(english_name(word))
    if is_code and known_code(word):
        return checked(text, "")
    return checked("", text)


def checked(code: str, name: str) -> tuple[str, str]:
    """Return a tidy code and name, or refuse them. Either one is enough for a known language."""
    primary, dash, region = code.strip().replace("_", "-").partition("-")
    code, name = primary.lower() + dash + region, " ".join(name.split())
    named = known_code(name)
    if not code:
        if not named:
            message = f"Batao does not know the language “{name[:LONGEST_NAME]}”. Give its name "
            raise Refusal("invalid", message + "and its ISO 639 code, as in Khortha (kht).")
        code, name = named, ""
    if not CODE.fullmatch(code) or len(code) > LONGEST_CODE:
        message = f"“{code[:LONGEST_NAME]}” is not a language code. Use one such as mr or kok."
        raise Refusal("invalid", message)
    coded = known_code(code)
    if not name and not coded:
        raise Refusal("invalid", f"Batao does not know the code {code}. Give its name too.")
    if (
        len(name) > LONGEST_NAME
        or not name.replace("\u200c", "").replace("\u200d", "").isprintable()
    ):
        message = f"A language's name is plain text of at most {LONGEST_NAME} characters."
        raise Refusal("invalid", message)
    if named and named.split("-")[0] != (coded or code).split("-")[0]:
        other = f", which is {english_name(code)}" if coded else ""
        raise Refusal("invalid", f"The code of {name} is {named}, not {code}{other}.")
    return code, name or english_name(code)
