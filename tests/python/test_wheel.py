import os
import subprocess
import sys
import zipfile
from pathlib import Path

import lutc

ROOT = Path(__file__).parents[2]
CLIENT_AND_SERVER = """
import sys
sys.path.insert(0, "site")
import lutc
from lutc._installation import runtime_files

program = lutc.load("square.so")
client, key = lutc.keygen(program.interface)
results = lutc.Server(program, key).evaluate(client.encrypt({"x": 3}), public={"plus": 4})
print(client.decrypt(results)[0])
loaded = {line.split()[-1] for line in open("/proc/self/maps")}
carried = {str(each) for each in runtime_files(lutc._native.runtime().path).values()}
for name in ("liblutc.so", "libhwy", "libgmp", "libicuuc", "libcrypto"):
    assert any(name in each for each in loaded & carried), name
"""


def test_the_wheel_needs_no_lutc(square: lutc.Program, tmp_path: Path) -> None:
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    build = Path(os.environ["LUTC"]).parents[1]
    command = [ROOT / "tools/python/build-wheel", build, tmp_path]
    subprocess.run(command, check=True, env=os.environ | {"PATH": path})
    (wheel,) = tmp_path.glob("lutc-*-py3-none-manylinux*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    square.save(tmp_path / "square.so")
    script = [sys.executable, "-c", CLIENT_AND_SERVER]
    assert subprocess.check_output(script, cwd=tmp_path, env={"PATH": ""}, text=True) == "13\n"
