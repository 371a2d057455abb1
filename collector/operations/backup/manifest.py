"""What one finished backup holds. Writing this file is what finishes it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from collector.operations.backup.tables import Table
from collector.refusals import Refusal

FORMAT = 1


@dataclass
class Manifest:
    version: str  # Batao's.
    made_at: str
    snapshot: str
    migrations: list[str]  # Each as "app.name".
    tables: list[Table]
    checksums: dict[str, str] = field(default_factory=dict)  # Of the snapshot's files.
    format: int = FORMAT

    def rows(self, *tables: str) -> int:
        return sum(table.rows for table in self.tables if table.name in tables)

    def as_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()


def read(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise too_new(fields["version"])
        return Manifest(**fields | {"tables": [Table(**table) for table in fields["tables"]]})
    except FileNotFoundError:
        raise Refusal("no_backup", f"There is no finished backup in {path.parent}.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise Refusal("damaged", f"The backup is damaged: {path} cannot be read.") from error


def too_new(version: str) -> Refusal:
    return Refusal(
        "too_new", f"A newer Batao ({version}) made this backup. Upgrade this one first."
    )
