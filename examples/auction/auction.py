"""The auction itself. It computes on the bids, and has no key that could read one."""

import json
import sqlite3
import threading
import unicodedata
from pathlib import Path
from typing import Any

from keys import NEEDED

import lutc

MOST_BIDS = 255
MOST_LETTERS = 40
# Parts that fit nothing so far may be forged, so only the latest are kept.
MOST_PARTS = 8

SCHEMA = """
    pragma locking_mode = exclusive;
    begin exclusive;
    create table if not exists bids (number integer primary key, name text not null);
    create table if not exists parts (number integer primary key, part blob not null unique);
    create table if not exists items (name text primary key, value not null);
    commit;
"""


class Refusal(Exception):
    """A request that changed nothing. Its message is for whoever sent it."""


class Auction:
    """Each change is one transaction of SQLite, so a restart finds all of it or none."""

    def __init__(self, folder: Path, reserve: int) -> None:
        self._lock = threading.Lock()
        self._store = sqlite3.connect(folder / "auction.db", timeout=0, check_same_thread=False)
        self._store.executescript(SCHEMA)
        program = lutc.load(folder / "libauction.so")
        self._server = lutc.Server(
            program, lutc.EvalKey.load(program.interface, folder / "eval.key")
        )
        if self._get("standing") is None:
            standing = self._server.evaluate(entry="start", public={"reserve": reserve})
            with self._store:
                self._set("reserve", reserve)
                self._set("standing", bytes(standing))

    def status(self) -> dict[str, Any]:
        with self._lock:
            return {
                "reserve": self._get("reserve"),
                "bidders": self._bidders(),
                "isClosed": self._get("result") is not None,
                "parts": len(self._parts()),
                "needed": NEEDED,
                "outcome": json.loads(self._get("outcome") or "null"),
            }

    def bid(self, name: str, file: bytes) -> None:
        name = name.strip()
        if not 0 < len(name) <= MOST_LETTERS or any(unicodedata.category(c) == "Cc" for c in name):
            raise Refusal(f"a name is 1 to {MOST_LETTERS} characters on one line")
        amount = lutc.Ciphertexts.from_bytes(file)
        # A file of many rows would make as many standings.
        if len(amount) != 1 or list(amount.columns) != ["amount"]:
            raise Refusal("a bid is one row, which holds only 'amount'")
        with self._lock, self._store:
            number = len(self._bidders()) + 1
            if self._get("result") is not None:
                raise Refusal("the bidding is closed")
            if number > MOST_BIDS:
                raise Refusal(f"the auction is full, with {MOST_BIDS} bids")
            standing = self._server.evaluate(
                self._ciphertexts("standing"), amount, public={"number": number}
            )
            self._set("standing", bytes(standing))
            self._store.execute("insert into bids values (?, ?)", (number, name))

    def close(self) -> None:
        with self._lock, self._store:
            if self._get("result") is None:
                result = self._server.evaluate(self._ciphertexts("standing"), entry="close")
                self._set("result", bytes(result))

    def result(self) -> bytes:
        with self._lock:
            return bytes(self._result())

    def add_part(self, file: bytes) -> None:
        part = lutc.Part.from_bytes(file)
        with self._lock, self._store:
            result, earlier = self._result(), self._parts()
            if self._get("outcome") is not None:
                return
            _require_part_of(result, part)
            if file in earlier:
                raise Refusal("this holder's part is here already; another holder's is needed")
            self._store.execute("insert into parts (part) values (?)", (file,))
            self._store.execute(
                "delete from parts where number <= last_insert_rowid() - ?", (MOST_PARTS,)
            )
            for other in earlier:
                try:
                    opened: Any = lutc.combine(result, [lutc.Part.from_bytes(other), part])
                except lutc.Error:
                    continue
                outcome = {field: int(rows[0]) for field, rows in opened.items()}
                self._set("outcome", json.dumps(outcome))
                return

    def _result(self) -> lutc.Ciphertexts:
        if self._get("result") is None:
            raise Refusal("the bidding is still open")
        return self._ciphertexts("result")

    def _ciphertexts(self, name: str) -> lutc.Ciphertexts:
        return lutc.Ciphertexts.from_bytes(self._get(name))

    def _bidders(self) -> list[str]:
        return [name for (name,) in self._store.execute("select name from bids order by number")]

    def _parts(self) -> list[bytes]:
        return [part for (part,) in self._store.execute("select part from parts")]

    def _get(self, name: str) -> Any:
        found = self._store.execute("select value from items where name = ?", (name,)).fetchone()
        return found and found[0]

    def _set(self, name: str, value: int | str | bytes) -> None:
        self._store.execute("insert or replace into items values (?, ?)", (name, value))


def _require_part_of(result: lutc.Ciphertexts, part: lutc.Part) -> None:
    """A part of these results has only one fault when it stands alone."""
    try:
        lutc.combine(result, [part])
    except lutc.Error as error:
        if not str(error).startswith("too few parts"):
            raise
