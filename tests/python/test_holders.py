"""A key that no one holds."""

import pickle
from pathlib import Path

import pytest

import lutc


def test_holders_decrypt_together(tmp_path: Path) -> None:
    source = "fn main(x: u2) -> (lasting u2, bool) { (x, x > 1) }"
    program = lutc.compile(source, shared_key=True)
    with pytest.raises(lutc.UsageError, match="only 'keygen_shared' makes"):
        lutc.keygen(program.interface)
    with pytest.raises(lutc.UsageError, match="not 1 of 3"):
        lutc.keygen_shared(program.interface, holders=3, needed=1)
    shares, key, public = lutc.keygen_shared(program.interface, holders=3, needed=2)
    inputs = public.encrypt({"x": [3, 1]})
    results = lutc.Server(program, key).evaluate(inputs)

    shares[2].save(tmp_path / "share")
    lutc.KeyShare.load(tmp_path / "share").decrypt(results).save(tmp_path / "part")
    assert {each.stat().st_mode & 0o777 for each in tmp_path.iterdir()} == {0o600}
    first, last = pickle.loads(pickle.dumps(shares[0].decrypt(results))), tmp_path / "part"
    state, flags = lutc.combine(results, [first, lutc.Part.load(last)])
    assert state is None and flags.tolist() == [True, False]

    with pytest.raises(lutc.Error, match=r"parts\[0\] and parts\[1\] are both from holder 1"):
        lutc.combine(results, [first, first])
    with pytest.raises(lutc.Error, match="holds inputs"):
        shares[0].decrypt(inputs)


def test_an_ordinary_key_is_not_shared(square: lutc.Program) -> None:
    with pytest.raises(lutc.UsageError, match="build it with --shared-key"):
        lutc.keygen_shared(square.interface, holders=3, needed=2)
