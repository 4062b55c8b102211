"""The one step that must be trusted: it makes the keys, and keeps no whole secret."""

import tempfile
from pathlib import Path

import lutc

HOLDERS, NEEDED = 3, 2


def set_up(folder: Path) -> None:
    """Makes `folder`, with the server's files in `server` and the holders' in `holders`."""
    program = lutc.compile_file(Path(__file__).with_name("auction.lut"), shared_key=True)
    shares, eval_key, public_key = lutc.keygen_shared(
        program.interface, holders=HOLDERS, needed=NEEDED
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The folder appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "auction")
        server, holders = draft / "server", draft / "holders"
        server.mkdir(parents=True)
        holders.mkdir(mode=0o700)
        program.save(server / "libauction.so")
        program.interface.save(server / "interface.json")
        eval_key.save(server / "eval.key")
        public_key.save(server / "public.key")
        for number, share in enumerate(shares, start=1):
            share.save(holders / f"key.{number}")
        draft.rename(folder)
