"""What the version of a built-in bot is made from."""

import os
from hashlib import sha256
from pathlib import Path

from arena.bots import FILES
from arena.players.hosting.commands import PACKAGE

# Edited since a release, and still playing move for move as it did: stored games stay its own.
_RELEASED_AS = {
    "60654f7182a7da2e5195": "509c41f6cec55e6a0a42",  # expert
    "184cec6d1c144370c65a": "6ec6def94996c11d4272",  # greedy
    "4ca08bf3a90f0ac0e03d": "29b9931cd3246238153d",  # hoyle
    "d45acfb44474a7f57a6a": "730c066cf0d89d562109",  # random
    "3bd447e93d32b995a551": "6bc1434522263a718422",  # sampler
}


def name_of(source: Path) -> str | None:
    """The name of the built-in bot whose file this is."""
    file = Path(os.path.realpath(source))
    return file.stem if file in FILES else None


def identity(name: str, digest: str) -> str:
    """What a built-in bot's version is made from, in place of the digest of its file."""
    folder = "expert" if name == "searcher" else name  # it plays by those weights too
    for weights in sorted((PACKAGE / "game" / folder).glob("*.npz")):
        digest = sha256(digest.encode() + weights.read_bytes()).hexdigest()[:20]
    return _RELEASED_AS.get(digest, digest)
