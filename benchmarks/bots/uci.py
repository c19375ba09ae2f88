"""A chess engine that is as trivial as the others: it plays one long legal game by heart."""

import sys
from pathlib import Path

moves = Path(__file__).with_name("uci-moves.txt").read_text().split()
ply = 0
for line in sys.stdin:
    words = line.split()
    if words[0] == "position":
        ply = max(len(words) - 3, 0)
    elif words[0] == "go":
        print(f"info depth 1 score cp 0 pv {moves[ply]}\nbestmove {moves[ply]}", flush=True)
    elif words[0] == "uci":
        print("id name trivial\nuciok", flush=True)
    elif words[0] == "isready":
        print("readyok", flush=True)
    elif words[0] == "quit":
        break
