"""Hypothesis strategies for every valid table."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from referee import Rules

ONES = ("double", "plain", "wild", "high", "joker", "star")  # these hold for a whole round
EVERY_ONES = (*ONES, "until_bid")
RAISES = ("quantity_first", "face_first", "one_step", "never_lower", "quantity_only")

seat_counts = st.integers(2, 10)


def seeded(examples):
    """Settings under which a test sees the same examples on every run, however slow the machine."""
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )


@st.composite
def valid_rules(draw, max_dice=10, max_sides=20):
    """Any rules that have a meaning. Lower the limits for shorter games."""
    ones = draw(st.sampled_from(EVERY_ONES))
    palifico = draw(st.booleans())
    loss = "one" if palifico else draw(st.sampled_from(("one", "difference", "shed")))
    return Rules(
        dice=draw(st.integers(1, max_dice)),
        sides=draw(st.integers(2, max_sides)),
        ones=ones,
        raises="quantity_first" if ones in ("double", "star") else draw(st.sampled_from(RAISES)),
        opener=draw(st.sampled_from(("loser", "winner", "next"))),
        loss=loss,
        palifico=palifico,
        palifico_heads_up=draw(st.booleans()),
        calza=draw(st.sampled_from(("none", "turn", "any"))),
        show=draw(st.booleans()),
        points=None if palifico or loss == "shed" else draw(st.none() | st.integers(1, 6)),
        penalty=draw(st.sampled_from(("forfeit", "die"))),
        max_rounds=draw(st.sampled_from((1000, 1000, 1000, 12, 3, 1))),
        first=draw(st.sampled_from(("fixed", "rotate"))),
        open_on_ones=draw(st.sampled_from((None, False, None if ones == "joker" else True))),
        talk=draw(st.booleans()),
    )
