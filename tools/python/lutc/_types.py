"""The types of a program's parameters and results."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Bool:
    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True)
class Number:
    """The integers from `lo` to `hi`, times 2^-fraction_bits."""

    lo: int
    hi: int
    fraction_bits: int = 0

    @property
    def bits(self) -> int:
        magnitude = max(end if end >= 0 else ~end for end in (self.lo, self.hi))
        return max(magnitude.bit_length() + (self.lo < 0), 1)

    def __str__(self) -> str:
        if self.fraction_bits:
            name = "fix" if self.lo < 0 else "ufix"
            return f"{name}<{self.bits - self.fraction_bits}, {self.fraction_bits}>"
        if self.hi - self.lo + 1 == 1 << self.bits:
            return f"{'i' if self.lo < 0 else 'u'}{self.bits}"
        return f"int<{self.lo}, {self.hi}>"


@dataclass(frozen=True)
class Array:
    element: "Type"
    length: int

    def __str__(self) -> str:
        return f"[{self.element}; {self.length}]"


@dataclass(frozen=True)
class Tuple:
    members: tuple["Type", ...]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.members))})"


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple[tuple[str, "Type"], ...]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Enum:
    name: str
    variants: tuple[str, ...]

    def __str__(self) -> str:
        return self.name


Leaf = Bool | Number | Enum
Type = Leaf | Array | Tuple | Struct


def type_from_json(shape: dict[str, Any]) -> Type:
    match shape["kind"]:
        case "bool":
            return Bool()
        case "number":
            return Number(int(shape["lo"]), int(shape["hi"]), shape["fraction_bits"])
        case "array":
            return Array(type_from_json(shape["element"]), shape["length"])
        case "struct":
            fields = ((each["name"], type_from_json(each["shape"])) for each in shape["fields"])
            return Struct(shape["name"], tuple(fields))
        case "enum":
            return Enum(shape["name"], tuple(shape["variants"]))
        case _:
            return Tuple(tuple(map(type_from_json, shape["members"])))


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    public: bool
    lasting: bool = False

    def __str__(self) -> str:
        mark = "public " if self.public else "lasting " if self.lasting else ""
        return f"{self.name}: {mark}{self.type}"


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    # Empty, or a flag for the whole result, or one for each member of a tuple.
    lasting_results: tuple[bool, ...] = ()

    def __str__(self) -> str:
        marks = ["lasting " if each else "" for each in self.lasting_results]
        result = f"{''.join(marks)}{self.result}"
        if isinstance(self.result, Tuple) and len(marks) > 1:
            members = zip(marks, self.result.members, strict=True)
            result = f"({', '.join(f'{mark}{member}' for mark, member in members)})"
        return f"{self.name}({', '.join(map(str, self.parameters))}) -> {result}"


def signature_from_json(signature: dict[str, Any]) -> Signature:
    parameters = tuple(
        Parameter(each["name"], type_from_json(each["shape"]), each["public"], "lasting" in each)
        for each in signature["parameters"]
    )
    lasting = tuple(signature.get("lasting_results", ()))
    return Signature(signature["name"], parameters, type_from_json(signature["result"]), lasting)
