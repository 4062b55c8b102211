"""The programs of examples/suite for Concrete, each in the ways that its documentation suggests.

Those are its own operators under each of their strategies, tables, bit extraction, truncation, and
tensors in place of loops. The client may split its inputs into chunks, but each sum is one of
Concrete's own integers: no formulation carries from one ciphertext to the next.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from without_torch import fhe

# An array, or what Concrete traces in its place.
Tensor = Any


@dataclass(frozen=True)
class Formulation:
    name: str
    # From all the numbers of a row, to all those of its result.
    function: Callable[[Tensor], Tensor]
    options: dict[str, object] = field(default_factory=dict)
    # What the client does before it encrypts, and after it decrypts.
    encode: Callable[[Tensor], Tensor] = np.asarray
    decode: Callable[[Tensor], Tensor] = np.asarray


@dataclass(frozen=True)
class Case:
    # The least and the greatest value of each number of a row.
    ranges: Sequence[tuple[int, int]]
    formulations: Sequence[Formulation]
    # Rows that take a value to a bound which random rows would miss.
    extremes: Sequence[Tensor] = ()


def unsigned(bits: int, count: int = 1) -> list[tuple[int, int]]:
    return [(0, (1 << bits) - 1)] * count


def signed(bits: int, count: int = 1) -> list[tuple[int, int]]:
    return [(-(1 << bits - 1), (1 << bits - 1) - 1)] * count


def split(values: Tensor, width: int, bits: int = 8) -> Tensor:
    return np.asarray(values)[..., None] >> np.arange(0, bits, width) & (1 << width) - 1


def join(chunks: Tensor, width: int) -> Tensor:
    return chunks @ (1 << width * np.arange(chunks.shape[-1]))


def each_strategy(kind: str, strategies: Any, function: Callable[..., Tensor]) -> list[Formulation]:
    return [
        Formulation(each.value, function, {f"{kind}_strategy_preference": [each]})
        for each in strategies
    ]


def each_relu(function: Callable[[Tensor], Tensor]) -> list[Formulation]:
    return [Formulation("relu by a table", function, {"relu_on_bits_threshold": 17})] + [
        Formulation(f"relu in chunks of {size}", function, {"relu_on_bits_chunk_size": size})
        for size in (1, 2, 3, 4)
    ]


def nand() -> Case:
    gate = Formulation("table", lambda x: fhe.LookupTable([1, 1, 0, 0])[x[0] + x[1]])
    carry = Formulation("bit extraction", lambda x: 1 - fhe.bits(x[0] + x[1])[1])
    return Case(unsigned(1, 2), [gate, carry])


def table(entries: Tensor) -> Case:
    bits = len(entries).bit_length() - 1
    lookup = Formulation("table", lambda x: fhe.LookupTable(entries)[x[0]])
    return Case(unsigned(bits), [lookup], [[entries.argmin()], [entries.argmax()]])


def add(bits: int) -> Case:
    def drop_carry(x: Tensor) -> Tensor:
        total = x[0] + x[1]
        return total - fhe.truncate_bit_pattern(total, bits)

    return Case(
        unsigned(bits, 2),
        [
            Formulation("remainder", lambda x: (x[0] + x[1]) % (1 << bits)),
            Formulation("bit extraction", lambda x: fhe.bits(x[0] + x[1])[0:bits]),
            Formulation("truncation", drop_carry),
        ],
    )


def multiply(bits: int) -> Case:
    def by_digits(x: Tensor) -> Tensor:
        i, j = np.array([(i, j) for i in range(bits // 2) for j in range(bits // 2 - i)]).T
        products = fhe.multivariate(lambda a, b: a * b)(x[0][i], x[1][j])
        return fhe.bits(products @ 4 ** (i + j))[0:bits]

    ways = [
        Formulation("remainder", lambda x: x[0] * x[1] % (1 << bits)),
        Formulation("bit extraction", lambda x: fhe.bits(x[0] * x[1])[0:bits]),
        Formulation("products of 2-bit chunks", by_digits, encode=lambda row: split(row, 2, bits)),
    ]
    return Case(unsigned(bits, 2), ways)


def divide(bits: int) -> Case:
    def long_division(x: Tensor) -> Tensor:
        divisor = fhe.array([fhe.bits(x[1])[i] for i in range(bits)])
        remainder, quotient = 0, 0
        for i in reversed(range(bits)):
            trial = fhe.hint(2 * remainder + fhe.bits(x[0])[i] - x[1], bit_width=bits + 1)
            is_short = fhe.bits(trial)[bits]
            restored = trial + join(fhe.LookupTable([0, 0, 1, 0])[divisor + is_short], 1)
            # Extracting the bits clears the noise, which would double at each step.
            remainder = fhe.bits(restored)[0:bits]
            quotient += (1 - is_short) * (1 << i)
        return quotient

    return Case(unsigned(bits, 2), [Formulation("long division", long_division)])


def greater(bits: int) -> Case:
    sign = Formulation("bit extraction", lambda x: fhe.bits(x[1] - x[0])[bits])
    compare = each_strategy("comparison", fhe.ComparisonStrategy, lambda x: x[0] > x[1])
    return Case(unsigned(bits, 2), [sign, *compare])


def negative(bits: int) -> Case:
    sign = Formulation("bit extraction", lambda x: fhe.bits(x[0])[bits - 1])
    return Case(signed(bits), [sign, Formulation("comparison", lambda x: x[0] < 0)])


def maximum(bits: int) -> Case:
    built_in = each_strategy("min_max", fhe.MinMaxStrategy, lambda x: np.maximum(x[0], x[1]))
    return Case(signed(bits, 2), built_in + each_relu(lambda x: x[1] + fhe.relu(x[0] - x[1])))


def relu(bits: int) -> Case:
    return Case(signed(bits), each_relu(lambda x: fhe.relu(x[0])))


def dense(weights: Tensor) -> Case:
    weights = weights.reshape(16, 64)
    extremes = [*15 * (weights > 0), *15 * (weights < 0)]
    sums = np.array(extremes) @ weights.T + 256
    bits = int(max(sums.max(), ~sums.min())).bit_length() + 1

    def truncated(x: Tensor) -> Tensor:
        kept = fhe.truncate_bit_pattern(weights @ x + 256, 5)
        return fhe.univariate(lambda total: np.clip(total >> 5, 0, 15))(kept)

    def extracted(x: Tensor) -> Tensor:
        total = fhe.bits(weights @ x + 256)
        # 0 within the range, 1 above it, and 2 below it.
        side = fhe.univariate(lambda top: np.where(top >> bits - 10, 2, top > 0))(total[9:bits])
        clamp = fhe.multivariate(lambda digit, side: np.choose(side % 3, [digit, 3, 0]))
        return clamp(total[5:7], side) + 4 * clamp(total[7:9], side)

    ways = [Formulation("truncation", truncated), Formulation("bit extraction", extracted)]
    return Case(unsigned(4, 64), ways, extremes)


def edit_distance(length: int) -> Case:
    # Neighbouring cells differ by little, so their difference needs only a narrow table. Under each
    # of its strategies, `np.minimum` costs over three times as much.
    def least(a: Tensor, b: Tensor) -> Tensor:
        return a - fhe.relu(a - b)

    def by_diagonals(x: Tensor) -> Tensor:
        differs = x[:length].reshape((length, 1)) != x[length:].reshape((1, length))
        cells = fhe.zeros((length + 1, length + 1))
        cells[0, :] = cells[:, 0] = np.arange(length + 1)
        for diagonal in range(2 * length - 1):
            i = np.arange(max(0, diagonal - length + 1), min(length, diagonal + 1))
            j = diagonal - i
            gap = least(cells[i, j + 1], cells[i + 1, j]) + 1
            cells[i + 1, j + 1] = least(cells[i, j] + differs[i, j], gap)
        return cells[length, length]

    way = Formulation("antidiagonals, with relu", by_diagonals)
    return Case(unsigned(2, 2 * length), [way], [[0] * length + [3] * length])


def private_read(count: int) -> Case:
    index_bits = count.bit_length() - 1

    def encode(width: int, row: Tensor) -> Tensor:
        return np.append(split(row[:-1], width), split(row[-1], 1, index_bits))

    def by_halving(width: int, x: Tensor) -> Tensor:
        entries = x[:-index_bits].reshape((count, 8 // width))
        keep = fhe.univariate(lambda packed: (packed & 1) * (packed >> 1))
        for bit in range(index_bits):
            even, odd = entries[0::2], entries[1::2]
            entries = even + keep(2 * (odd - even) + x[bit - index_bits])
        return entries

    def by_masking(width: int, x: Tensor) -> Tensor:
        entries = x[:-index_bits].reshape((count, 8 // width))
        places = split(np.arange(count), 1, index_bits)
        is_chosen = (2 * places - 1) @ x[-index_bits:] == places.sum(axis=1)
        keep = fhe.univariate(lambda packed: (packed & 1) * (packed >> 1))
        return np.sum(keep(2 * entries + is_chosen.reshape((count, 1))), axis=0)

    ways = [
        Formulation(
            f"{name}, in {width}-bit chunks",
            partial(function, width),
            encode=partial(encode, width),
            decode=partial(join, width=width),
        )
        for name, function in (("selection tree", by_halving), ("masks", by_masking))
        for width in (1, 2, 4)
    ]
    return Case(unsigned(8, count) + unsigned(index_bits), ways)


def sort(count: int) -> Case:
    def network(excess: Callable[..., Tensor], x: Tensor) -> Tensor:
        for turn in range(count):
            left, right = slice(turn % 2, count - 1, 2), slice(turn % 2 + 1, count, 2)
            a, b = x[left], x[right]
            moved = excess(a, b)
            x[left], x[right] = a - moved, b + moved
        return x

    by_minimum = partial(network, lambda a, b: a - np.minimum(a, b))
    by_relu = each_relu(partial(network, lambda a, b: fhe.relu(a - b)))
    built_in = each_strategy("min_max", fhe.MinMaxStrategy, by_minimum)
    return Case(unsigned(8, count), by_relu + built_in)


def transfer() -> Case:
    def move(x: Tensor) -> Tensor:
        moved = fhe.if_then_else(x[2] <= x[0], x[2], 0)
        return fhe.array([x[0] - moved, fhe.bits(x[1] + moved)[0:64]])

    return Case(unsigned(64, 3), [Formulation("operators", move)])


def aes128(sbox: Tensor) -> Case:
    """The state is bits, so that exclusive or is a sum whose lowest bit is taken once a round."""
    shifted = np.array([(i + 4 * (i % 4)) % 16 for i in range(16)])
    # MixColumns as a matrix over the bits of one column.
    double = split([(2 << bit) % 256 ^ 0x1B * (bit == 7) for bit in range(8)], 1)
    same = np.eye(8, dtype=np.int64)
    factors = (double, double ^ same, same, same)
    mix = np.block([[factors[(row - out) % 4] for out in range(4)] for row in range(4)])

    def encrypt(x: Tensor) -> Tensor:
        state = x[0] + x[1]
        for turn in range(1, 11):
            entries = fhe.LookupTable(sbox)[join(fhe.bits(state)[0], 1)[shifted]]
            bits = [fhe.bits(entries)[bit].reshape((16, 1)) for bit in range(8)]
            state = np.concatenate(tuple(bits), axis=1)
            if turn < 10:
                state = fhe.hint(state.reshape((4, 32)) @ mix, can_store=8).reshape((16, 8))
            state += x[turn + 1]
        return fhe.bits(state)[0]

    way = Formulation(
        "tables and bit extraction",
        encrypt,
        encode=lambda row: split(row, 1).reshape(12, 16, 8),
        decode=partial(join, width=1),
    )
    return Case(unsigned(8, 12 * 16), [way])


def sha256(constants: Tensor) -> Case:
    def total(*words: Tensor) -> Tensor:
        return fhe.bits(sum(words))[0:32]

    def turned(x: Tensor, count: int) -> Tensor:
        return (x >> count) + (x & (1 << count) - 1) * (1 << 32 - count)

    def compress(x: Tensor) -> Tensor:
        w = [x[i] for i in range(16)]
        for _ in range(48):
            early = turned(w[-15], 7) ^ turned(w[-15], 18) ^ w[-15] >> 3
            late = turned(w[-2], 17) ^ turned(w[-2], 19) ^ w[-2] >> 10
            w.append(total(w[-16], early, w[-7], late))
        s = start = [fhe.constant(word) for word in constants[64:]]
        for constant, word in zip(constants[:64], w, strict=True):
            a, b, c, d, e, f, g, h = s
            t = h + (turned(e, 6) ^ turned(e, 11) ^ turned(e, 25)) + (g ^ e & (f ^ g))
            u = (turned(a, 2) ^ turned(a, 13) ^ turned(a, 22)) + (a & b ^ c & (a ^ b))
            s = [total(t, u, constant, word), a, b, c, total(d, t, constant, word), e, f, g]
        return fhe.array([total(*pair) for pair in zip(s, start, strict=True)])

    return Case(unsigned(32, 16), [Formulation("operators", compress)])


# Each takes the case's constants.
CASES: dict[str, Callable[[Tensor], Case]] = {
    **dict.fromkeys(("table4", "table6", "table12", "sbox", "sigmoid8", "tanh16"), table),
    "add8": lambda _: add(8),
    "add32": lambda _: add(32),
    "add64": lambda _: add(64),
    "aes128": aes128,
    "dense": dense,
    "div16": lambda _: divide(16),
    "edit_distance": lambda _: edit_distance(8),
    "greater32": lambda _: greater(32),
    "max8": lambda _: maximum(8),
    "mul8": lambda _: multiply(8),
    "mul32": lambda _: multiply(32),
    "nand": lambda _: nand(),
    "negative21": lambda _: negative(21),
    "private_read": lambda _: private_read(64),
    "relu8": lambda _: relu(8),
    "sha256": sha256,
    "sort": lambda _: sort(8),
    "transfer": lambda _: transfer(),
}
