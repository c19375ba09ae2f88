"""The command with which a person plays against a bot."""

from typer import Context

from arena.cli.options import BotPath, Memory, Move, Rules, Sandbox, Seed, Startup, flagged


def play(
    context: Context,
    bot: BotPath,
    rules: Rules = None,
    seed: Seed = None,
    move: Move = None,
    startup: Startup = None,
    memory: Memory = None,
    sandbox: Sandbox = None,
) -> None:
    """Play a game yourself, against a bot."""
    from arena.authoring.play import play
    from arena.report.progress import Progress
    from arena.tournament.opening import warn_without_sandbox

    config = flagged(context, bot)
    warn_without_sandbox(config.sandbox, Progress())
    play(config)
