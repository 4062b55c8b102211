"""RLWE ciphertexts as docs/ckks.md describes them, with no library and no security.

rlwe.py secret DESCRIPTION NAME [WEIGHT]           prints a secret
rlwe.py encrypt DESCRIPTION SECRET PARAMETER       takes a row of numbers from each line
rlwe.py decrypt DESCRIPTION SECRET ENTRY COUNT     prints the numbers of each row, rounded to 1/256,
                                                   and fails if that passes the stated error
"""

import json
import random
import sys
from pathlib import Path


def times(mask: list[int], secret: list[int]) -> list[int]:
    """The product modulo X^N + 1, by way of two long integers."""
    degree, width = len(mask), 12

    def joined(words: list[int]) -> int:
        return int.from_bytes(b"".join(word.to_bytes(width, "little") for word in words), "little")

    def by(bits: list[int]) -> list[int]:
        data = (joined(mask) * joined(bits)).to_bytes(2 * degree * width, "little")
        words = [int.from_bytes(data[i : i + width], "little") for i in range(0, len(data), width)]
        return [low - high for low, high in zip(words[:degree], words[degree:], strict=True)]

    plus, minus = (by([int(each == sign) for each in secret]) for sign in (1, -1))
    return [a - b for a, b in zip(plus, minus, strict=True)]


def main(command: str, description_file: str, *arguments: str) -> None:
    description = json.loads(Path(description_file).read_text())
    degree, modulus = description["degree"], int(description["modulus"])
    rng = random.Random(" ".join(arguments))
    if command == "secret":
        weight = int(arguments[1]) if arguments[1:] else 2 * degree // 3
        coefficients = [rng.choice((-1, 1)) * (i < weight) for i in range(degree)]
        rng.shuffle(coefficients)
        print(json.dumps({"key": arguments[0], "coefficients": coefficients}))
        return
    secret = json.loads(Path(arguments[0]).read_text())
    array = description["parameters" if command == "encrypt" else "results"][arguments[1]]
    scale, stride = array["scale"], array.get("stride", 1)
    for line in sys.stdin:
        row = json.loads(line)
        if command == "encrypt":
            # What lies between the numbers must not matter.
            message = [rng.randrange(modulus) for _ in range(degree)]
            message[: len(row) * stride : stride] = [round(value * scale) for value in row]
            c1 = [rng.randrange(modulus) for _ in range(degree)]
            product = times(c1, secret["coefficients"])
            c0 = [(a - b) % modulus for a, b in zip(message, product, strict=True)]
            label = {"degree": degree, "modulus": modulus, "scale": scale, "key": secret["key"]}
            print(json.dumps(label | {"c0": c0, "c1": c1}))
            continue
        assert (row["degree"], row["modulus"], row["scale"]) == (degree, modulus, scale)
        assert row["key"] == secret["key"]
        phases = zip(row["c0"], times(row["c1"], secret["coefficients"]), strict=True)
        values = [((a + b + modulus // 2) % modulus - modulus // 2) / scale for a, b in phases]
        numbers = values[::stride][: int(arguments[2])]
        rounded = [round(value * 256) / 256 for value in numbers]
        assert all(abs(a - b) <= array["error"] for a, b in zip(numbers, rounded, strict=True))
        print(" ".join(f"{value:.12g}" for value in rounded))


if __name__ == "__main__":
    main(*sys.argv[1:])
