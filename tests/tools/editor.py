"""An editor's side of the language server protocol, for tests."""

import json
import subprocess
from pathlib import Path
from typing import Any


def position(text: str, marker: str, shift: int = 0) -> dict[str, int]:
    """Where `marker` first stands, plus some characters, in lines and UTF-16 units."""
    before = text[: text.index(marker) + shift]
    column = before.rpartition("\n")[2]
    return {"line": before.count("\n"), "character": len(column.encode("utf-16-le")) // 2}


def apply(text: str, edit: dict[str, Any]) -> str:
    def offset(place: dict[str, int]) -> int:
        lines = text.split("\n")
        units = lines[place["line"]].encode("utf-16-le")[: 2 * place["character"]]
        return sum(len(line) + 1 for line in lines[: place["line"]]) + len(
            units.decode("utf-16-le")
        )

    start, end = offset(edit["range"]["start"]), offset(edit["range"]["end"])
    return f"{text[:start]}{edit['newText']}{text[end:]}"


class Editor:
    def __init__(self, capabilities: dict[str, Any] | None = None) -> None:
        self.server = subprocess.Popen(
            ["lutc", "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.texts: dict[str, str] = {}
        self._unread: list[dict[str, Any]] = []
        self._count = 0
        self.offers = self.ask("initialize", {"capabilities": capabilities or {}})["capabilities"]
        self.send(method="initialized", params={})

    def send(self, **message: Any) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def wait(self, wanted: Any) -> dict[str, Any]:
        """The first message that `wanted` accepts."""
        assert self.server.stdout
        while not (found := [each for each in self._unread if wanted(each)]):
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            self._unread.append(json.loads(self.server.stdout.read(length)))
        self._unread.remove(found[0])
        return found[0]

    def start(self, method: str, params: Any) -> int:
        self._count += 1
        self.send(id=self._count, method=method, params=params)
        return self._count

    def finish(self, number: int) -> Any:
        reply = self.wait(lambda each: each.get("id") == number and "method" not in each)
        return reply.get("error") or reply["result"]

    def ask(self, method: str, params: Any) -> Any:
        return self.finish(self.start(method, params))

    @staticmethod
    def document(name: str) -> dict[str, Any]:
        return {"uri": Path(name).absolute().as_uri()}

    def type(self, name: str, text: str) -> int:
        """Opens or changes a file, and gives its version."""
        self._count += 1
        document = self.document(name) | {"version": self._count}
        if name in self.texts:
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.send(method="textDocument/didChange", params=change)
        else:
            opened = {"textDocument": document | {"languageId": "lut", "text": text}}
            self.send(method="textDocument/didOpen", params=opened)
        self.texts[name] = text
        return self._count

    def problems(self, name: str, version: int) -> list[dict[str, Any]]:
        wanted = self.document(name) | {"version": version}
        message = self.wait(lambda each: wanted.items() <= (each.get("params") or {}).items())
        return list(message["params"]["diagnostics"])

    def edit(self, name: str, text: str) -> list[dict[str, Any]]:
        return self.problems(name, self.type(name, text))

    def at(self, request: str, name: str, marker: str, shift: int = 0) -> Any:
        place = position(self.texts[name], marker, shift)
        where = {"textDocument": self.document(name), "position": place}
        whole = where | {"range": {"start": place, "end": place}, "context": {"diagnostics": []}}
        return self.ask(f"textDocument/{request}", whole if request == "codeAction" else where)

    def close(self) -> int:
        self.ask("shutdown", None)
        self.send(method="exit")
        self.server.communicate()
        return self.server.returncode
