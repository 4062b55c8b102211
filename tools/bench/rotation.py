"""Times the reference rotation: TFHE-rs's default bootstrap without its key switch."""

import json
from math import log2
from statistics import median

from paper_keys import gadget, keys, secret
from peer import Peer
from suite import Server

# Rotations are short, so each run is this many turns.
TURNS = 16


def log2_sigma(bound_bits: int) -> float:
    """Of TFHE-rs's noise, which is uniform up to a power of two, modulo 2^64."""
    return bound_bits - log2(3) / 2 - 64


KEYS = keys(
    ring=secret(1, 2048, "binary", 64, log2_sigma(17)),
    small=secret(918, 1, "binary", 32, log2_sigma(45)),
    switch={"gadget": gadget((4, 4))},
    mask=(23, 1),
    body=(23, 1),
)


def describe_rotation(procedures: Server, peer: Peer, runs: int) -> str:
    turns = [
        (
            float(procedures.ask(f"rotate 1 {json.dumps(KEYS)}")[0]),
            peer.time("table4", routine="rotation").seconds,
        )
        for _ in range(TURNS * runs)
    ]
    ours, theirs = (median(side) for side in zip(*turns, strict=True))
    return (
        "A blind rotation alone (n = 918, N = 2048, k = 1, gadget 2^23 × 1), on one thread: lutc "
        f"{1000 * ours:.2f} ms, TFHE-rs {1000 * theirs:.2f} ms, a ratio of {theirs / ours:.2f}."
    )
