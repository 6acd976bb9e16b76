"""What a rerun changed: the old and the new value of each measurement and verdict that moved."""

from collections.abc import Iterator
from difflib import unified_diff
from typing import Any

from helpers.saved.notebook import Notebook
from helpers.saved.records import CLAIM, FIGURE

_SIDES = {"-": "was", "+": "now"}


def text(saved: list[Notebook], rerun: list[Notebook]) -> str:
    """The verdicts come last, where a long list of measurements cannot bury them."""
    originals = {notebook.name: notebook for notebook in saved}
    moved, flipped = list[str](), list[str]()
    for after in rerun:
        before = originals[after.name]
        moved += _outputs(before, after)
        old, new = ({claim["id"]: claim for claim in n.claims} for n in (before, after))
        for name, claim in (old | new).items():
            was, now = (side.get(name, {"label": "not made"}) for side in (old, new))
            lines = _differences(was.get("evidence", ""), now.get("evidence", ""))
            if was["label"] != now["label"]:
                flipped += [f"  {name}: {was['label']} -> {now['label']}"]
                flipped += [f"    {claim['claim']}", *lines]
            elif lines:
                moved += [f"  {name}: still {now['label']}", *lines]
    report = ["Measurements that moved:", *moved] if moved else []
    if flipped:
        return "\n".join([*report, "Verdicts that changed from the saved ones:", *flipped])
    return "\n".join([*report, "No verdict changed from the saved ones."])


def _outputs(before: Notebook, after: Notebook) -> Iterator[str]:
    """Figures, tables and printed text. A cell with nothing saved has nothing to compare."""
    for old, new in zip(before.cells, after.cells):
        tags = new["metadata"].get("tags", ())
        if old.get("execution_count") and "nbval-ignore-output" not in tags:
            records = (output.get("metadata", {}).get(FIGURE) for output in new["outputs"])
            figures = "".join(f", {record['name']}" for record in records if record)
            if lines := _differences(_shown(old), _shown(new)):
                yield from (f"  {after.name}, cell {new['execution_count']}{figures}", *lines)


def _shown(cell: dict[str, Any]) -> str:
    outputs = (output for output in cell["outputs"] if CLAIM not in output.get("metadata", {}))
    texts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
    return "\n".join("".join(text) for text in texts)


def _differences(old: str, new: str) -> list[str]:
    was, now = ([line.strip() for line in text.splitlines() if line.strip()] for text in (old, new))
    lines = list(unified_diff(was, now))[2:]  # after the two that would name the files
    return [f"    {_SIDES[line[0]]}: {line[1:]}" for line in lines if line[0] in _SIDES]
