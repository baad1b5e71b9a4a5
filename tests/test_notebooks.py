from pathlib import Path

import pytest

from tests.support.needs import module

pytestmark = pytest.mark.slow

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_sandbox_and_says_so(path, tmp_path):
    notebook = module("nbformat").read(path, as_version=4)
    assert "offline sandbox" in notebook.cells[0].source
    assert [
        n for n, cell in enumerate(notebook.cells) if cell.cell_type == "code" and "LIVE" in cell.source
    ] == [1]
    module("nbclient").execute(notebook, cwd=tmp_path, timeout=120)
    assert "sandbox.example" in str([cell.get("outputs") for cell in notebook.cells])
