import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_fitted_pipeline_becomes_a_service(tmp_path: Path) -> None:
    settings = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "tools/python"),
    }
    command = [
        sys.executable,
        str(ROOT / "tests/tools/follow_page.py"),
        str(ROOT / "docs/sklearn.md"),
    ]
    subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True)
    assert (tmp_path / "v2/model.lut").exists()
