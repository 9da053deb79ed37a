"""An OpenSpiel policy as a bot, for one die each under `{dice: 1, ones: high}`.

Put your own policy in POLICY. Run this file to see OpenSpiel's figure for its exploitability.
"""

import pyspiel

from referee import LIAR, Bid

GAME = pyspiel.load_game("liars_dice")
FACES = (2, 3, 4, 5, 6, 1)  # in OpenSpiel's order: its wild face is the 6, and ours is the 1
# OpenSpiel numbers the bids from the lowest up, and the call last.
ACTIONS = [*(Bid(quantity, face) for quantity in (1, 2) for face in FACES), LIAR]

solver = pyspiel.CFRPlusSolver(GAME)
for _ in range(5):
    solver.evaluate_and_update_policy()
POLICY = solver.average_policy()


def policy(view):
    state = GAME.new_initial_state()
    for _ in range(2):  # the policy cannot see the rival's die, so any face will do for it
        state.apply_action(FACES.index(view.dice[0]))
    for move in view.moves:
        state.apply_action(ACTIONS.index(move.bid))
    return {ACTIONS[action]: p for action, p in POLICY.action_probabilities(state).items()}


def act(view):
    chances = policy(view)
    return view.rng.choices(list(chances), list(chances.values()))[0]


if __name__ == "__main__":
    print(f"{pyspiel.exploitability(GAME, POLICY):.6f}")
