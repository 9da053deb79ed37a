"""`referee odds`"""

import re

import click

from referee._cli.options import json_option, rules_option
from referee._cli.output import echo_json
from referee._game.actions import Bid
from referee._game.ladder import ladder
from referee._game.odds import at_least, chance
from referee._game.rules import Rules, ones_are_wild
from referee._game.words import dice_text, parse_action
from referee._text import counted, table


@click.command()
@click.argument("bid", nargs=-1)
@click.option("--hand", metavar="DICE", help="Your own dice, as in '4 4 1 2 6'.")
@click.option(
    "--total",
    type=click.IntRange(2, 100),
    metavar="N",
    help="Dice in play. Default: two full cups.",
)
@rules_option
@json_option
def command(
    bid: tuple[str, ...], hand: str | None, total: int | None, rules: Rules, as_json: bool
) -> None:
    """Print the chance that BID is true.

    With no BID, print the chance of every bid given --hand, or else the general table of odds.

    \b
    Examples:
      referee odds --rules basic
      referee odds 4x4 --hand '4 4 1 2 6'
      referee odds --hand '4 4 1 2 6' --total 15
    """
    total = total or 2 * rules.dice
    if hand is None and not bid:
        _print_unseen(rules, total, as_json)
        return
    dice = _dice(hand or "", rules, total)
    unseen, wild = total - len(dice), ones_are_wild(rules, False)

    def odds(bid: Bid) -> float:
        return chance(bid, dice, unseen, rules.sides, wild)

    holding = f"Holding {dice_text(dice)}, with" if dice else "With"
    setting = f"{holding} {counted(unseen, 'die', 'dice')} unseen"
    if bid:
        asked = parse_action(" ".join(bid))
        if not isinstance(asked, Bid) or not 1 <= asked.face <= rules.sides:
            raise click.UsageError(
                f"a bid is a quantity and a face from 1 to {rules.sides}, as in 4x6"
            )
        if as_json:
            echo_json({"chance": odds(asked)})
        else:
            click.echo(
                f"{setting}, {asked} is true with chance {odds(asked):.3f} ({odds(asked):.1%})."
            )
        return
    bids = ladder(rules, total, False).bids
    if as_json:
        chances = [{"quantity": b.quantity, "face": b.face, "chance": odds(b)} for b in bids]
        echo_json({"bids": chances})
        return
    faces = sorted({b.face for b in bids})
    rows = [[q, *(_cell(odds(Bid(q, f))) for f in faces)] for q in range(1, total + 1)]
    click.echo(f"{setting}: percent chance that each bid is true")
    click.echo(table(["Quantity", *(f"{f}s" for f in faces)], [r for r in rows if any(r[1:])], []))


def _dice(hand: str, rules: Rules, total: int) -> tuple[int, ...]:
    words = re.split(r"[\s,]+", hand.strip(" []()")) if hand else []
    if len(words) == 1 and rules.sides < 10:  # 44126
        words = list(words[0])
    if not set(words) <= {str(face) for face in range(1, rules.sides + 1)} or len(words) >= total:
        raise click.UsageError(
            f"--hand takes fewer than {total} faces, each from 1 to {rules.sides}"
        )
    return tuple(map(int, words))


def _print_unseen(rules: Rules, total: int, as_json: bool) -> None:
    kinds = {"plain": (1, "a face")}
    if ones_are_wild(rules, False):
        kinds = {"wild": (2, "a face, with 1s wild"), "plain": (1, "1s, or where 1s are not wild")}
    chances = {
        kind: [[at_least(k, n, rules.sides, hits) for k in range(n + 1)] for n in range(total + 1)]
        for kind, (hits, _) in kinds.items()
    }
    if as_json:
        echo_json(chances)
        return
    paragraphs = []
    for kind, (_, what) in kinds.items():
        likely = [k for k, p in enumerate(chances[kind][total]) if k and p >= 0.0005]
        rows = [
            [n, *(_cell(chances[kind][n][k]) if k <= n else "" for k in likely)]
            for n in range(1, total + 1)
        ]
        grid = table(["Unseen", *(f"{k}+" for k in likely)], rows, [])
        paragraphs.append(f"Percent chance of at least so many of {what}\n{grid}")
    click.echo("\n\n".join(paragraphs))


def _cell(p: float) -> str:
    return f"{100 * p:.1f}" if p else ""
