"""A league's games, as its pages embed them: under aliases, and with no rival's words."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from msgspec.structs import replace

from referee._game.records import Game
from referee._league.state import split_label
from referee._league.tables import Bookmark, PlayedTable, PlayedTables
from referee._match.block import FaultReport
from referee._match.seeds import derive
from referee._web.viewer import game_json, page_game, with_private_text


class Replays:
    """Games of the league's finished runs, whose deals no submission will meet again."""

    def __init__(self, archive: PlayedTables, aliases: Mapping[str, str], salt: str) -> None:
        self._aliases, self._salt = aliases, salt
        self._game = lru_cache(maxsize=16)(archive.game)
        self._public: dict[str, bytes] = {}
        self.marks: dict[str, Bookmark] = {}  # by id

    def id(self, mark: Bookmark) -> str:
        """What links call a game, at every update.

        Its place in the log would not do: tables are played in the order of the real names.
        """
        id = derive("game", self._salt, mark.run, mark.game).hex()[:10]
        self.marks[id] = mark
        return id

    def loss(self, label: str, rival: str, tables: Iterable[PlayedTable]) -> Bookmark | None:
        """A game at one of these tables in which `label` finished below `rival`."""
        for table in (table for table in tables if rival in table.labels):
            for mark in filter(None, (table.won.get(rival), *table.lost.values())):
                game = self._game(mark)
                ranks = dict(zip(game.players, game.ranks, strict=True))
                if ranks[rival] < ranks[label]:
                    return mark
        return None

    def link(self, mark: Bookmark, round: int, move: int | None = None) -> str:
        """The address of a move, by default the round's last. Both count from 1."""
        move = move or len(self._game(mark).rounds[round - 1].moves)
        return f"#game={self.id(mark)}&round={round}&move={move}"

    def game(self, id: str) -> bytes:
        """A game as JSON for the viewer or `playGame`, with no note, talk or fault message."""
        if id not in self._public:
            self._public[id] = game_json(page_game(id, self._under_aliases(self.marks[id])))
        return self._public[id]

    def own_game(self, mark: Bookmark, label: str, faults: Mapping[int, FaultReport]) -> bytes:
        """A game with the notes and fault messages of `label` alone."""
        game = self._under_aliases(mark)
        if not (faults or any(round.notes for round in game.rounds)):
            return self.game(self.id(mark))
        drawn = page_game(self.id(mark), game)
        return game_json(with_private_text(drawn, game, faults, of=[self._alias(label)]))

    def _under_aliases(self, mark: Bookmark) -> Game:
        game = self._game(mark)
        return replace(game, players=tuple(map(self._alias, game.players)))

    def _alias(self, label: str) -> str:
        return self._aliases[split_label(label)[0]]
