"""A Jupyter notebook as a script that gives the same bot as "Run All".

The script has the notebook's statements in order, less those that cannot affect the bot. That
spares it plots that cannot run here, trial games, and training whose result is loaded from a file.
Nothing of the notebook is run to decide this, and in doubt a statement stays.

A notebook goes through these files in turn:

    cells        reads the file: its code, its tags, and what its magics ask for
    statements   splits the code into statements, each with the global names that it uses
    definitions  lists the functions, classes and imports that those names stand for
    analysis     walks the syntax of each statement, to find what it may change: its `Effects`
    steps        goes forward, and turns names into objects: which each statement uses and changes
    selection    goes back from the bot, and keeps the statements that it depends on
    script       writes those out. It also drives all of the above but the first, so start there

The others serve them:

    references     how values share objects: after `b = a[0]`, a change to `b` changes `a`
    effects        `Effects`, and the `Recorder` in which `analysis` gathers them
    library_calls  the effects of calling what is imported or built in
    libraries      tables of what such functions do, by their names. Teach it a new library here
    beside         the files that were handed in with the notebook

For example, in

    net = Net()
    optimiser = Adam(net.parameters())
    losses = train(optimiser)
    plt.plot(losses)

`optimiser` may be a part of `net`, and `train` changes its argument. So a bot that uses `net` needs
the first three lines, although it never reads `losses`. The last changes nothing, and is left out.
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
    """How to run a notebook. The script takes its place, so new outputs are no new version."""
    notebook = read_notebook(name, files[name])
    files = {other: file for other, file in files.items() if other != name}
    files = {other: file for other, file in files.items() if _AUTOSAVES not in other}
    written_bots = []
    for other, text in notebook.written.items():
        if _can_be_a_file(files, other):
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
    while main in files or not _can_be_a_file(files, main):
        main = f"{PurePosixPath(main).stem}_.py"
    return Recipe(
        files | {main: File.of(script.text)},
        (main,),
        notes=_labelled(notebook.notes(), label),
        identity=digest(files | {main: File.of(script.identity)}),
    )


def _labelled(notes: list[str], label: str) -> tuple[str, ...]:
    return tuple(f"{label}: {note}" for note in notes)


def _can_be_a_file(files: Files, name: str) -> bool:
    """Whether the name is neither that of a folder, nor leads through one of the files."""
    return not any(name.startswith(f"{other}/") or other.startswith(f"{name}/") for other in files)


def _is_bot(text: str) -> bool:
    return scripts.defines_bot(text) or scripts.speaks_protocol(text)
