import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgb
from matplotlib.figure import Figure
from matplotlib.path import Path

from course_utils import plots


def test_no_two_classes_have_a_similar_hue():
    hues = np.sort([rgb_to_hsv(to_rgb(color))[0] for color in plots.CLASS_COLORS])
    degrees_apart = 360 * np.diff(hues, append=hues[0] + 1)
    assert degrees_apart.min() > 60


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_an_ellipse_encloses_its_share_of_a_normal_sample(share):
    mean, cov = [3, -1], [[4, -1.5], [-1.5, 1]]
    ax = Figure().subplots()
    plots.ellipse(ax, mean, cov, share)
    points = np.random.default_rng(0).multivariate_normal(mean, cov, 20_000)
    inside = Path(ax.lines[0].get_xydata()).contains_points(points)
    assert inside.mean() == pytest.approx(share, abs=0.01)


def test_a_boundary_can_be_drawn_from_scores_that_build_a_square_matrix():
    def inside_the_unit_circle(points):
        assert len(points) <= 2000, "The matrix below would take too much memory."
        return np.column_stack([np.ones(len(points)), np.diag(points @ points.T)])

    ax = Figure().subplots()
    ax.set(xlim=(-2, 3), ylim=(-1.5, 2))
    plots.boundary(ax, inside_the_unit_circle, "QDA")
    drawn = ax.collections[0].get_paths()[0].vertices
    assert np.hypot(*drawn.T) == pytest.approx(1, abs=0.001)
