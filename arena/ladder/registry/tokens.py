"""Tokens, of which only hashes are kept, and the personal links that hold them."""

import secrets
from hashlib import sha256


def new_token() -> str:
    # The prefix keeps a spreadsheet from reading it as a number or a formula.
    return "ea" + secrets.token_hex(24)


def hashed(token: str) -> str:
    """A token's hash. Tokens are too long to guess, so it needs no salt and need not be slow."""
    return sha256(token.encode(errors="replace")).hexdigest()


def link(url: str, token: str) -> str:
    return f"{url}/enter/{token}"
