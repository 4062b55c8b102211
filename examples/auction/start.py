"""Starts a sealed-bid auction, or goes on with the one that a folder holds."""

import argparse
import sqlite3
import sys
from pathlib import Path

from auction import Auction
from keys import set_up
from web import Site

import lutc


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the keys and the bids are kept")
    parser.add_argument("--port", type=int, default=8080, help="0 takes any that is free")
    parser.add_argument("--reserve", type=int, default=0, help="of a new auction; 0 by default")
    parser.add_argument(
        "--client",
        type=Path,
        default=Path("node_modules/lutc/dist"),
        help="the scripts of lutc's npm package (default: %(default)s)",
    )
    arguments = parser.parse_args()
    for name in ("port", "reserve"):
        if not 0 <= getattr(arguments, name) <= 65535:
            parser.error(f"--{name} must be from 0 to 65535")
    if not (arguments.client / "client.wasm").is_file():
        parser.error(f"{arguments.client} has no client.wasm; install lutc's npm package")
    folder = arguments.folder
    is_in_use = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    if is_in_use and not (folder / "server/libauction.so").is_file():
        parser.error(f"{folder} holds something other than an auction; name a new folder")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    folder = arguments.folder.resolve()
    own = folder / "server"
    # A port that is taken shows before the keys are made.
    with Site(arguments.port, own, arguments.client) as site:
        if not own.exists():
            print("Compiling the auction, and making its keys.", flush=True)
            set_up(folder)
            print(f"Hand each file in {folder / 'holders'} to one holder.", flush=True)
        site.auction = Auction(own, arguments.reserve)
        url = f"http://{site.hosts[0]}"
        print(f"Bidders go to {url}/ and holders to {url}/holder", flush=True)
        site.serve_forever()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except sqlite3.Error as error:
        is_busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        sys.exit(f"error: {'another server has this folder' if is_busy else error}")
    except (lutc.Error, OSError) as error:
        sys.exit(f"error: {error}")
