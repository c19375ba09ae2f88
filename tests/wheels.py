"""A package index of wheels that the test makes."""

import os
import zipfile


def local_index(desk):
    """Point pip's settings at an empty folder. Gives a function that adds a wheel to it."""
    folder = desk.write("wheels/.keep", "").parent
    desk.env = {
        key: value for key, value in desk.env.items() if not key.startswith(("PIP_", "UV_"))
    }
    desk.env |= {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(folder),
        "UV_NO_CONFIG": "1",
        "UV_CACHE_DIR": str(desk.path / "uv-cache"),
    }

    def add(name, version, *needs):
        info = f"{name}-{version}.dist-info"
        fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        fields += [f"Requires-Dist: {need}" for need in needs]
        with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = '{version}'")
            wheel.writestr(f"{info}/METADATA", "\n".join(fields))
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{info}/RECORD", "")

    return add
