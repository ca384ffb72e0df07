"""Put the tables that the benchmark has saved into the docs, between the marks that name their part.

Example: python recipes/benchmark/update_docs.py exp/benchmark docs
"""

import re
from pathlib import Path
from typing import Annotated

from hushmm.base import log
from hushmm.cli.command import run_step

MARKED = re.compile(r"(?<=^<!-- part: )(\w+) -->\n.*?(?=^<!-- end -->$)", re.DOTALL | re.MULTILINE)


def main(tables: Annotated[Path, "folder of <part>.md"], docs: Annotated[Path, "folder of pages"]) -> None:
    def filled(marked: re.Match[str]) -> str:
        saved = tables / f"{marked[1]}.md"
        if not saved.exists():
            return marked[0]
        log(f"copying {saved}")
        return f"{marked[1]} -->\n{saved.read_text('utf-8')}\n"

    for page in sorted(docs.glob("*.md")):
        page.write_text(MARKED.sub(filled, page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    run_step(main)
