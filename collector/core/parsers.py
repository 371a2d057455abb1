"""Parses JSON request bodies, and refuses those that are too large, too deep or not valid text."""

import io
import json
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from collector.core.refusals import TooLarge


class SmallJSONParser(JSONParser):
    """A JSON parser with a size limit of its own, since DRF reads a body past Django's."""

    max_bytes = 100_000

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        body = stream.read(self.max_bytes + 1)
        if len(body) > self.max_bytes:
            raise TooLarge("too_large", f"A JSON body can be at most {self.max_bytes:,} bytes.")
        try:
            parsed = super().parse(io.BytesIO(body), media_type, parser_context)
            json.dumps(parsed, ensure_ascii=False).encode()
            return parsed
        except UnicodeEncodeError:
            raise ParseError("The JSON holds half of a surrogate pair.") from None
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
