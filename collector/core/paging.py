"""Splits long lists into pages, for staff pages and for the API."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from rest_framework.pagination import LimitOffsetPagination


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> "Page[Any]":
    """Return the page of rows that the request's `page` parameter asks for."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


class ApiPagination(LimitOffsetPagination):
    default_limit = 100
    max_limit = 500
