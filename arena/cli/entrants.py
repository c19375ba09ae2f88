"""Commands for someone who takes part in a ladder."""

import json
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from arena.cli.authors import DUEL_STATUS
from arena.cli.options import TextOrJson
from arena.errors import ArenaError
from arena.text import count, printable

if TYPE_CHECKING:
    from arena.ladder.client import Client, Json

To = Annotated[
    str | None,
    Option(envvar="ARENA_URL", metavar="URL", help="Your link, or the ladder's address."),
]
Token = Annotated[
    str | None, Option("--token", envvar="ARENA_TOKEN", metavar="TOKEN", help="From your page.")
]


def submit(
    context: Context,
    bot: Annotated[Path, Argument(metavar="BOT", help="A file, an archive or a folder.")],
    to: To = None,
    token: Token = None,
    practice: Annotated[
        bool, Option("--practice", help="Try it against your playing version, which plays on.")
    ] = False,
) -> None:
    """Upload a bot to a ladder. Exits 1 if it is rejected."""
    with closing(_client(context, to, token)) as client:
        found = client.submit(bot, _note, practice)
        outcome = f"Version {found['version']} is {_outcome(found)}: {client.url}/me"
        print(printable(f"{found['reason']}\n{outcome}"), flush=True)
        if found.get("challenge"):
            _print_result(_played(client, found["challenge"]))
        elif practice and found["status"] == "accepted":
            print("None of your versions plays, so it has nobody to challenge.")
    raise Exit(int(found["status"] != "accepted"))


def challenge(
    context: Context,
    name: Annotated[
        str, Argument(metavar="NAME", help="A bot that plays, or v3 for your own version 3.")
    ],
    version: Annotated[
        int | None, Option(min=1, metavar="N", help="Yours. [default: the one that plays]")
    ] = None,
    games: Annotated[
        int | None, Option(min=2, metavar="N", help="Play just this many, not until it is clear.")
    ] = None,
    form: TextOrJson = "table",
    to: To = None,
    token: Token = None,
) -> None:
    """Play a duel on a ladder, which changes no rating.

    Exits 0 if your version is better, 3 if it is not, and 4 if that is undecided.
    """
    with closing(_client(context, to, token)) as client:
        result = _played(client, client.challenge(name, version, games))
    if form == "json":
        print(json.dumps(result, indent=2))
    else:
        _print_result(result)
    raise Exit(DUEL_STATUS[result["verdict"]])


def versions(
    context: Context, form: TextOrJson = "table", to: To = None, token: Token = None
) -> None:
    """List the versions that you have uploaded to a ladder."""
    with closing(_client(context, to, token)) as client:
        found = client.versions()
    if form == "json":
        print(json.dumps(found, indent=2))
    else:
        print(_table(found) if found else "You have uploaded nothing yet.")


def _client(context: Context, to: str | None, token: str | None) -> "Client":
    """A client for --to and --token. A personal link has both, but a flag beats a variable."""
    from arena.ladder.client import Client, account_in

    def is_flag(name: str) -> bool:
        source = context.get_parameter_source(name)
        return source is not None and source.name == "COMMANDLINE"

    in_to, in_token = account_in(to), account_in(token)  # either may hold a personal link
    url = in_to.url if in_to else to or ""
    if is_flag("token") and not is_flag("to"):
        return Client(*in_token) if in_token else Client(url, token or "")
    if in_to:
        return Client(*in_to)
    return Client(url or in_token.url, in_token.token) if in_token else Client(url, token or "")


def _note(line: str) -> None:
    print(printable(line), file=sys.stderr)


def _outcome(submission: "Json") -> str:
    if submission["status"] != "accepted":
        return "rejected, and nothing else has changed"
    if submission["benched"]:
        return "accepted, but has been benched already"
    if submission.get("practice"):
        return "accepted for practice. Your page can make it play"
    if submission.get("hidden"):
        return "accepted, but does not play, since the organiser has hidden your entry"
    if submission.get("late"):
        return "accepted, and counts for your mark"
    if not submission["active"]:
        return "accepted, but does not play, since a later choice of yours stands"
    return "accepted, and plays now"


def _played(client: "Client", challenge: int) -> "Json":
    _note(
        f"Waiting for the challenge, which goes on without you: {client.url}/challenges/{challenge}"
    )
    result = client.result_of(challenge)
    if result["error"]:
        raise ArenaError(f"the challenge could not be played: {result['error']}")
    return result


def _print_result(result: "Json") -> None:
    from arena.report.tables import percent, percent_span

    rate = f"{percent(result['win_rate'])}% (95%: {percent_span(result['win_rate_interval'])})"
    print(printable(result["sentence"]))
    print(f"  Win rate  {rate}, in {count(result['games'], 'game')}")


def _table(submissions: list["Json"]) -> str:
    from arena.report.tables import TextTable

    rows = [
        [
            str(one["version"]),
            _state(one),
            f"{datetime.fromisoformat(one['uploaded']).astimezone():%Y-%m-%d %H:%M}",
            one["by"] or "the organiser",
            one["file"],
            f"{one['rating']:.2f}" if one["games"] else "–",
            f"{one['games']:,}",
        ]
        for one in submissions
    ]
    headers = ["Version", "State", "Uploaded", "By", "File", "Rating", "Games"]
    return TextTable(headers, rows, words=[1, 2, 3, 4]).text()


def _state(submission: "Json") -> str:
    if submission["status"] != "accepted":
        return str(submission["status"])
    if submission["benched"]:
        return "benched"
    if submission.get("late"):
        return "for the mark"
    if submission["active"]:
        return "hidden" if submission["hidden"] else "playing"
    return "practice" if submission["practice"] and not submission["games"] else "retired"
