import os
import shutil
import subprocess
import sys
from pathlib import Path

import tegata
from tegata.compiling import find_sources

PACKAGE = Path(tegata.__file__).parent


def sources(module):
    return {path.relative_to(PACKAGE).as_posix() for path in find_sources(module)}


def test_a_kernel_depends_on_what_it_imports_and_on_nothing_else():
    found = sources("tegata.matching.poc.agreement")
    assert {"compiling.py", "matching/poc/agreement.py", "matching/lanes.py", "matching/texture.py"} <= found
    assert not any("eigenface" in name or "sift" in name for name in found)
    assert not any("matching" in name for name in sources("tegata.regions.face.cascade"))


def test_a_cached_kernel_is_renewed_when_a_constant_in_another_file_changes(tmp_path):
    package = tmp_path / "tegata"
    package.mkdir()
    (package / "__init__.py").touch()
    shutil.copy(PACKAGE / "compiling.py", package)
    (package / "sums.py").write_text(
        "from tegata import constants\nfrom tegata.compiling import kernel\n"
        "@kernel\ndef answer():\n    return constants.ANSWER\n"
    )
    command = [sys.executable, "-c", "from tegata.sums import answer; print(answer())"]
    for value in (1, 20):
        (package / "constants.py").write_text(f"ANSWER = {value}\n")
        assert int(subprocess.check_output(command, env={**os.environ, "PYTHONPATH": str(tmp_path)})) == value
