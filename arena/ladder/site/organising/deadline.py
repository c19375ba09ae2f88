"""Moving the deadline, extending it for one entrant, and restoring a final. Each asks first."""

from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from http import HTTPStatus

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from arena.ladder import finals
from arena.ladder.registry import admission
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot
from arena.ladder.site.context import Organiser, VisibleEntrant
from arena.ladder.site.forms import FormRoute, confirm
from arena.ladder.status import changed_uploads, deadline_effects, when_marked
from arena.text import rough_duration
from arena.tournament.config.dates import moment, spelled_moment, zones_called

router = APIRouter(prefix="/organiser", route_class=FormRoute)


@router.post("/deadline")
async def move_deadline(context: Organiser) -> Response:
    """Set the deadline. The text `now` closes the ladder, and an empty one removes the deadline."""
    text, zone_name = await context.body.fields("closes", "zone")
    snapshot = context.snapshot
    zone = _browser_zone(zone_name)
    if text.strip().lower() != "now":
        closes = _parse_deadline(text, zone)
    elif snapshot.is_closed:
        closes = snapshot.closes
    else:
        closes = datetime.fromtimestamp(snapshot.clock(), zone or UTC)
    if closes != snapshot.closes:
        question, button = _question(snapshot, closes, zone)
        await confirm(context, f"{question} {deadline_effects(snapshot, closes)}", button)
        await run_in_threadpool(context.site.registry.settings.move_deadline, closes)
    return context.redirect("organiser")


@router.post("/entrants/{id}/extend")
async def extend(context: Organiser, entrant: VisibleEntrant) -> Response:
    """Give one entrant a later deadline. An empty one takes it back."""
    text, zone_name = await context.body.fields("until", "zone")
    zone = _browser_zone(zone_name)
    until = _parse_deadline(text, zone)
    if until:
        admission.check_extension(context.snapshot, entrant, until)
    question = _question_before_extending(context.snapshot, entrant, until, zone)
    if until and not context.site.config.thresholds:
        question += ' The config has no "marks:", so a later upload changes no result.'
    button = "Extend" if until else "Take it back"
    await confirm(context, question, button)
    await run_in_threadpool(context.site.registry.entrants.extend, entrant, until)
    return context.redirect(f"organiser/entrants/{entrant.id}")


@router.post("/restore")
async def restore(context: Organiser) -> Response:
    name, when = await context.body.fields("final", "closes")
    earlier = await run_in_threadpool(finals.earlier, context.site.config.folder, context.snapshot)
    # The deadline must match too, since a restored final's folder name is used again.
    final = next((f for f in earlier if (f.name, f.closes.isoformat()) == (name, when)), None)
    if not final:
        raise Refused(HTTPStatus.NOT_FOUND, "That final is not among the earlier ones any more.")
    question = (
        f"The deadline goes back to {spelled_moment(final.closes)}, and each entrant to the "
        "version that played then. Later uploads are kept, but do not count."
    )
    if context.snapshot.is_closed:
        question += " The present final is put aside in its turn."
    question += f" {deadline_effects(context.snapshot, final.closes)}"
    await confirm(context, question, "Restore that final")
    settings = context.site.registry.settings
    await run_in_threadpool(settings.restore_final, final.closes, final.active)
    return context.redirect("organiser")


def _browser_zone(name: str) -> tzinfo | None:
    """The time zone that the organiser's browser has sent, or None if it is unknown here."""
    with suppress(ValueError):
        return zones_called(name)[0]
    return None


def _parse_deadline(text: str, zone: tzinfo | None) -> datetime | None:
    try:
        return moment(text, zone) if text.strip() else None
    except ValueError as error:
        raise Refused(HTTPStatus.BAD_REQUEST, str(error)) from None


def _question(
    snapshot: RegistrySnapshot, closes: datetime | None, zone: tzinfo | None
) -> tuple[str, str]:
    """The question that confirms this deadline, and the label of its button."""
    reopens = ""
    if snapshot.is_closed:
        reopens = " The ladder opens again, and its final and marks are put aside."
        reopens += " You can restore them." if snapshot.final else ""
    if not closes:
        return f"There will be no deadline, and so no final.{reopens}", "Remove the deadline"

    when = _in_words(closes, zone)
    seconds_left = closes.timestamp() - snapshot.clock()
    if seconds_left > 0:
        return (
            f"Uploads will close on {when}, in {rough_duration(seconds_left)}.{reopens}",
            "Set it",
        )
    if snapshot.is_closed:
        return f"{when} is in the past. The ladder stays closed.", "Set it"
    past = f"{when} is in the past. " if seconds_left < -60 else ""
    return (
        f"{past}Uploads stop at once, and the versions chosen by then meet in the final.",
        "Close now",
    )


def _question_before_extending(
    snapshot: RegistrySnapshot, entrant: Entrant, until: datetime | None, zone: tzinfo | None
) -> str:
    changed = changed_uploads(snapshot, until or snapshot.closes, of=entrant)
    if not until:
        return f'"{entrant.name}" and its mark go by the common deadline again. {changed}'
    return (
        f'"{entrant.name}" may upload until {_in_words(until, zone)}. '
        f"{when_marked(snapshot, until)} The ranking and the other marks stay as they are. "
        f"{changed}"
    )


def _in_words(deadline: datetime, zone: tzinfo | None) -> str:
    """With its weekday, and in the organiser's own zone too if that differs."""
    words = f"{deadline:%A}, {spelled_moment(deadline)}"
    if zone and deadline.utcoffset() != deadline.astimezone(zone).utcoffset():
        words += f" (for you, {spelled_moment(deadline.astimezone(zone))})"
    return words
