"""The papers' parameter sets, as keys for procedure-bench. Most are below 128 bits of security."""

from math import log2
from typing import Any

Json = dict[str, Any]
# The base's logarithm, and the levels.
Gadget = tuple[int, int]

# Of the modulus that so many of ntt16's primes give.
LOG2_MODULUS = {2: 27.286, 3: 41.193, 4: 55.363, 6: 84.255}


def gadget(pair: Gadget) -> Json:
    return {"base_log": pair[0], "levels": pair[1]}


def secret(rank: int, degree: int, distribution: str, bits: int, log2_sigma: float) -> Json:
    names = ("rank", "degree", "distribution", "log2_modulus", "log2_sigma")
    return dict(zip(names, (rank, degree, distribution, bits, log2_sigma), strict=True))


def keys(
    ring: Json, small: Json, switch: Json, mask: Gadget, body: Gadget, **rotation: Any
) -> Json:
    usual = {"from": 1, "to": 0, "kind": "ginx", "backend": "fft"}
    return {
        "secrets": [ring, small],
        "key_switches": [{"from": 0, "to": 1, **switch}],
        "rotations": [{**usual, "mask": gadget(mask), "body": gadget(body), **rotation}],
        "packings": [],
    }


def with_bits(base: Json, kind: str, conversion: Gadget, scheme_switch: Gadget = (0, 0)) -> Json:
    ggsw = {
        "secret": 0,
        "kind": kind,
        "backend": base["rotations"][0]["backend"],
        "gadget": gadget((4, 4)),
        "conversion": gadget(conversion),
        "scheme_switch": gadget(scheme_switch),
    }
    return {**base, "ggsws": [ggsw]}


def lee_gate(automorphisms: bool) -> Json:
    """Table 2. Its modulus of 2^14 is the top of our 16-bit words. Its secrets for
    automorphisms are Gaussians narrower than ours, so that set has a secret from -2 to 2 and a
    ternary ring secret."""
    switch = {"gadget": gadget((5, 3)), "kind": "lookup"}
    if automorphisms:
        ring = secret(2, 512, "ternary", 64, log2(3.21) - LOG2_MODULUS[2])
        small = secret(472, 1, "uniform5", 16, log2(3.19) - 14)
        return keys(
            ring, small, switch, (9, 2), (10, 1), backend="ntt16", kind="automorphism", window=10
        )
    ring = secret(2, 512, "uniform5", 64, log2(3.59) - LOG2_MODULUS[2])
    small = secret(585, 1, "binary", 16, log2(3.19) - 14)
    return keys(ring, small, switch, (9, 2), (10, 1), backend="ntt16")


def lee_wide(degree: int, rank: int, primes: int, sigma: float, mask: Gadget, body: Gadget) -> Json:
    """Table 7, which gives no small secret. Its times and sizes are ratios, so any will do. With no
    primes it is the row that the others are measured by, on `fft`."""
    small, switch = secret(742, 1, "binary", 32, -17), {"gadget": gadget((3, 5))}
    if primes == 0:
        return keys(secret(rank, degree, "binary", 64, log2(sigma) - 64), small, switch, mask, body)
    log2_sigma = log2(sigma) - LOG2_MODULUS[primes]
    if primes < 6:
        ring = secret(rank, degree, "uniform5", 64, log2_sigma)
        return keys(ring, small, switch, mask, body, backend="ntt16")
    ring = secret(rank, degree, "gaussian3.19", 64, -62)
    return keys(
        ring, small, switch, mask, body, backend="ntt16", log2_modulus=84, log2_sigma=log2_sigma
    )


def guimaraes(number: int, switch_kind: str = "product", **rotation: Any) -> Json:
    """Table 4.2, which gives no noise. Times do not depend on it."""
    n, degree, levels, switch = [
        (585, 1024, (8, 2), (2, 5)),
        (744, 2048, (23, 1), (3, 5)),
        (807, 4096, (22, 1), (3, 5)),
        (632, 2048, (9, 4), (4, 8)),
    ][number - 1]
    ring = secret(1, degree, "binary", 64, -28 if degree == 1024 else -51)
    small = secret(n, 1, "binary", 32, -15)
    return keys(
        ring, small, {"gadget": gadget(switch), "kind": switch_kind}, levels, levels, **rotation
    )


def wang(rotation: Gadget, trace: Gadget, kind: str) -> Json:
    """The slides give bases alone. The levels of the rotation follow from their key sizes."""
    ring = secret(1, 2048, "binary", 64, log2(3.2) - 54)
    small, switch = secret(571, 1, "binary", 16, -13), {"gadget": gadget((2, 5))}
    window = {} if kind == "ginx" else {"window": 16}
    base = keys(ring, small, switch, rotation, rotation, backend="ntt16", kind=kind, **window)
    return with_bits(base, "trace", trace, (28, 1))
