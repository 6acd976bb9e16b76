"""What Sphinx is given: each notebook with its records as HTML, and the front page."""

import base64
import math
import re
import struct
from mimetypes import guess_extension
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

import nbformat
from nbformat.v4 import new_markdown_cell

from helpers._util.markdown import literal
from helpers.publish.book._frames import Frame
from helpers.publish.book._html import parts
from helpers.publish.scoreboard import tally
from helpers.saved.notebook import Notebook
from helpers.saved.places import FOLDER
from helpers.saved.records import CHORE, CLAIM, FIGURE, SCOREBOARD, SOLUTION, SUMMARY

_WORDS_A_MINUTE = 150  # of technical prose and open code
UNFOLDED = "unfolded"  # the tag of a cell that can be folded, but starts open


def front_page(notebooks: list[Notebook], source: Path) -> str:
    contents = "\n".join(f"{_numbered(n).replace('<', '‹')} <{n.page}>" for n in notebooks)
    contents += "".join(f"\ndocs/{page.stem}" for page in sorted(source.glob("docs/*.md")))
    blocks = ["# Margin Notes", _raw(parts.opening(tally(notebooks)))]
    for notebook in notebooks:
        cells = [(cell, "".join(cell["source"])) for cell in notebook.cells]
        read = (text for cell, text in cells if CHORE not in cell["metadata"].get("tags", ()))
        minutes = 5 * math.ceil(len(" ".join(read).split()) / _WORDS_A_MINUTE / 5)
        blocks += [_raw(parts.anchor(notebook.name)), f"## {literal(_numbered(notebook))}"]
        blocks += [_raw(parts.credit(notebook, minutes))]
        blocks += [text for cell, text in cells if SUMMARY in cell["metadata"].get("tags", ())]
        blocks += [_raw(parts.scoreboard(notebook.claims, f"{notebook.page}.html"))]
    return "\n\n".join([*blocks, f"```{{toctree}}\n:hidden:\n\n{contents}\n```\n"])


def _numbered(notebook: Notebook) -> str:
    return " ".join([*re.findall(r"^\d+(?=_)", notebook.name), notebook.title])


def sources(notebook: Notebook, frames: dict[str, list[Frame]]) -> dict[str, bytes]:
    """Its page, and the pictures and docs that its prose uses. `frames` has each figure's pictures."""
    files = dict[str, bytes]()
    source = nbformat.reads(notebook.content.decode(), as_version=4)
    cells = [new_markdown_cell(_raw(parts.downloads(notebook)))]
    if not (source.cells and source.cells[0].source.startswith("# ")):
        cells.append(new_markdown_cell(f"# {notebook.name}"))
    tagged = any(cell.metadata.get("tags") for cell in source.cells)
    inside, untagged = False, {r["cell"] for r in notebook.figures + notebook.claims if not tagged}
    for index, cell in enumerate(source.cells):
        if inside != (inside := SOLUTION in cell.metadata.get("tags", ())):
            cells.append(new_markdown_cell(_raw(parts.solution(inside))))
        if cell.cell_type == "code":
            # Notebooks of the first release have no tags, but their figures and claims have records.
            chore = CHORE in cell.metadata.get("tags", ()) or index in untagged
            cell.metadata = {"tags": [CHORE] if chore else [CHORE, UNFOLDED]}
            cell.outputs = [_output(output, notebook, frames) for output in cell.outputs]
        for name, kinds in cell.pop("attachments", {}).items():
            [(kind, content), *_] = kinds.items()
            path = f"pictures/{uuid5(NAMESPACE_URL, content).hex}{guess_extension(kind)}"
            cell.source = re.sub(f"attachment:({re.escape(name)}|{quote(name)})", path, cell.source)
            files[path] = base64.b64decode(content)
        if linked := _docs(cell.source):
            files |= linked
            cell.source = cell.source.replace("](../docs/", "](docs/")
        cells += [new_markdown_cell(_raw(parts.anchor(f"cell-{index}"))), cell]
    cells += [new_markdown_cell(_raw(parts.solution(False)))] * inside
    for index, cell in enumerate(cells):
        cell.id = str(index)
    language = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    page = nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=language))
    return files | {f"{notebook.page}.ipynb": page.encode()}


def _docs(text: str) -> dict[str, bytes]:
    """Those of our docs that `text` links to, and those that they link to in turn."""
    link = r"\]\({}([\w-]+\.md)"
    found, names = dict[str, bytes](), re.findall(link.format(r"\.\./docs/"), text)
    for name in names:
        if (doc := f"docs/{name}") not in found and (FOLDER.parent / doc).is_file():
            found[doc] = (FOLDER.parent / doc).read_bytes()
            names += re.findall(link.format(""), found[doc].decode())
    return found


def _raw(html: str) -> str:
    """Markdown that puts `html` into the page as it is."""
    return f"```{{raw}} html\n{' '.join(html.split())}\n```"


def _output(output: Any, notebook: Notebook, frames: dict[str, list[Frame]]) -> Any:
    metadata = output.get("metadata", {})
    if figure := metadata.get(FIGURE):
        pictures = frames[figure["name"]]
        size = struct.unpack(">II", pictures[0].png[16:24])  # from the PNG's header
        html = parts.figure(notebook, figure, pictures, size)
    elif claim := metadata.get(CLAIM):
        html = parts.claim(next(c for c in notebook.claims if claim.items() <= c.items()))
    elif ids := metadata.get(SCOREBOARD):
        claims = {claim["id"]: claim for claim in notebook.claims}
        html = parts.scoreboard([claims[name] for name in ids if name in claims], "")
    else:
        return output
    return nbformat.v4.new_output("display_data", {"text/html": html})
