"""The sign-in page, with a safe way back to the recorder."""

from typing import Any

from allauth.account import views


class LoginView(views.LoginView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(way_back=self.way_back(), **context)

    def way_back(self) -> str:
        # A staff page would only send a guest here again.
        came_from = self.get_next_url() or ""
        return came_from if came_from.startswith("/c/") else "/"
