PREVIEW = r"organiser/roster/[\w-]+"


def test_the_letters_are_picked_in_the_preview(site):
    ladder = site()
    organiser = ladder.organiser
    files = {"roster": ("class.csv", "Name\nAyşe Yılmaz\n".encode("cp1254"))}  # noqa: RUF001
    assert organiser.post("/organiser/invite", files=files).status_code == 400
    address, _ = organiser.form("/organiser", "organiser/invite")
    shown = organiser.post(address, files=files, follow_redirects=True)
    assert "If the names below look wrong" in shown.text and not ladder.registry.snapshot().people
    picked = organiser.get(shown.url, params={"encoding": "cp1254"})
    organiser.send_form(organiser.form(str(picked.url), PREVIEW))
    assert list(ladder.registry.snapshot().by_name)[-1] == "Ayşe Yılmaz"  # noqa: RUF001


def test_typed_addresses_and_ids_do_not_become_public(site):
    ladder = site()
    organiser = ladder.organiser
    form = organiser.form("/organiser", "organiser/invite")
    organiser.send_form(form, names="Sam Roe <sam@example.org>")
    assert "not clear which has the names" in organiser.send_form(form, names="Al,00107").text
    (sam,) = ladder.registry.snapshot().people.values()
    assert (sam.name, sam.email) == ("Sam Roe", "sam@example.org")
