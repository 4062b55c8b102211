"""What a later conversion needs to know of an earlier one."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .._errors import Error
from .._native import StrPath
from .._preprocessor import Preprocessor
from .._types import Number

PREPROCESSOR_FILE, RECORD_FILE = "preprocessor.json", "conversion.json"


@dataclass(frozen=True)
class Record:
    preprocessor: Preprocessor
    # The type of each number in the result.
    result: Number
    tolerance: float | None
    widths: dict[str, int]
    # For public weights: what shaped the program, and a hash of it.
    decisions: dict[str, int]
    digest: str | None

    def files(self) -> dict[str, str]:
        fields = {name: each for name, each in asdict(self).items() if name != "preprocessor"}
        return {
            PREPROCESSOR_FILE: self.preprocessor._text(),
            RECORD_FILE: json.dumps(fields, indent=1) + "\n",
        }

    @classmethod
    def load(cls, folder: StrPath) -> "Record":
        try:
            fields = json.loads((Path(folder) / RECORD_FILE).read_bytes())
            fields["result"] = Number(**fields["result"])
            return cls(Preprocessor.load(Path(folder) / PREPROCESSOR_FILE), **fields)
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise Error(
                f"{folder} is no folder that a converted model's 'save' wrote: {error}"
            ) from None
