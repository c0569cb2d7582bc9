import runpy
from pathlib import Path

import numpy as np
from matplotlib.image import imread
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.svm import SVC

SCRIPT = str(Path(__file__).parents[2] / "examples" / "digits.py")


def test_it_draws_a_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [SCRIPT])
    runpy.run_path(SCRIPT, run_name="__main__")
    assert imread("digits.png")[..., :3].std() > 0.2


def test_new_digits_are_legible_and_not_copies():
    real, labels = load_digits(return_X_y=True)
    new_digits, rng = runpy.run_path(SCRIPT)["new_digits"], np.random.default_rng(1)
    new = np.concatenate([new_digits(real[labels == digit], 50, rng) for digit in range(10)])
    assert SVC().fit(real, labels).score(new, np.repeat(range(10), 50)) > 0.97
    between_real = np.sort(cdist(real, real), axis=1)[:, 1]
    to_real = cdist(new, real).min(axis=1)
    assert np.median(to_real) > 0.8 * np.median(between_real)
    assert to_real.min() > between_real.min()
