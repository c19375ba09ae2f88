"""The script of a generated notebook gives the same bot as a plain run of all its cells."""

from random import Random

import pytest

from arena.submissions.notebooks.cells import Notebook
from arena.submissions.notebooks.script import write_script

START = """\
import copy, functools, heapq, json, random
import numpy as np
from arena import Bot
random.seed(1)

class Model:
    made = []
    def __init__(self, table=None):
        self.bar = 0
        self.table = [0] if table is None else table
    def fit(self, rounds):
        self.bar += rounds
        return [0.5] * rounds
    def predict(self):
        return self.bar
    def score(self):
        self.table[0] += 1
        return 1
    def register(self):
        self.made.append(self.bar)
    @property
    def ticket(self):
        self.bar += 1
        return self.bar
    def __call__(self):
        self.bar *= 2
        return 0

class Optimiser:
    def __init__(self, model):
        self.model = model
    def nudge(self):
        self.model.bar += 7
        return self

def grow(table):
    table.append(len(table))
    return len(table)

def indirectly(table):
    return later(table)

def later(table):
    return grow(table)

def bump():
    global n
    n += 1
    return n

def current():
    return a

def counter():
    count = 0
    def tick():
        nonlocal count
        count += 1
        return count
    return tick

def remember(value, seen=[]):
    seen.append(value)
    return len(seen)

def steps():
    while True:
        yield m.fit(1)
"""
NAMES = {
    "a": "[1]",
    "b": "[2]",
    "n": "0",
    "k": "1",
    "m": "Model()",
    "o": "Model()",
    "opt": "Optimiser(Model())",
    "box": "{'list': [3], 'model': Model()}",
    "w": "np.zeros(2)",
    "v": "np.ones(2)",
    "f": "lambda: 0",
    "it": "iter(range(999))",
}
# L and M stand for any list and any model, and N for any number.
STATEMENTS = """
L = [N] ; L = L ; L = list(L) ; L = copy.deepcopy(L) ; L = current() ; L = L + L ; L, N = L, N
L = M.table ; L = box['list'] ; L = L if N else L ; L = max([L, L], key=len)
L.append(N) ; L[0] = N ; L += [N] ; L[0] += 1 ; x = grow(L) ; x = indirectly(L) ; print(grow(L))
x = [grow(t) for t in (L, L)] ; x = list(map(grow, [L])) ; heapq.heappush(L, N) ; x = L.sort()
x = list(map(lambda t: t.append(1), [L])) ; random.shuffle(L) ; x = current().append(5)
for t in L, L:|    t.append(N) ; box['list'] = L ; box['list'].append(N) ; box.update(list=L)
x = box.setdefault('list', []).append(1) ; for t in box.values():|    x = t
M = Model() ; M = Model(L) ; M = M ; M = box['model'] ; M = opt.model ; M = opt.nudge().model
losses = M.fit(2) ; M.fit(1) ; x = M.score() ; x = M.ticket ; x = M() ; M.register() ; M.bar = N
x = Model.fit(M, 1) ; setattr(M, 'bar', N) ; x = getattr(M, 'fit')(1) ; M.table = L
M.table.append(N) ; box['model'] = M ; assert M.fit(1) ; x = f'{M.fit(1)}' ; vars(M)['bar'] = 9
opt = Optimiser(M) ; opt.model = M ; for _ in range(2):|    loss = opt.nudge()
if __name__ == '__main__':|    M.fit(3) ; try:|    M.fit(1)|except ValueError:|    pass
N = M.predict() ; N = len(L) ; N += 1 ; x = bump() ; N = remember(0) ; x = remember(1)
N = random.randrange(99) ; x = random.random() ; if N:|    N = 5 ; x = [(N := 4) for _ in 'a']
f = counter() ; f = M.score ; f = functools.partial(grow, L) ; f = lambda: M.fit(1)[0] ; f = bump
x = f() ; N = f() ; it = steps() ; it = iter(range(5, 999)) ; x = next(it) ; N = len([next(it)])
x = list(zip('ab', it)) ; v = w[:] ; w = v.reshape(2) ; v = w * 2 ; v += 1 ; w[0] = N
x = np.add(w, 1, out=w) ; np.copyto(w, v) ; exec('n = 8') ; globals()['k'] = 6
json.dump(L, open('t.json', 'w')) ; with open('t.json') as file:|    L = json.load(file)
print(L, M.predict()) ; x = sum(L) ; x = sorted(L)
"""
TEMPLATES = [one.strip() for line in STATEMENTS.strip().splitlines() for one in line.split(" ; ")]
VALUES = "a b n k m.bar o.table m.made opt.model.bar box['list'] w.tolist() f()".split()  # noqa: SIM905


def generated(rng):
    def statement():
        choices = {"L": ["a", "b"], "M": ["m", "o"], "N": ["n", "k"], "|": ["\n"]}
        template = rng.choice(TEMPLATES).replace("Model", "#").replace("None", "@")
        text = "".join(rng.choice(choices.get(letter, [letter])) for letter in template)
        return text.replace("#", "Model").replace("@", "None")

    cells = ["\n".join(statement() for _ in range(rng.randint(1, 3))) for _ in range(8)]
    bot = f"class Mine(Bot):\n    def play(self, view):\n        return {rng.choice(VALUES)}"
    cells.insert(rng.randint(0, len(cells)), bot)
    names = "\n".join(f"{name} = {value}" for name, value in NAMES.items())
    return [START, names, "json.dump([0], open('t.json', 'w'))", *cells]


def played(pieces):
    names = {"__name__": "__main__"}
    for piece in pieces:
        exec(piece, names)
    return names["Mine"]().play(None)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_bot_is_the_one_that_run_all_gives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shortened = 0
    for seed in range(80):
        cells = generated(Random(seed))
        notebook = Notebook("a.ipynb", dict(enumerate(cells, 1)))
        script = write_script(notebook, {}).text
        expected = played(cells)
        (tmp_path / "t.json").unlink()
        assert played([script]) == expected, "\n".join([f"seed {seed}", *cells[3:]])
        shortened += any(cell not in script for cell in cells[3:])
    assert shortened > 60
