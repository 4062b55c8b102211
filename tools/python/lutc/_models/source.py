"""A program's text, and the numbers that it loads or takes as public parameters."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._fixed import literal
from .._types import Array, Number, Type


def indent(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


def listing(start: str, items: list[str], end: str) -> list[str]:
    """The items between two brackets, in lines of a readable length."""
    if len(line := start + ", ".join(items) + end) <= 96:
        return [line]
    lines = [""]
    for item in items:
        if len(lines[-1]) + len(item) > 90:
            lines.append("")
        lines[-1] += item + ", "
    return [start, *indent([line.rstrip() for line in lines if line]), end]


def array_text(values: NDArray[Any]) -> str:
    """Exact, and both JSON and lutc."""
    if values.ndim == 1:
        return f"[{', '.join(map(literal, values))}]"
    return "[\n" + ",\n".join(indent([array_text(row) for row in values])) + "\n]"


@dataclass
class Source:
    heading: list[str] = field(default_factory=list)
    constants: dict[str, NDArray[Any]] = field(default_factory=dict)
    functions: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    weights: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    result: Type = Number(0, 1)
    body: list[str] = field(default_factory=list)

    def data(self, name: str, values: NDArray[Any], public_as: Number | None = None) -> str:
        """Makes the values a constant, or a public parameter of that type, and gives its name."""
        if not public_as:
            self.constants[name.upper()] = values
            return name.upper()
        type: Type = public_as
        for length in reversed(values.shape):
            type = Array(type, length)
        self.parameters.append(f"{name}: public {type}")
        self.weights[name] = values
        return name

    def files(self) -> dict[str, str]:
        return {
            _file_of(name): array_text(values) + "\n" for name, values in self.constants.items()
        }

    def text(self, *, stands_alone: bool) -> str:
        constants = [
            f"const {name} = {array_text(values) if stands_alone else _load(name)};"
            for name, values in self.constants.items()
        ]
        main = ["fn main(", *indent([each + "," for each in self.parameters])]
        main += [f") -> {self.result} {{", *indent(self.body), "}"]
        parts = [[f"// {line}" for line in self.heading], constants, self.functions, main]
        return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def _file_of(name: str) -> str:
    return f"{name.lower()}.json"


def _load(name: str) -> str:
    return f'load("{_file_of(name)}")'
