"""What the organiser does to one entrant, or to one of its members."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from starlette.concurrency import run_in_threadpool

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.invitations import Invitation, Invitations
from arena.ladder.registry.roster.listing import ListedPerson
from arena.ladder.registry.snapshot import Entrant, Person
from arena.ladder.site.context import Id, Organiser, RequestContext, VisibleEntrant, int_or_zero
from arena.ladder.site.entrants import entrant_page
from arena.ladder.site.forms import FormRoute, confirm
from arena.ladder.site.organising.inviting import links_page

router = APIRouter(prefix="/organiser", route_class=FormRoute)


def _editable_entrant(context: Organiser, id: Id) -> Entrant:
    """The entrant with this id. A house bot or a removed entrant is refused."""
    entrant = context.visible_entrant(id)
    if entrant.house or entrant.removed:
        why = "is one of the config's bots" if entrant.house else "has been removed"
        raise Refused(HTTPStatus.CONFLICT, f"{entrant.name} {why}.")
    return entrant


def _person(context: Organiser, id: Id) -> Person:
    person = context.snapshot.people.get(id)
    if not person or person.removed:
        raise Refused(HTTPStatus.NOT_FOUND, "There is no such person on this ladder.")
    return person


EditableEntrant = Annotated[Entrant, Depends(_editable_entrant)]
Member = Annotated[Person, Depends(_person)]


@router.get("/entrants/{id}")
def overview(context: Organiser, entrant: VisibleEntrant) -> Response:
    return entrant_page(context, entrant)


@router.post("/entrants/{id}/reissue")
def reissue(context: Organiser, entrant: EditableEntrant) -> Response:
    return _reissue(context, entrant, context.snapshot.members(entrant))


@router.post("/entrants/{id}/revoke")
def revoke(context: Organiser, entrant: EditableEntrant) -> Response:
    for person in context.snapshot.members(entrant):
        context.site.registry.people.revoke(person)
    return _redirect_to_entrant(context, entrant.id)


@router.post("/entrants/{id}/rename")
async def rename(context: Organiser, entrant: EditableEntrant) -> Response:
    (name,) = await context.body.fields("name")
    await run_in_threadpool(context.site.registry.entrants.rename, entrant, name)
    return _redirect_to_entrant(context, entrant.id)


@router.post("/entrants/{id}/hide")
def hide(context: Organiser, entrant: VisibleEntrant) -> Response:
    context.site.registry.entrants.hide(entrant, True)
    return _redirect_to_entrant(context, entrant.id)


@router.post("/entrants/{id}/show")
def show(context: Organiser, entrant: VisibleEntrant) -> Response:
    context.site.registry.entrants.hide(entrant, False)
    return _redirect_to_entrant(context, entrant.id)


@router.post("/entrants/{id}/remove")
async def remove(context: Organiser, entrant: EditableEntrant) -> Response:
    whom = f'"{entrant.name}" and its members leave' if entrant.team else f'"{entrant.name}" leaves'
    question = f"{whom} the ladder and the marks for good. Hiding can be undone, and this cannot."
    await confirm(context, question, "Remove")
    await run_in_threadpool(context.site.registry.entrants.remove, entrant)
    return context.redirect("organiser")


@router.post("/people/{id}/reissue")
def reissue_person(context: Organiser, person: Member) -> Response:
    return _reissue(context, context.snapshot.entrants[person.entrant], [person])


@router.post("/people/{id}/revoke")
def revoke_person(context: Organiser, person: Member) -> Response:
    context.site.registry.people.revoke(person)
    return _redirect_to_entrant(context, person.entrant)


@router.post("/people/{id}/rename")
async def rename_person(context: Organiser, person: Member) -> Response:
    (name,) = await context.body.fields("name")
    await run_in_threadpool(context.site.registry.people.rename, person, name)
    return _redirect_to_entrant(context, person.entrant)


@router.post("/people/{id}/move")
async def move(context: Organiser, person: Member) -> Response:
    (text,) = await context.body.fields("to")
    if not text:
        raise Refused(HTTPStatus.BAD_REQUEST, "Choose where to move them.")
    to = None if text == "alone" else _editable_entrant(context, int_or_zero(text))
    question = _question_before_moving(context, person, to)
    if question:
        await confirm(context, question, "Move")
    registry = context.site.registry
    await run_in_threadpool(registry.people.move, person, to)
    return _redirect_to_entrant(context, registry.snapshot().people[person.id].entrant)


@router.post("/people/{id}/remove")
async def remove_person(context: Organiser, person: Member) -> Response:
    question = f"{person.name} leaves the team and the marks for good. The team's bot plays on."
    await confirm(context, question, "Remove")
    await run_in_threadpool(context.site.registry.people.remove, person)
    return _redirect_to_entrant(context, person.entrant)


def _question_before_moving(context: RequestContext, person: Person, to: Entrant | None) -> str:
    """What the organiser should know before this move, or nothing."""
    snapshot = context.snapshot
    if snapshot.has_final and context.site.config.thresholds:
        outcome = f'gets the mark of "{to.name}"' if to else "has no bot, and so no mark"
        return f"The final has been played. {person.name} then {outcome}."
    old = snapshot.entrants[person.entrant]
    if old.active and len(snapshot.members(old)) == 1:
        fate = "stays in the final, unless you hide it" if snapshot.is_closed else "is withdrawn"
        return f'"{old.name}" then has no members, and its bot {fate}.'
    return ""


def _reissue(context: RequestContext, entrant: Entrant, people: list[Person]) -> Response:
    registry = context.site.registry
    made = Invitations(has_members=entrant.team)
    with registry.transaction():
        for person in people:
            listed = ListedPerson(person.name, columns=person.columns)
            made.invited.append(
                Invitation(listed, entrant.name, person, registry.people.reissue(person))
            )
    return links_page(context, made, back=f"organiser/entrants/{entrant.id}")


def _redirect_to_entrant(context: RequestContext, entrant: int) -> Response:
    return context.redirect(f"organiser/entrants/{entrant}")
