"""Configures users, sessions and allauth."""

import os
from typing import Any

from django.core.exceptions import ImproperlyConfigured

_PROVIDER_OPTIONS: dict[str, dict[str, Any]] = {
    # On a shared phone, Google must ask whose account to use.
    "google": {"OAUTH_PKCE_ENABLED": True, "AUTH_PARAMS": {"prompt": "select_account"}},
    "facebook": {"FIELDS": ["id", "name", "email"]},
}


def _configured_providers() -> dict[str, dict[str, Any]]:
    """Return allauth's settings for each provider whose id and secret are both set."""
    providers = {}
    for provider, options in _PROVIDER_OPTIONS.items():
        names = [f"BATAO_{provider.upper()}_CLIENT_{part}" for part in ("ID", "SECRET")]
        client_id, secret = (os.environ.get(name) for name in names)
        if client_id and secret:
            providers[provider] = options | {"APP": {"client_id": client_id, "secret": secret}}
        elif client_id or secret:
            raise ImproperlyConfigured(f"Set both {' and '.join(names)}, or neither.")
    return providers


SOCIALACCOUNT_PROVIDERS = _configured_providers()
SIGN_IN_APPS = [
    "allauth",
    "allauth.account",
    "allauth.headless",
    "allauth.mfa",
    "allauth.socialaccount",
    *(f"allauth.socialaccount.providers.{provider}" for provider in SOCIALACCOUNT_PROVIDERS),
]
SIGN_IN_MIDDLEWARE = [
    "collector.recorder.sign_in.phones.finish_offline_sign_out",
    "allauth.account.middleware.AccountMiddleware",
    "collector.recorder.sign_in.guests.hide_guest_from_allauth",
]
API_AUTHENTICATION = [
    "collector.core.authentication.BearerAuthentication",
    "rest_framework.authentication.SessionAuthentication",
]

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
# A guest's cookie is their way back, so it outlasts any campaign.
SESSION_COOKIE_AGE = 365 * 24 * 3600
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_LOGOUT_ON_PASSWORD_CHANGE = True
# Signing up tells that an address is taken anyway; hiding it would let two accounts claim one.
ACCOUNT_PREVENT_ENUMERATION = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "Batao: "
ACCOUNT_ADAPTER = "collector.recorder.sign_in.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "collector.recorder.sign_in.forms.LoginForm",
    "signup": "collector.recorder.sign_in.forms.SignupForm",
    "reset_password": "collector.recorder.sign_in.forms.ResetPasswordForm",
    "reset_password_from_key": "collector.recorder.sign_in.forms.NewPasswordForm",
}
SOCIALACCOUNT_ADAPTER = "collector.recorder.sign_in.providers.ProviderAdapter"
SOCIALACCOUNT_EMAIL_REQUIRED = False
SOCIALACCOUNT_QUERY_EMAIL = True
MFA_ADAPTER = "accounts.two_factor.TwoFactorAdapter"
MFA_TOTP_ISSUER = "Batao"
MFA_TOTP_TOLERANCE = 1  # A phone's clock may be half a minute out.
MFA_ALLOW_UNVERIFIED_EMAIL = True  # No address is verified here, so nobody could turn it on.
HEADLESS_CLIENTS = ["app"]
HEADLESS_TOKEN_STRATEGY = "accounts.tokens.AppTokens"

# A campus is one address, so guessing is stopped by the limits on each account ("key").
ACCOUNT_RATE_LIMITS = {
    "signup": "900/m/ip,10000/d/ip",
    "login": "900/m/ip",
    "login_failed": "600/10m/ip,5/5m/key,50/d/key",
    "reset_password": "300/10m/ip,3/10m/key",
    "reset_password_from_key": "300/m/ip",
}
# allauth counts here: in the database, which every web process shares and which works without
# Redis. A migration makes the table. The default of 300 entries would let a guesser push
# a count out.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "sign_in_counters",
        "KEY_FUNCTION": "accounts.cache_keys.cache_key",
        "OPTIONS": {"MAX_ENTRIES": 200_000},
    }
}

PASSWORD_RESET_TIMEOUT = 24 * 3600
