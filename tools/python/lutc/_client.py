"""The role of the data's owner, which needs only a program's interface."""

from . import _native
from ._ciphertexts import Ciphertexts
from ._interface import Interface
from ._native import Handle, StrPath, c_chance, c_path, c_threads
from ._values import Inputs, Value, gather, parse_lines, to_rows


class EvalKey:
    """What a server needs to compute. It cannot decrypt."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @classmethod
    def load(cls, interface: Interface, path: StrPath) -> "EvalKey":
        return cls(Handle.make("eval_key", "load", interface._handle, c_path(path)))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """It replaces a key only with `force`."""
        _native.call("eval_key_replace" if force else "eval_key_save", self._handle, c_path(path))


def _encrypt(
    function: str, key: Handle, interface: Interface, inputs: Inputs, entry: str | None
) -> Ciphertexts:
    signature = interface.signature(entry)
    rows = _native.Rows(to_rows(signature, inputs, public=False).lines.encode())
    name = signature.name.encode()
    return Ciphertexts(lambda path: _native.call(function, key, name, rows, c_path(path)))


class PublicKey:
    """Lets anyone encrypt inputs. It cannot decrypt."""

    def __init__(self, interface: Interface, handle: Handle) -> None:
        self._handle = handle
        self.interface = interface

    @classmethod
    def load(cls, interface: Interface, path: StrPath) -> "PublicKey":
        return cls(interface, Handle.make("public_key", "load", interface._handle, c_path(path)))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """It replaces a key only with `force`."""
        _native.call(
            "public_key_replace" if force else "public_key_save", self._handle, c_path(path)
        )

    def encrypt(self, inputs: Inputs, *, entry: str | None = None) -> Ciphertexts:
        """Encrypts rows of all or some of the parameters that are not public."""
        return _encrypt("encrypt_public", self._handle, self.interface, inputs, entry)


class Client:
    """Holds a secret key, outside Python's memory. It cannot be pickled."""

    def __init__(self, interface: Interface, secret_key: Handle) -> None:
        self._handle = secret_key
        self.interface = interface

    @classmethod
    def load(cls, interface: Interface, path: StrPath) -> "Client":
        return cls(interface, Handle.make("secret_key", "load", interface._handle, c_path(path)))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes the secret key, with mode 0600. It replaces a file only with `force`."""
        _native.call("secret_key_save", self._handle, c_path(path), force)

    def encrypt(self, inputs: Inputs, *, entry: str | None = None) -> Ciphertexts:
        """Encrypts rows of all or some of the parameters that are not public."""
        return _encrypt("encrypt", self._handle, self.interface, inputs, entry)

    def eval_key(
        self, *, threads: int | None = None, failure: str | float | None = None
    ) -> EvalKey:
        """A new evaluation key for this client's interface, with the options of `keygen`."""
        accepted = c_chance(failure)
        return EvalKey(
            Handle.make("eval_key", "create", self._handle, accepted, c_threads(threads))
        )

    def public_key(self) -> PublicKey:
        """A new public key. The program must have been compiled with `public_key=True`."""
        return PublicKey(self.interface, Handle.make("public_key", "create", self._handle))

    def decrypt(self, ciphertexts: Ciphertexts, *, entry: str | None = None) -> Value:
        """Results as a value, or inputs as a dict of values. The first axis counts the rows.

        With `entry`, it refuses any whose type or encoding is not that entry point's.
        """
        if entry is not None:
            name = self.interface.signature(entry).name.encode()
            _native.call("check_entry", self.interface._handle, name, c_path(ciphertexts._path))
        text = _native.call_for_text("decrypt", self._handle, c_path(ciphertexts._path))
        rows = parse_lines(text)
        if ciphertexts.is_result:
            return gather(rows, ciphertexts.columns[""], (len(rows),))
        return {
            name: gather([row[name] for row in rows], type, (len(rows),))
            for name, type in ciphertexts.columns.items()
        }


def keygen(
    interface: Interface, *, threads: int | None = None, failure: str | float | None = None
) -> tuple[Client, EvalKey]:
    """New keys: a client that holds the secret one, and the one to give to a server.

    A failure budget weaker than 2^-128 is refused, unless `failure` is at least as large.
    """
    secret, key = Handle("secret_key"), Handle("eval_key")
    accepted = c_chance(failure)
    _native.call(
        "keygen_accepting", interface._handle, accepted, c_threads(threads), secret.out, key.out
    )
    return Client(interface, secret), EvalKey(key)
