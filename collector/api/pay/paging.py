from collections.abc import Callable
from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from collector.api.staff import Pages


def described_page(
    request: Request, rows: Any, describe: Callable[[Any], Any], serializer: type[Serializer]
) -> Response:
    """Cuts the page first, so that only its rows are looked up."""
    pages = Pages()
    page = describe(pages.paginate_queryset(rows, request))
    return pages.get_paginated_response(serializer(page, many=True).data)
