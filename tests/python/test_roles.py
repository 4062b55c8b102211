import pickle
from pathlib import Path

import numpy as np
import pytest

import lutc

Keys = tuple[lutc.Client, lutc.EvalKey]


def test_client_and_server_share_only_files(
    square: lutc.Program, keys: Keys, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    square.save("libsquare.so")
    square.interface.save("interface")
    keys[0].save("secret")
    keys[1].save("key")

    client = lutc.Client.load(lutc.Interface.load("interface"), "secret")
    client.encrypt({"x": [3, 2]}).save("inputs")

    library = lutc.load("libsquare.so")
    server = lutc.Server(library, lutc.EvalKey.load(library.interface, "key"))
    server.evaluate(lutc.Ciphertexts.load("inputs"), public={"plus": [1, 15]}).save("results")

    assert client.decrypt(lutc.Ciphertexts.load("results")).tolist() == [10, 19]
    assert client.decrypt(lutc.Ciphertexts.load("inputs"))["x"].tolist() == [3, 2]


def test_a_secret_key_is_neither_lost_nor_pickled(
    square: lutc.Program, keys: Keys, tmp_path: Path
) -> None:
    client, key = keys
    path = tmp_path / "secret"
    client.save(path)
    saved = path.read_bytes()
    for save in (client.save, key.save, square.save, client.encrypt({"x": 1}).save):
        with pytest.raises(lutc.Error, match="another name"):
            save(path)
    assert path.read_bytes() == saved
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(TypeError, match="secret key cannot be pickled"):
        pickle.dumps(client)
    with pytest.raises(lutc.UsageError, match="takes an EvalKey"):
        lutc.Server(square, client)  # type: ignore[arg-type]


def test_ciphertexts_travel_as_bytes(keys: Keys) -> None:
    client = keys[0]
    first, second = client.encrypt({"x": [0, 1]}), client.encrypt({"x": 3})
    joined = lutc.Ciphertexts.join([pickle.loads(pickle.dumps(first)), second])
    assert len(joined) == 3
    assert client.decrypt(joined)["x"].tolist() == [0, 1, 3]
    with pytest.raises(lutc.Error, match="truncated"):
        lutc.Ciphertexts.from_bytes(bytes(first)[:-1])


def test_mistakes_are_named(square: lutc.Program, keys: Keys) -> None:
    client, key = keys
    inputs = client.encrypt({"x": [1, 2, 3]})
    with pytest.raises(lutc.Error, match="wrong key"):
        lutc.keygen(square.interface)[0].decrypt(inputs)
    with pytest.raises(lutc.Error, match="'plus' is public"):
        client.encrypt({"x": 1, "plus": 1})
    with pytest.raises(lutc.Error, match="cannot load"):
        lutc.load(__file__)
    with lutc.Server(square, key) as server:
        with pytest.raises(lutc.Error, match=r"^row 1: 'plus' \(u4\) is missing"):
            server.evaluate(inputs)
        with pytest.raises(lutc.Error, match="have 2 rows"):
            server.evaluate(inputs, public={"plus": [1, 2]})
    with pytest.raises(lutc.UsageError, match="closed"):
        server.evaluate(inputs, public={"plus": 1})


def test_a_server_goes_on_after_an_interrupt(square: lutc.Program, keys: Keys) -> None:
    client, key = keys
    server = lutc.Server(square, key, threads=2)
    x = np.arange(20) % 4
    inputs = client.encrypt({"x": x})

    def interrupt(done: int, total: int) -> None:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        server.evaluate(inputs, public={"plus": 0}, progress=interrupt)
    seen = []
    results = server.evaluate(inputs, public={"plus": 0}, progress=lambda *n: seen.append(n))
    assert seen[-1] == (20, 20)
    assert client.decrypt(results).tolist() == (x * x).tolist()


def test_state_lasts_from_call_to_call(fibonacci: lutc.Program) -> None:
    client, key = lutc.keygen(fibonacci.interface)
    server = lutc.Server(fibonacci, key)
    state = server.evaluate(server.evaluate(client.encrypt({"a": 1, "b": 2})))
    assert np.ravel(client.decrypt(state)).tolist() == [3, 1]
    swapped = server.evaluate(bind={"a": (state, 1), "b": (state, 0)})
    assert np.ravel(client.decrypt(swapped)).tolist() == [3, 0]


def test_members_under_different_secrets_are_one_result() -> None:
    source = """
        const TABLE: [u4; 16] = [13, 11, 14, 2, 12, 13, 10, 13, 6, 15, 6, 14, 1, 0, 7, 15];
        fn main(n: [u4; 8], p: [bool; 24]) -> ([u4; 8], [bool; 24]) {
            ([for i in 0..8 { TABLE[n[i]] }], [for i in 0..24 { !(p[i] && p[(i + 1) % 24]) }])
        }
    """
    program = lutc.compile(source, composable=True)
    assert "result_members" in program.interface.data["entries"][0]
    client, key = lutc.keygen(program.interface)
    server = lutc.Server(program, key)
    state = server.evaluate(client.encrypt({"n": list(range(8)), "p": [True] * 24}))
    assert {name: str(type) for name, type in state.columns.items()} == {
        "": "([u4; 8], [bool; 24])"
    }
    again = server.evaluate(bind={"n": (state, 0), "p": (state, 1)})
    nibbles, bools = client.decrypt(lutc.Ciphertexts.join([state, again]), entry="main")
    assert nibbles.tolist() == [[13, 11, 14, 2, 12, 13, 10, 13], [0, 14, 7, 14, 1, 0, 6, 0]]
    assert bools.tolist() == [[False] * 24, [True] * 24]


def test_state_that_the_server_starts_outlives_an_extension(tmp_path: Path) -> None:
    first = lutc.compile("fn main(opening: public u6) -> lasting u6 { opening }")
    assert str(first.interface.signature()) == "main(opening: public u6) -> lasting u6"
    assert first.run({"opening": 9}) == 9
    client, key = lutc.keygen(first.interface)
    client.save(tmp_path / "secret")
    state = lutc.Server(first, key).evaluate(public={"opening": 9})

    source = "fn main(n: lasting u6) -> (lasting u6, bool) { ((n * n) as u6, n > 8) }"
    second = lutc.compile(source, interface=first.interface, extend=True, use="fftw")
    with pytest.raises(lutc.Error, match="wrong interface"):
        lutc.Server(second, key)
    key = lutc.Client.load(second.interface, tmp_path / "secret").eval_key()
    square, is_large = client.decrypt(lutc.Server(second, key).evaluate(state))
    assert (square.tolist(), is_large.tolist()) == ([17], [True])


def test_a_third_party_encrypts_for_a_changed_program(keys: Keys, tmp_path: Path) -> None:
    first = lutc.compile("fn main(x: u3) -> u6 { x * x }", public_key=True)
    client, key = lutc.keygen(first.interface)
    client.public_key().save(tmp_path / "public")
    inputs = lutc.PublicKey.load(first.interface, tmp_path / "public").encrypt({"x": [7, 2]})
    changed = lutc.compile("fn main(x: u3) -> u6 { x * x + x }", interface=first.interface)
    assert client.decrypt(lutc.Server(changed, key).evaluate(inputs)).tolist() == [56, 6]
    with pytest.raises(lutc.Error, match="--public-key"):
        keys[0].public_key()
