"""A bot from the command line, written out again as a line of a config."""

import json
import re
from collections.abc import Mapping
from typing import Any

from arena.documents.document import Document, spelled
from arena.documents.nodes import Node
from arena.tournament.config.values import scalar


def keys_of(bot: str) -> dict[str, Any]:
    """The keys that a config needs for a bot that the command line has named."""
    if not bot.startswith("{"):
        return {"path": bot}
    document = Document("the command line", numbered=False)

    def text(node: Node) -> Any:
        if node.kind == "mapping":
            return {key: text(value) for key, (_, value) in document.mapping(node).items()}
        return list(map(text, node.items)) if node.kind == "list" else node.value

    fields = document.mapping(document.parse(bot), spelled)
    return {key: text(value) for key, (_, value) in fields.items() if not value.empty}


def flow_yaml(value: object) -> str:
    """YAML on one line. Text is quoted wherever a config might read it as something else."""
    if isinstance(value, Mapping):
        items = ", ".join(f"{flow_yaml(key)}: {flow_yaml(item)}" for key, item in value.items())
        return f"{{{items}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow_yaml, value))}]"
    if isinstance(value, str) and _needs_no_quotes(value):
        return value
    return json.dumps(value, ensure_ascii=False)


def _needs_no_quotes(text: str) -> bool:
    is_word = re.fullmatch(r"\w[\w./@-]*", text) is not None
    return is_word and scalar(text) == text and text.lower() != "null"
