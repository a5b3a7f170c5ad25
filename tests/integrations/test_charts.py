import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from bot.integrations.charts import COLOURS, WIDTH, Plot, Series, compact, draw, render

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


def areas(png):
    """How many pixels each series' colour covers."""
    counts = {colour: count for count, colour in Image.open(io.BytesIO(png)).convert("RGB").getcolors(2**24)}
    return [counts.get(ImageColor.getrgb(colour), 0) for colour in COLOURS]


@pytest.mark.parametrize("vertical", [False, True])
def test_bars_are_in_proportion_and_an_unknown_value_has_none(vertical):
    def area(*values):
        return areas(render("T", [Plot("P", ["a", "b"], [Series("s", values, ["", ""])], vertical)]))[0]

    assert area(8, None) == area(8, 0)
    assert area(8, 4) / area(8, 0) == pytest.approx(1.5, abs=0.02)


async def test_a_child_draws_any_letters_with_matplotlibs_own_font():
    png = await draw("Café × 日本 $\\oops$", [Plot("P", ["a"], [Series("x", [1]), Series("y", [2])])], "note")
    assert all(areas(png)[:2])


def test_kala_herself_never_loads_matplotlib():
    script = "import asyncio, sys, bot.integrations.charts as c; asyncio.run(c.draw('T', [])); print(*sys.modules)"
    assert "matplotlib" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()


@settings(max_examples=8)
@given(st.lists(st.tuples(st.text(), st.none() | st.floats(0, 1e15)), max_size=40), st.text(), st.booleans())
def test_any_names_and_values_give_a_picture(rows, text, vertical):
    panel = Plot(text, [name for name, _ in rows], [Series(text, [value for _, value in rows])], vertical)
    assert Image.open(io.BytesIO(render(text, [panel], text))).width == WIDTH


@pytest.mark.parametrize(
    ("value", "shown"), [(0, "0"), (0.25, "0.25"), (999, "999"), (12_345, "12.3k"), (999_999, "1M")]
)
def test_compact(value, shown):
    assert compact(value) == shown


def test_an_unknown_column_is_marked_even_between_tall_ones():
    def picture(value):
        return render("T", [Plot("P", list("abcdefghij" * 4), [Series("s", [9] * 20 + [value] + [9] * 19)], True)])

    assert picture(None) != picture(0)
