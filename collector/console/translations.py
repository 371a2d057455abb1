"""Serves the page where a language's texts are downloaded to translate, and uploaded again."""

import io

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from collector.campaigns import audit_log
from collector.campaigns.guards import role_required
from collector.campaigns.language_names import own_name
from collector.campaigns.models import Campaign, Language, Role
from collector.console.campaign_settings import show_step
from collector.core.language import interface_for
from collector.core.refusals import NotAllowed, Refusal
from collector.core.spreadsheets import XLSX_CONTENT_TYPE, workbook
from collector.core.translations import catalogues, sheets
from collector.core.translations.models import Translation
from collector.core.views import reporting, visitor

ONLY_OPERATOR = (
    "A translation serves every campaign, so only whoever set up this installation can change it."
)


class SheetForm(forms.Form):
    sheet = forms.FileField(
        label="The filled sheet",
        help_text="xlsx or CSV. It replaces any earlier upload. An empty cell stays in English.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )


@role_required(Role.Kind.COORDINATOR)
def page(request: HttpRequest, campaign: Campaign, language_id: int) -> HttpResponseBase:
    """Send the sheet with `?download`. A POST uploads it, or removes the upload."""
    language = get_object_or_404(campaign.languages, pk=language_id)
    code = interface_for(language.code) or language.code.lower().split("-")[0]
    if "download" in request.GET:
        content = io.BytesIO(workbook({code: sheets.rows_for(code)}, widths=[70, 70, 50]))
        name = f"batao-{code}.xlsx"
        return FileResponse(
            content, as_attachment=True, filename=name, content_type=XLSX_CONTENT_TYPE
        )
    form = SheetForm(request.POST or None, request.FILES or None)
    if "remove" in request.POST or form.is_valid():
        with reporting(request):
            summary = _change(request, language, code)
            audit_log.record(campaign, visitor(request), audit_log.Kind.CAMPAIGN, summary)
            messages.success(request, summary)
        return redirect(request.path)
    context = {
        "step_name": f"The recorder in {language}",
        "language": language,
        "form": form,
        "uploaded": Translation.objects.filter(code=code).defer("texts").first(),
        "is_offered": interface_for(code),
        "only_operator": "" if visitor(request).is_superuser else ONLY_OPERATOR,
    }
    return show_step(request, campaign, "step-languages", "translation", **context)


def _change(request: HttpRequest, language: Language, code: str) -> str:
    """Store or remove the upload, and say what was done."""
    if not visitor(request).is_superuser:
        raise NotAllowed("not_the_operator", ONLY_OPERATOR)
    if code == "en":
        raise Refusal("invalid", "Batao's own texts are in English already.")
    if "remove" in request.POST:
        Translation.objects.filter(code=code).delete()
        catalogues.reload()
        return f"Removed the uploaded {language} translation."
    sheet = request.FILES.getlist("sheet")[0]
    done, unknown = sheets.store(code, own_name(code, language.name), sheet.name or "", sheet)
    unused = f" Rows that match no text, and were not used: {unknown:,}." * bool(unknown)
    return f"Uploaded {language}: {done:,} of {len(sheets.every_text()) - 1:,} texts.{unused}"
