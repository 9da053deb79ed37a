"""The `scoring` key: points by place."""

from referee._text import counted
from referee._yaml import Node

_MOST_POINTS = 10**6


def read_scoring(node: Node, seats: int) -> tuple[float, ...]:
    """The points for each place at a table of `seats`, from the first down."""
    if node.is_null:
        return ()
    if not node.is_list:
        raise node.error('scoring must be a list of points by place, as in "scoring: [5, 3, 1]"')
    points = tuple(item.value() for item in node.items())
    for item, value in zip(node.items(), points, strict=True):
        if type(value) not in (int, float) or abs(value) > _MOST_POINTS:
            raise item.error(f"a place's points must be a number within ±{_MOST_POINTS:,}")
    if len(points) != seats:
        raise node.error(
            f"scoring has points for {counted(len(points), 'place')}, but a table has {seats} "
            'seats; give a number for each place, or set "seats"'
        )
    if list(points) != sorted(points, reverse=True) or points[0] == points[-1]:
        raise node.error(
            "scoring must fall from the first place to the last, since the highest score wins; "
            "write a penalty as a negative number"
        )
    return points
