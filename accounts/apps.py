"""Configures the accounts app, and connects its hook for two-factor sign-in."""

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from allauth.mfa.signals import authenticator_added

        from accounts.two_factor import sign_out_other_sessions

        # allauth's only hook that both its pages and its app API pass through.
        authenticator_added.connect(sign_out_other_sessions)
