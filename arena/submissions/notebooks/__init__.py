"""A Jupyter notebook as a script that gives the same bot as "Run All".

`cells` reads the file, `statements` splits its code, `analysis` finds what each statement may
change, `selection` leaves out those that the bot cannot depend on, and `script` writes the rest.
"""

from pathlib import PurePosixPath

from arena.submissions import scripts
from arena.submissions.files import File, Files, digest
from arena.submissions.notebooks.cells import is_exported, read_notebook
from arena.submissions.notebooks.script import write_script
from arena.submissions.recipes import Recipe

__all__ = ["code", "has_bot", "is_exported", "recipe"]

_SCRIPT = "notebook.py"
_AUTOSAVES = ".ipynb_checkpoints/"


def has_bot(name: str, file: File) -> bool:
    notebook = read_notebook(name, file)
    return any(map(_is_bot, ["\n".join(notebook.code.values()), *notebook.written.values()]))


def code(name: str, file: File) -> str:
    return "\n".join(read_notebook(name, file).code.values())


def recipe(files: Files, name: str, label: str) -> Recipe:
    """The script takes the notebook's place, so that new outputs are not a new version."""
    notebook = read_notebook(name, files[name])
    files = {other: file for other, file in files.items() if other != name}
    files = {other: file for other, file in files.items() if _AUTOSAVES not in other}
    written_bots = []
    for other, text in notebook.written.items():
        if _has_room(files, other):
            files[other] = File.of(text)
            if _is_bot(text):
                written_bots.append(other)
    if notebook.packages and "requirements.txt" not in files:
        files["requirements.txt"] = File.of("\n".join([*notebook.packages, ""]))

    if written_bots:
        main = "bot.py" if "bot.py" in written_bots else written_bots[-1]
        notebook.leave_out_code(f"the bot is {main}, which a cell writes")
        return Recipe(files, (main,), notes=_labelled(notebook.notes(), label))

    script = write_script(notebook, files)
    main = _SCRIPT
    while main in files or not _has_room(files, main):
        main = f"{PurePosixPath(main).stem}_.py"
    return Recipe(
        files | {main: File.of(script.text)},
        (main,),
        notes=_labelled(notebook.notes(), label),
        identity=digest(files | {main: File.of(script.identity)}),
    )


def _labelled(notes: list[str], label: str) -> tuple[str, ...]:
    return tuple(f"{label}: {note}" for note in notes)


def _has_room(files: Files, name: str) -> bool:
    """Nothing can be both a file and a folder."""
    return not any(name.startswith(f"{other}/") or other.startswith(f"{name}/") for other in files)


def _is_bot(text: str) -> bool:
    return scripts.defines_bot(text) or scripts.speaks_protocol(text)
