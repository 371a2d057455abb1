"""Users, sessions and allauth."""

SIGN_IN_APPS = ["allauth", "allauth.account"]
SIGN_IN_MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]
API_AUTHENTICATION = [
    "accounts.authentication.BearerAuthentication",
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
