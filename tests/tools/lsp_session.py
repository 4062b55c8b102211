"""lsp_session.py EXAMPLES: what `lutc lsp` answers."""

import json
import random
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

from editor import Editor, apply, position

EXAMPLES = Path(sys.argv.pop(1))
SHOP = """enum Size { Small, Large }
struct Box { size: Size, kilos: int<1, 30> }
struct Van { kilos: u12, seats: u2 }
impl Box {
    fn price(self, rate: ufix<2, 2>) -> ufix<8, 2> { self.kilos * rate }
}
fn spare(van: Van) -> u12 { 4095 - van.kilos }
fn main(boxes: [Box; 3], limit: u5) -> (u5, ufix<8, 2>) {
    let mut room = limit;
    for box in boxes {
        /* 😀é */ if box.kilos > room || box.size == Size::Large { break; }
        room -= box.kilos;
    }
    (room, boxes[0].price(1.25))
}
"""


class Session(unittest.TestCase):
    def setUp(self) -> None:
        self.editor = Editor()

    def tearDown(self) -> None:
        self.assertEqual(self.editor.close(), 0)

    def test_errors_come_and_go(self) -> None:
        text = "\ufefffn main(a: u8, b: u8) -> u8 {\r\n\t/* 😀 */ a + nope\r\n}"
        warning, error = self.editor.edit("a.lut", text)
        self.assertEqual((warning["severity"], error["severity"]), (2, 1))
        self.assertEqual(warning["range"]["start"], position(text, "b:"))
        self.assertEqual(error["range"]["start"], position(text, "nope"))
        self.assertEqual(error["message"], "cannot find 'nope'")
        self.assertEqual(self.editor.edit("a.lut", SHOP), [])

    def test_each_quick_fix_mends_its_error(self) -> None:
        for body, marker, first in [
            ("a + a", "a +", "saturate<u4>(a + a)"),
            ("let mut n: u4 = a; n *= a + 1; n", "n *=", "n = saturate<u4>(n * (a + 1));"),
            ("S { a }.a", "a }", "S { a: saturate<u2>(a) }"),
            ("let total = a; totl", "totl", "; total"),
            ("let n = a; n = 1; n", "n = 1", "let mut n"),
            ("[1, 2][a - 1]", "a -", "[clamp(a - 1, 0, 1)]"),
            ("1 + (a > 2)", "(a >", "((a > 2) as u1)"),
            ("if a & 1 { 1 } else { 0 }", "a &", "(a & 1 != 0)"),
        ]:
            text = f"struct S {{ a: u2 }} fn main(a: u4) -> u4 {{ {body} }}"
            self.assertEqual(len(self.editor.edit("a.lut", text)), 1, body)
            edits = [
                next(iter(action["edit"]["changes"].values()))[0]
                for action in self.editor.at("codeAction", "a.lut", marker)
            ]
            self.assertIn(first, apply(text, edits[0]))
            for edit in edits:
                self.assertEqual(self.editor.edit("a.lut", apply(text, edit)), [], body)

    def test_hover(self) -> None:
        self.editor.edit("a.lut", SHOP)
        for marker, shift, expected in [
            ("limit;", 0, "limit: u5\nrange 0 to 31, step 1"),
            ("room -=", 0, "room: u5\nrange 0 to 30, step 1"),
            ("* rate", 0, "self.kilos * rate: ufix<6, 2>\nrange 1.25 to 37.5, step 2^-2"),
            ("- van", 0, "4095 - van.kilos: u12\nrange 0 to 4095, step 1"),
            ("box.size", 5, "box.size: Size\nrange Small to Large\nsize: Size"),
            ("boxes {", 0, "boxes: [Box; 3]"),
            ("Van)", 0, "struct Van { kilos: u12, seats: u2 }"),
        ]:
            hover = self.editor.at("hover", "a.lut", marker, shift)
            self.assertEqual(hover["contents"], {"kind": "plaintext", "value": expected})
        self.assertIsNone(self.editor.at("hover", "a.lut", "let mut"))

    def test_definitions(self) -> None:
        self.editor.edit("a.lut", SHOP)
        for use, definition in [
            ("room -=", "room ="),
            ("kilos > room", "kilos: int"),
            ("kilos }\nfn", "kilos: u12"),
            ("Large { break", "Large }"),
            ("price(1.25", "price(self"),
            ("Box; 3", "Box { size"),
        ]:
            (found,) = self.editor.at("definition", "a.lut", use)
            self.assertEqual(found["range"]["start"], position(SHOP, definition), use)

    def test_completion_of_half_a_statement(self) -> None:
        def offered(typed: str) -> set[str]:
            self.editor.edit("a.lut", SHOP.replace("room -= ", f"{typed}\n room -= "))
            items = self.editor.at("completion", "a.lut", f"{typed}\n room", len(typed))["items"]
            return {each["label"] for each in items}

        self.assertEqual(offered("let n = box."), {"size", "kilos", "price"})
        self.assertEqual(offered("if boxes[1].ki"), {"size", "kilos", "price"})
        self.assertEqual(offered("let s = Size::"), {"Small", "Large"})
        self.assertLessEqual({"min", "isqrt"}, offered("limit."))
        names = offered("let n = min(ro")
        self.assertLessEqual({"room", "box", "limit", "spare", "Van", "sort", "if"}, names)
        self.assertFalse({"van", "rate", "kilos"} & names)

    def test_imports_use_the_editors_text(self) -> None:
        Path("part.lut").write_text("fn half(x) -> u3 { x / 2 }\n")
        text = 'import "part.lut";\nfn main(x: u4) -> u3 { half(x) }'
        version = self.editor.type("a.lut", text)
        self.assertEqual(self.editor.problems("a.lut", version), [])
        (found,) = self.editor.at("definition", "a.lut", "half")
        self.assertEqual(found["uri"], self.editor.document("part.lut")["uri"])
        self.assertEqual(self.editor.edit("part.lut", "fn half(x) -> u3 { x }"), [])
        (error,) = self.editor.problems("a.lut", version)
        self.assertEqual(error["range"]["start"], position(text, "half"))
        self.assertIn("part.lut:1:20: 'x' can reach 15", error["message"])

    def test_formatting(self) -> None:
        text = "fn main(x:u4)->u4{x} // 😀"
        self.editor.edit("a.lut", text)
        (edit,) = self.editor.at("formatting", "a.lut", "fn")
        self.assertEqual(apply(text, edit), "fn main(x: u4) -> u4 { x } // 😀\n")

    def save(self, editor: Editor, name: str) -> int:
        """Gives the number of a request for the hints."""
        document = {"textDocument": editor.document(name)}
        editor.send(method="textDocument/didSave", params=document)
        ends = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
        return editor.start("textDocument/inlayHint", document | {"range": ends})

    def test_times_are_the_reports(self) -> None:
        text = "fn main(a: u8, b: u8) -> (u16, bool) {\n  let p = a * b;\n\n  (p, a < b)\n}\n"
        Path("a.lut").write_text(text)
        self.editor.edit("a.lut", text)
        hints = self.editor.finish(self.save(self.editor, "a.lut"))
        labels = {each["position"]["line"] + 1: each["label"] for each in hints}
        report = json.loads(subprocess.check_output(["lutc", "report", "a.lut", "--format=json"]))
        self.assertLessEqual({2, 4}, labels.keys())
        self.assertNotIn(3, labels)
        self.assertIn(f"{1000 * report['predicted_seconds']:.1f} ms in all", labels[1])
        for line in report["lines"]:
            if line["predicted_seconds"]:
                self.assertIn(f"({100 * line['time_share']:.0f}%)", labels[line["line"]])
        self.assertEqual(hints[1]["position"], position(text, "\n\n"))

        refreshing = Editor({"workspace": {"inlayHint": {"refreshSupport": True}}})
        refreshing.edit("a.lut", text)
        self.assertEqual(refreshing.finish(self.save(refreshing, "a.lut")), [])
        refreshing.wait(lambda each: each.get("method") == "workspace/inlayHint/refresh")
        self.assertEqual(refreshing.finish(self.save(refreshing, "a.lut")), hints)
        self.assertEqual(refreshing.close(), 0)

    def test_typing_overtakes_slow_work(self) -> None:
        name = str(EXAMPLES / "suite/sha256.lut")
        self.editor.edit(name, Path(name).read_text())
        request = self.save(self.editor, name)
        self.assertIn("u32", self.editor.at("hover", name, "block[i]")["contents"]["value"])
        # This table would take minutes.
        slow = "sin(" * 50 + "x" + ")" * 50
        self.editor.type(name, f"lut fn f(x: u24) -> u1 {{ {slow} }}")
        self.assertEqual(self.editor.finish(request), [])
        self.assertEqual(self.editor.edit(name, SHOP), [])

    def test_broken_source_never_stops_it(self) -> None:
        generator = random.Random(1)
        scraps = ["", "(", "}", '"', "/*", "::", ".", "\0", "é", "'", "return", "\ud800", "{ a: "]
        for _ in range(60):
            cut = generator.randrange(len(SHOP))
            text = SHOP[:cut] + generator.choice(scraps) + SHOP[cut + generator.randrange(9) :]
            self.editor.edit("a.lut", text)
            place = {"line": text.count("\n", 0, cut), "character": generator.randrange(70)}
            where: Any = {"textDocument": self.editor.document("a.lut"), "position": place}
            for request in ("hover", "definition", "completion", "formatting"):
                self.assertNotIn("code", self.editor.ask(f"textDocument/{request}", where) or {})
        self.assertIn("code", self.editor.ask("textDocument/hover", {}))
        self.assertIn("code", self.editor.ask("no/such", {}))
        self.assertEqual(self.editor.edit("a.lut", SHOP), [])


unittest.main()
