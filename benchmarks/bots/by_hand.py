"""The first legal action, with nothing but the standard library."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        stateless = message["options"].get("stateless", False)
        print(json.dumps({"type": "ready", "stateless": stateless}), flush=True)
        think = message["options"].get("think", 0)
    elif message["type"] == "act":
        if think:
            from time import process_time

            until = process_time() + think
            while process_time() < until:
                pass
        print(json.dumps({"id": message["id"], "action": message["legal"][0]}), flush=True)
