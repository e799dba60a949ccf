"""How a change to an interface reads in a sentence."""

from weft_ls.references.changes import Change
from weft_ls.references.model import EXPORT, MODULE

_LONGEST_SIGNATURE = 300


def what_happened(change: Change) -> str:
    """`renamed total to sum_up in shop/cart.py`, to follow the name of whoever did it."""
    name = _shown(change.name)
    if change.name == MODULE:
        return f"deleted {change.path}"
    if change.new:
        old, new = _cut(change.old.signature), _cut(change.new.signature)
        return f"changed the signature of {name} in {change.path} from `{old}` to `{new}`"
    if change.new_name:
        return f"renamed {name} to {_shown(change.new_name)} in {change.path}"
    if change.name.startswith(EXPORT):
        return f"removed the export {name} from {change.path}"
    is_import = change.old.route is not None and change.old.route.module is not None
    return f"removed {'the import of ' if is_import else ''}{name} from {change.path}"


def symbol_of(change: Change) -> str:
    """The symbol at which the change is to be seen."""
    return _shown(change.new_name or change.name)


def _shown(name: str) -> str:
    return name.removeprefix(EXPORT).removeprefix("exports:")


def _cut(signature: str) -> str:
    return signature if len(signature) <= _LONGEST_SIGNATURE else f"{signature[:_LONGEST_SIGNATURE]}..."
