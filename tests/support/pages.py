import re

from servers import ROOT


def code_of(page, language):
    """The blocks of one language in a page of the docs, in order."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert blocks
    return "\n".join(blocks)
