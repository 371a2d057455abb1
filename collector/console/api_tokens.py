"""Serves the page on which a coordinator makes and revokes API tokens."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from accounts import tokens
from collector.campaigns.roles import may_create_campaigns
from collector.core.views import absolute_url, reporting, staff_page, visitor


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=tokens.MAX_NAME, help_text="What will use it, such as “nightly release”."
    )


@require_http_methods(["GET", "HEAD", "POST"])
@staff_page
def page(request: HttpRequest) -> HttpResponse:
    """List the user's tokens, revoke one, or make one and show it this once."""
    user = visitor(request)
    own, may_make = tokens.for_scripts(user), may_create_campaigns(user)
    if not (may_make or own.exists()):
        raise Http404
    if "revoke" in request.POST:
        with reporting(request, "Revoked. It no longer works."):
            own.filter(name=request.POST["revoke"].replace("\0", "")).delete()
        return redirect("api-tokens" if may_make or own.exists() else "console")
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if may_make and form.is_valid():
        try:
            secret, form = tokens.issue_for_script(user, form.cleaned_data["name"]), TokenForm()
        except tokens.UnusableName as error:
            form.add_error("name", str(error))
    context = {
        "tokens": own.order_by("-pk"),
        "form": form if may_make else None,
        "secret": secret,
        "address": absolute_url(request, "/api/v1"),
    }
    return render(request, "console/api_tokens.html", context)
