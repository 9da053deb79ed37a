"""The final: an ordinary knockout of the league's leaders, played whole and shown bit by bit."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee._config.read import gather_entrants, read_config
from referee._formats.format import Pairing
from referee._game.records import Game
from referee._jobs import tournament
from referee._jobs.admission import config_of_run
from referee._league.contest import Final
from referee._league.season import Season
from referee._runs.log import RECORD, Log
from referee._serve.board import Document
from referee._web.bracket import meetings, revealed
from referee._web.viewer import game_json, page_game

FINALS = "finals"


class Meeting(Struct, frozen=True):
    """The games between two finalists.

    `race` has the winner of each game, as 0 or 1, or 2 for a draw. `game` is one to watch.
    """

    pairing: Pairing
    race: str
    game: Document


class PlayedFinal(Struct, frozen=True):
    """All of a final's results. Only what `shown` returns may leave the server."""

    number: int
    rounds: dict[str, list[Pairing]]
    meetings: list[Meeting]

    def shown(self, count: int) -> dict[str, object]:
        """What the room may know once so many meetings have been revealed."""
        last = self.meetings[count - 1] if count else None
        return {
            "number": self.number,
            "revealed": count,
            "meetings": len(self.meetings),
            "rounds": revealed(self.rounds, count),
            "last": last and {"pairing": last.pairing, "race": last.race},
        }


def final_folder(folder: Path, number: int) -> Path:
    return folder / FINALS / str(number)


def next_final_number(folder: Path) -> int:
    names = (path.name for path in (folder / FINALS).glob("*"))
    return 1 + max((int(name) for name in names if name.isdecimal()), default=0)


def play_final(season: Season, final: Final, workers: int) -> PlayedFinal:
    """Play what the final lacks. Its leaders are those of the league's `ratings.json`."""
    folder = final_folder(season.folder, final.number)
    if (folder / RECORD).exists():
        config = config_of_run(folder)
    else:
        leaders = {"league": str(season.folder.absolute()), "top": final.top}
        keys = {"format": "knockout", "seats": 2, "games": final.games, "bots": [leaders]}
        config = gather_entrants(read_config(keys, season.registry), season.registry)
    config = replace(config, private=(*config.private, *season.config.private))
    launch = tournament.Launch(folder=folder, workers=workers, resume=True, skip_broken=True)
    standings = tournament.run(config, launch, season.registry).standings
    assert standings
    pairings = {frozenset(pairing.names): pairing for pairing in meetings(standings.rounds)}
    races: defaultdict[Pairing, list[str]] = defaultdict(list)
    to_watch: dict[Pairing, Game] = {}
    for _, game in Log(folder).games():
        pairing = pairings[frozenset(game.players)]
        first, second = (game.ranks[game.players.index(name)] for name in pairing.names)
        races[pairing].append("0" if first < second else "1" if second < first else "2")
        if pairing not in to_watch or game.ranks[game.players.index(pairing.winner or "")] == 1:
            to_watch[pairing] = game  # the winner's last win
    return PlayedFinal(
        final.number,
        standings.rounds,
        [Meeting(p, "".join(races[p]), _document(to_watch[p])) for p in pairings.values()],
    )


def _document(game: Game) -> Document:
    return Document.of(game_json(page_game(1, game)), "application/json")
