import subprocess
import sys

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(PIL=None, pooch=None, matplotlib=None)
from sklearn_osh.datasets import load_image_folder, split_views
print(split_views([0, 5]))
load_image_folder(".")
"""


def test_only_loading_pictures_needs_the_extra(pytestconfig):
    run = subprocess.run(
        [sys.executable, "-c", WITHOUT_THE_EXTRA],
        capture_output=True,
        text=True,
        cwd=pytestconfig.rootpath,
    )
    assert run.stdout.strip() == "(array([0]), array([1]))"
    assert "pip install 'sklearn-osh[data]'" in run.stderr
