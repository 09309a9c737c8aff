import subprocess
import sys

WITHOUT_THE_EXTRAS = """
import sys
sys.modules.update(PIL=None, pooch=None, matplotlib=None)
from sklearn_osh.datasets import load_image_folder
from sklearn_osh.inspection import RobustnessDisplay
for call in lambda: load_image_folder("."), RobustnessDisplay("dx", [0], [1]).plot:
    try:
        call()
    except ImportError as error:
        print(error)
"""


def test_only_pictures_and_plots_need_the_extras():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_THE_EXTRAS], text=True)
    pictures, plots = printed.splitlines()
    assert pictures.endswith("pip install pillow")
    assert plots.endswith("pip install matplotlib")
