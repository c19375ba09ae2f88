"""OpenSpiel's information set MCTS, which searches to the end of the hand with random rollouts."""

from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from arena.rl.openspiel import OpenSpielBot


class Ismcts(OpenSpielBot):
    episode = "hand"

    def step(self, state, rng):
        simulations = self.options.get("simulations", 100)
        evaluator = RandomRolloutEvaluator(random_state=rng)
        bot = ISMCTSBot(state.get_game(), evaluator, 2.0, simulations, random_state=rng)
        # Its own resampler has no seed, so the same games could not be played again.
        bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
        return bot.step(state)
