import io

import pytest
from matplotlib.figure import Figure

import parzen as pz


def drawn(density):
    ax = density.plot(Figure().add_subplot())
    ax.figure.savefig(io.BytesIO(), format="svg")
    return ax


def test_numbers_are_stems_and_a_far_outlier_is_noted():
    ax = drawn(pz.pmf({"year": [2001, 2003, 9999]}, counts=[33, 66, 1]))
    assert ax.lines[0].get_xydata().round(9).tolist() == [[2001, 0.33], [2003, 0.66]]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("year", "probability")
    assert ax.child_axes[0].get_xlabel().startswith("1% of the mass")


def test_categories_are_bars_with_plain_labels():
    ax = drawn(pz.pmf([r"$ \frac $", "b", "b", "b"]))
    assert [text.get_text() for text in ax.get_yticklabels()] == [r"$ \frac $", "b"]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([0.25, 0.75])
    assert len(drawn(pz.pmf([*map(str, range(500))])).patches) == 30


def test_two_variables_are_discs():
    ax = drawn(pz.pmf({"kind": ["a", "b", "b"], "size": [1, 5, 5]}))
    small, large = ax.collections[0].get_sizes()
    assert ax.collections[0].get_offsets().tolist() == [[0, 1], [1, 5]]
    assert large == pytest.approx(2 * small)


def test_the_wrong_plot_names_the_right_one():
    with pytest.raises(ValueError, match="use masses"):
        pz.plot.curve(pz.pmf([1, 2]))
    with pytest.raises(ValueError, match="curve or contour"):
        pz.plot.masses(pz.kde([1, 2], bandwidth=1))
