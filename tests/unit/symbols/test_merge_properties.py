"""Two sides edit a model of a module at random. The merge of their texts is the merge of their models."""

import ast
import copy
import random

import pytest

from weft_ls.symbols import conflicts, merge

MODULES = ("alpha", "beta", "gamma")
SEEDS = range(200)


def start():
    """Imports by module, and definitions: a number is a function's result, a dict a class's methods."""
    imports = {module: [f"{module}_{number}" for number in (2, 4)] for module in MODULES}
    classes = {
        name: {f"{name.lower()}{number}": 10 * len(name) + number for number in range(2)}
        for name in ("K", "Ll")
    }
    return imports, {"f0": 0, "K": classes["K"], "f1": 1, "f2": 2, "Ll": classes["Ll"], "f3": 3}


def written(model, is_wrapped):
    imports, definitions = model
    lists = {
        module: "(\n" + "".join(f"    {name},\n" for name in names) + ")" if is_wrapped else ", ".join(names)
        for module, names in imports.items()
        if names
    }
    header = "".join(f"from {module} import {names}\n" for module, names in lists.items())
    return "\n\n".join(['"""A module."""\n\nimport os\n' + header, *map(definition, definitions.items())])


def definition(item, indent=""):
    name, value = item
    if isinstance(value, dict):
        methods = [definition(method, "    ") for method in value.items()]
        return "\n".join([f'class {name}:\n    """A class."""\n', *methods])
    return f"{indent}@marked\n{indent}def {name}():\n{indent}    return {value}\n"


def edited(base, side, chance, *, may_move):
    imports, definitions = model = copy.deepcopy(base)
    for step in range(chance.randint(1, 4)):
        names = imports[module := chance.choice(MODULES)]
        scope = chance.choice([definitions, *(v for v in definitions.values() if isinstance(v, dict) and v)])
        items, value = list(scope.items()), chance.randrange(100, 10**9)
        at = chance.randrange(len(items))
        match chance.choice(["import", "unimport", "add", "add", "remove", "change", "move"]):
            case "import":
                names[:] = sorted({*names, f"{module}_{chance.choice((1, 3, 5))}"})
            case "unimport":
                del names[at % 2 : at % 2 + 1]
            case "add":
                name = chance.choice([f"{side}{step}"] * 5 + ["shared"])
                items.insert(chance.choice([at, len(items)]), (name, value))
            case "remove":
                del items[at]
            case "change" if not isinstance(items[at][1], dict):
                items[at] = items[at][0], value
            case "move" if may_move:
                items.insert(chance.randrange(len(items)), items.pop(at))
        scope.clear()
        scope.update(items)
    return model


def facts(model):
    imports, definitions = model
    found = {name: module for module, names in imports.items() for name in names}
    for name, value in definitions.items():
        is_class = isinstance(value, dict)
        found[name] = "class" if is_class else value
        found |= {f"{name}.{method}": result for method, result in value.items()} if is_class else {}
    return found


def read(text):
    def definitions(body):
        return {
            node.name: definitions(node.body) if isinstance(node, ast.ClassDef) else node.body[0].value.value
            for node in body
            if isinstance(node, ast.ClassDef | ast.FunctionDef)
        }

    body = ast.parse(text).body
    statements = [node for node in body if isinstance(node, ast.ImportFrom)]
    return {node.module: [alias.name for alias in node.names] for node in statements}, definitions(body)


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_merge_is_the_merge_of_the_models(is_wrapped):
    outcomes = set()
    for seed in SEEDS:
        chance = random.Random(f"{seed}{is_wrapped}")
        base = start()
        models = base, *(edited(base, side, chance, may_move=side == "ab"[seed % 2]) for side in "ab")
        was, ours, theirs = map(facts, models)
        values = {name: {ours.get(name), theirs.get(name)} for name in was | ours | theirs}
        values = {name: (found - {was.get(name)}) or found for name, found in values.items()}
        meant = {name: next(iter(found)) for name, found in values.items() if found != {None}}
        disputed = {name for name, found in values.items() if len(found) > 1}
        orphans = {name for name in meant if "." in name and name.partition(".")[0] not in meant}
        texts = [written(model, is_wrapped) for model in models]
        merged = merge("a.py", *texts)
        outcomes.add(merged is None)
        if disputed | orphans:
            assert merged is None, seed
            assert disputed <= conflicts("a.py", *texts) <= disputed | orphans, seed
            continue
        assert merged is not None, seed
        assert facts(read(merged)) == meant, seed
        # Written anew, it has the same bytes: so nothing is there twice, and no blank line is off.
        assert written(read(merged), is_wrapped) == merged, seed
    assert outcomes == {False, True}
