"""Tokens, of which only hashes are kept, and the personal links that hold them."""

import secrets
from hashlib import sha256


def new_token() -> str:
    return "ea" + secrets.token_hex(24)  # which a spreadsheet takes for neither number nor formula


def hashed(token: str) -> str:
    """A token is too long to guess, so it needs neither salt nor a slow hash."""
    return sha256(token.encode(errors="replace")).hexdigest()


def link(url: str, token: str) -> str:
    return f"{url}/enter/{token}"
