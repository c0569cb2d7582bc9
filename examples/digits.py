"""Write new digits by sampling a density of handwritten ones.

    python examples/digits.py [digits.png]

Each new digit is drawn above the real one that is nearest to it.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

import parzen as pz

COMPONENTS = 24
INK = 16  # the darkest pixel
NOVELTY = 0.3  # the share of a new digit's variance that is not taken from a real one


def new_digits(real, count, rng):
    """`count` images like `real`, which are all of one digit. An image is a row of 64 pixels."""
    pca = PCA(COMPONENTS, whiten=True, svd_solver="full").fit(real)
    # The kernels add variance, so the points give up as much, and the digits keep their contrast.
    centres = pca.transform(real) * (1 - NOVELTY) ** 0.5
    density = pz.kde(centres, bandwidth=NOVELTY**0.5)
    return pca.inverse_transform(density.sample(count, rng=rng)).clip(0, INK)


def draw(new, nearest):
    """Both have shape (10 digits, samples, 64 pixels)."""
    samples = new.shape[1]
    figure = Figure(figsize=(7, 1.4 * samples), layout="constrained")
    for sample, band in enumerate(figure.subfigures(samples, hspace=0.08)):
        rows = band.subplots(2, 10, subplot_kw={"xticks": [], "yticks": [], "frame_on": False})
        kinds = [("new", new, "Blues"), ("nearest\nreal", nearest, "Greys")]
        for row, (label, images, colours) in zip(rows, kinds, strict=True):
            row[0].set_ylabel(label)
            for ax, image in zip(row, images[:, sample], strict=True):
                ax.imshow(image.reshape(8, 8), cmap=colours, vmin=0, vmax=INK)
    return figure


def main(path="digits.png"):
    real, labels = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    new = np.array([new_digits(real[labels == digit], 3, rng) for digit in range(10)])
    distances = cdist(new.reshape(-1, 64), real)
    draw(new, real[distances.argmin(axis=1)].reshape(new.shape)).savefig(path, dpi=80)

    between_real = np.sort(cdist(real, real), axis=1)[:, 1]
    print(f"Wrote {path}. Median distance to the nearest real digit:")
    print(f"  from a new one           {np.median(distances.min(axis=1)):.1f}")
    print(f"  from another real one    {np.median(between_real):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
