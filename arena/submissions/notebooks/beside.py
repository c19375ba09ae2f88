"""The files that were handed in beside a notebook."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from arena.submissions.files import Files, Unfit, is_document
from arena.submissions.notebooks.analysis import Analysis, TooComplex
from arena.submissions.notebooks.cells import Notebook
from arena.submissions.notebooks.definitions import Definitions
from arena.submissions.notebooks.statements import read_statements

_FILE_NAME = re.compile(r"[^\n]{0,200}\.[A-Za-z]\w{0,11}")
_PICKLES = ".pkl", ".pickle", ".pt", ".pth", ".joblib", ".npy", ".sav", ".p", ".dat", ".bin"
_MAX_READ = 20  # helper files, and pickles


class FilesBeside:
    """What those files mean for the notebook: data that it can load, and modules to import."""

    def __init__(self, files: Files) -> None:
        self._files = {name: file for name, file in files.items() if not file.link}
        paths = [PurePosixPath(name) for name in files]
        self._names = {path.name for path in paths}
        self._stems = {path.stem for path in paths if path.suffix == ".zip"}  # PPO.load("NAME")
        self.has_data = any(not (name.endswith(".py") or is_document(name)) for name in files)
        self.modules = {path.parts[0].removesuffix(".py") for path in paths if path.suffix == ".py"}

    def are_named_by(self, strings: Iterable[str]) -> bool:
        """Whether some of the strings name files, and all of those were handed in."""
        names = [text.rpartition("/")[2] for text in strings]
        names = [name for name in names if _FILE_NAME.fullmatch(name) or name in self._stems]
        return bool(names) and all(name in self._names or name in self._stems for name in names)

    @cached_property
    def pickled_names(self) -> set[str]:
        """The names in pickles of the notebook's own objects, which need their classes to load."""
        pickles = [file for name, file in self._files.items() if name.endswith(_PICKLES)]
        starts = [file.start(1 << 20) for file in pickles[:_MAX_READ]]
        own = b"\n".join(start for start in starts if b"__main__" in start)
        return {word.decode() for word in re.findall(rb"\b([A-Za-z_]\w{0,99})[\n\x94]", own)}

    def helpers_have_state(self, modules: Iterable[str]) -> bool:
        """Whether a function in these helper modules may change a global variable."""
        tops = set(modules) & self.modules
        names = [name for name in self._files if name.endswith(".py")]
        names = [name for name in names if name.partition("/")[0].removesuffix(".py") in tops]
        if len(names) > _MAX_READ:
            return True
        helpers = Notebook("", dict(enumerate(self._files[name].text() for name in names)))
        try:
            statements = read_statements(helpers)
            if not all(statement.node for statement in statements):
                return True
            return Analysis(Definitions(statements, self.modules)).changes_globals()
        except (Unfit, TooComplex):
            return True
