"""NumPy arrays to and from the runtime's JSON rows, with no loss. The runtime checks the ranges.

A value of an array type is a NumPy array, one of a tuple type is a Python tuple, a struct is a dict
and a variant is its name. Tuples and structs move to the outside: an array of pairs is a pair of
arrays. One more axis, the first, counts the rows.
"""

import enum
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._types import Array, Bool, Enum, Leaf, Number, Parameter, Signature, Struct, Tuple, Type

Inputs: TypeAlias = Mapping[str, Any]
# An array, a NumPy scalar, or a tuple or dict of values. The program's types decide which.
Value: TypeAlias = Any

_DOUBLE_BITS = 53


def exact_decimal(units: int, fraction_bits: int) -> str:
    """The text of units / 2^fraction_bits."""
    digits = str(abs(units) * 5**fraction_bits).rjust(fraction_bits + 1, "0")
    point = len(digits) - fraction_bits
    return "-" * (units < 0) + f"{digits[:point]}.{digits[point:]}".rstrip("0").rstrip(".")


def _leaf_text(value: object, leaf: Leaf) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(leaf, Enum) and isinstance(value, enum.Enum):
        return json.dumps(value.name)
    # The text of a missing value, such as None or NaN, might be a variant's name.
    if isinstance(leaf, Enum) and not isinstance(value, str | int):
        return "null"
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        return format(Decimal(value), "f")
    if isinstance(value, Fraction) and isinstance(leaf, Number) and leaf.fraction_bits:
        nearest = math.floor(value * 2**leaf.fraction_bits + Fraction(1, 2))
        return exact_decimal(nearest, leaf.fraction_bits)
    return json.dumps(str(value))


def _join(parts: Sequence[NDArray[np.object_]], brackets: str) -> NDArray[np.object_]:
    """JSON lists or objects, element by element."""
    joined = parts[0]
    for part in parts[1:]:
        joined = np.asarray(joined + "," + part, dtype=object)
    return np.asarray(_before(brackets[0], joined) + brackets[1], dtype=object)


def _before(text: str, texts: NDArray[np.object_]) -> NDArray[np.object_]:
    return np.asarray(text + texts, dtype=object)


def _is_frame(value: object) -> bool:
    return hasattr(value, "columns")


def _has_names(value: Any) -> bool:
    """Whether it is a dict, a frame or one row of a frame, and not a column of one."""
    return isinstance(value, Mapping) or (
        hasattr(value, "keys")
        and (
            _is_frame(value)
            or not all(isinstance(each, Mapping) for each in value)
            and all(isinstance(key, str) for key in value.keys())
        )
    )


def _listed_axes(value: Any) -> int:
    """How many axes lie outside the fields of a struct: one for each list, and for a frame."""
    if _has_names(value):
        return int(_is_frame(value))
    return 1 + max(map(_listed_axes, value), default=0)


def _nest(inputs: Inputs) -> dict[str, Any]:
    """Gathers keys like `today.year` or `x[0]`, as a frame's columns are, under first names."""
    whole: dict[str, Any] = {}
    parts: dict[str, dict[str, Any]] = {}
    seen = set()
    for key in inputs.keys():
        if key in seen:
            raise Error(f"{key!r} is given twice")
        seen.add(key)
        path = re.sub(r"\[(\d+)\]", r".\1", key) if isinstance(key, str) else ""
        name, dot, rest = path.partition(".")
        if rest in parts.get(name, ()):
            raise Error(f"{key!r} is given twice")
        if dot:
            parts.setdefault(name, {})[rest] = inputs[key]
        else:
            whole[key] = inputs[key]
    if both := sorted(whole.keys() & parts.keys()):
        raise Error(f"'{both[0]}' is given both whole and by its parts")
    return whole | parts


def _numbered(value: Any, count: int, name: str) -> tuple[Any, ...] | None:
    """The parts in order, if they were given one by one, under keys like `x[0]`."""
    if not isinstance(value, Mapping) or not any(str(key)[:1].isdigit() for key in value):
        return None
    given, wanted = _nest(value), [str(i) for i in range(count)]
    if given.keys() != set(wanted):
        raise Error(f"'{name}' has the parts 0 to {count - 1}, but is given {list(given)}")
    return tuple(given[key] for key in wanted)


def _fields(value: Any, struct: Struct, name: str) -> dict[str, Any]:
    """The value of each field. Lists of dicts become lists within each field."""
    wanted = [field for field, _ in struct.fields]
    if _has_names(value):
        given = _nest(value)
        if extra := [key for key in given if key not in wanted]:
            raise Error(f"'{name}' has no field {extra[0]!r}; {struct} has {', '.join(wanted)}")
        if missing := [field for field in wanted if field not in given]:
            raise Error(f"'{name}.{missing[0]}' is missing")
        return given
    if isinstance(value, str | bytes) or not np.iterable(value):
        raise Error(f"'{name}' must be a dict with the fields {', '.join(wanted)}, not {value!r}")
    items = [_fields(item, struct, name) for item in value]
    return {
        field: _stack([item[field] for item in items], type, f"{name}.{field}")
        for field, type in struct.fields
    }


def _stack(items: list[Any], type: Type, name: str) -> Any:
    """Several values of the type as one with a further axis, so with its tuples outside."""
    while isinstance(type, Array):
        type = type.element
    if not isinstance(type, Tuple):
        return items
    for item in items:
        _require_tuple(item, type, name)
    return tuple(
        _stack([item[i] for item in items], member, f"{name}.{i}")
        for i, member in enumerate(type.members)
    )


def _require_tuple(value: object, type: Tuple, name: str) -> tuple[Any, ...]:
    if not isinstance(value, tuple) or len(value) != len(type.members):
        raise Error(f"'{name}' must be a Python tuple, with an item for each member of {type}")
    return value


def _as_array(value: object) -> NDArray[Any]:
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, np.uint8)
    if isinstance(value, np.ma.MaskedArray):
        return np.array(value.tolist(), dtype=object)
    # A column may hold a list in each cell.
    if getattr(value, "dtype", None) == np.dtype(object):
        value = np.asarray(value).tolist()
    # Left to choose a type for a list, NumPy may round large integers to floats.
    return value if isinstance(value, np.ndarray) else np.array(value, dtype=object)


def _rounded_float(value: Any) -> np.floating[Any] | None:
    """The first float so large that it stands for several integers, going by its own precision."""
    if isinstance(value, int | str | bytes):
        return None
    if not isinstance(value, list | tuple):
        array = value.compressed() if isinstance(value, np.ma.MaskedArray) else np.asarray(value)
        if array.dtype.kind == "f":
            limit = 2.0 ** (np.finfo(array.dtype).nmant + 1)
            return next(iter(array[np.isfinite(array) & (abs(array) >= limit)]), None)
        value = array.ravel() if array.dtype == object and array.ndim else ()
    return next((found for item in value if (found := _rounded_float(item)) is not None), None)


def _refuse_rounded_floats(value: Any, leaf: Number, name: str, has_rows: bool) -> None:
    found = _rounded_float(value)
    # The runtime names a value outside the range.
    if found is None or not leaf.lo <= int(found) <= leaf.hi:
        return
    rows = _as_array(value) if has_rows else [found]
    row = next(i for i, each in enumerate(rows) if np.any(each == found))
    raise Error(
        f"row {row + 1}: '{name}' is the {found.dtype} {found}, which has lost digits if it was "
        f"an integer of 2^{np.finfo(found.dtype).nmant + 1} or more; give it as an integer"
    )


def _count_rows(counts: Iterable[tuple[str, int]]) -> int | None:
    named = list(counts)
    for name, count in named[1:]:
        if count != named[0][1]:
            raise Error(f"'{named[0][0]}' has {named[0][1]} rows, but '{name}' has {count}")
    return named[0][1] if named else None


def _texts(
    value: object, type: Type, name: str, outer: tuple[int, ...], needs_rows: bool
) -> NDArray[np.object_]:
    """The JSON of each value of the type, in an array of shape `outer` or `(rows, *outer)`.

    `needs_rows` keeps a column from being taken for one array, if it happens to be as long.
    """
    if isinstance(type, Array) and (elements := _numbered(value, type.length, name)):
        value, type = elements, Tuple((type.element,) * type.length)
    if isinstance(type, Array):
        items = _texts(value, type.element, name, (*outer, type.length), needs_rows)
        lists = [f"[{','.join(each)}]" for each in items.reshape(-1, type.length)]
        return np.array(lists, dtype=object).reshape(items.shape[:-1])
    if isinstance(type, Tuple | Struct):
        if isinstance(type, Tuple):
            value = _numbered(value, len(type.members), name) or value
            members = zip(_require_tuple(value, type, name), type.members, strict=True)
            labelled = {str(i): member for i, member in enumerate(members)}
        else:
            given = _fields(value, type, name)
            needs_rows = needs_rows or _listed_axes(value) > len(outer)
            labelled = {field: (given[field], member) for field, member in type.fields}
        parts = {
            label: _texts(item, member, f"{name}.{label}", outer, needs_rows)
            for label, (item, member) in labelled.items()
        }
        _count_rows(
            (f"{name}.{label}", len(part))
            for label, part in parts.items()
            if part.ndim > len(outer)
        )
        if isinstance(type, Tuple):
            return _join(list(parts.values()), "[]")
        return _join([_before(f'"{label}":', part) for label, part in parts.items()], "{}")
    try:
        array = _as_array(value)
    except ValueError:
        raise Error(f"'{name}' has rows of different shapes") from None
    if array.shape[1:] != outer and (needs_rows or array.shape != outer):
        with_rows = str(("rows", *outer)).replace("'", "")
        wanted = with_rows if needs_rows else f"{outer} or {with_rows}"
        raise Error(f"'{name}' has the shape {array.shape}, but needs {wanted}")
    if isinstance(type, Number) and not type.fraction_bits:
        _refuse_rounded_floats(value, type, name, has_rows=array.shape != outer)
    texts = [_leaf_text(each, type) for each in array.ravel().tolist()]
    return np.array(texts, dtype=object).reshape(array.shape)


@dataclass(frozen=True)
class TextRows:
    lines: str
    # None if no value had an axis of rows, which makes one row.
    count: int | None


def by_parameter(signature: Signature, inputs: Inputs) -> dict[str, Any]:
    if not hasattr(inputs, "keys"):
        raise Error(f"inputs must map the names of the parameters of {signature} to values")
    return _nest(inputs)


def to_rows(signature: Signature, inputs: Inputs, *, public: bool | None = None) -> TextRows:
    """`public` is the only kind of parameter that may be given, or None for both."""
    is_frame = _is_frame(inputs)
    inputs = by_parameter(signature, inputs)
    parameters: dict[str, Parameter] = {each.name: each for each in signature.parameters}
    # The columns of a frame may each be one array, but only if all are.
    needs_rows = is_frame and not all(
        isinstance(each.type, Array) and not isinstance(inputs[name], Mapping)
        for name, each in parameters.items()
        if name in inputs
    )
    columns = {}
    for name in inputs.keys():
        if name not in parameters:
            raise Error(f"no parameter is named {name!r}; the entry point is {signature}")
        if public is not None and parameters[name].public != public:
            raise Error(
                f"'{name}' is encrypted, so give it to Client.encrypt"
                if public
                else f"'{name}' is public, so give it to Server.evaluate"
            )
        columns[name] = _texts(inputs[name], parameters[name].type, name, (), needs_rows)
    count = _count_rows((name, len(texts)) for name, texts in columns.items() if texts.ndim)
    if count == 0:
        raise Error("the inputs have no rows")
    cells = [np.broadcast_to(f'"{name}":' + texts, count or 1) for name, texts in columns.items()]
    lines = "".join("{" + ",".join(row) + "}\n" for row in zip(*cells, strict=True))
    return TextRows(lines or "{}\n", count)


def _dtype(leaf: Leaf) -> type:
    if isinstance(leaf, Enum):
        return np.str_
    if isinstance(leaf, Bool):
        return np.bool_
    if leaf.fraction_bits:
        return np.float64 if leaf.bits <= _DOUBLE_BITS else object
    if -(2**63) <= leaf.lo and leaf.hi < 2**63:
        return np.int64
    return np.uint64 if leaf.lo >= 0 and leaf.hi < 2**64 else object


def gather(items: list[Any], type: Type, shape: tuple[int, ...]) -> Value:
    """Parsed JSON values of the type, as one value whose arrays start with the axes `shape`."""
    if isinstance(type, Array):
        elements = [element for item in items for element in item]
        return gather(elements, type.element, (*shape, type.length))
    if isinstance(type, Tuple):
        return tuple(
            gather([item[i] for item in items], member, shape)
            for i, member in enumerate(type.members)
        )
    if isinstance(type, Struct):
        return {
            field: gather([item[field] for item in items], member, shape)
            for field, member in type.fields
        }
    if isinstance(type, Number) and type.fraction_bits:
        items = [Fraction(item) for item in items]
    array: NDArray[Any] = np.array(items, dtype=_dtype(type))
    return array.reshape(shape)[()]


def parse_lines(text: str) -> list[Any]:
    return [json.loads(line, parse_float=Fraction) for line in text.splitlines()]


def first_row(value: Value) -> Value:
    if isinstance(value, dict):
        return {field: first_row(each) for field, each in value.items()}
    if isinstance(value, tuple):
        return tuple(each if each is None else first_row(each) for each in value)
    return value[0]
