from pathlib import Path

import pytest

from tests.web.items import KICK

pytestmark = pytest.mark.browser

AXE_PATH = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_violation(project, open_page, theme):
    project.update(labels="folders")
    tab = open_page(project, color_scheme=theme)
    tab.click_item(KICK)
    tab.press_key("a")
    tab.page.evaluate(AXE_PATH.read_text("utf-8"))
    for panel in ("Item", "Filter", "List", "Label", "Playlist", "Maps"):
        tab.open_panel(panel)
        violations = tab.page.evaluate("axe.run().then((result) => result.violations)")
        serious_violations = {
            violation["id"]: violation["nodes"][0]["html"]
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        }
        assert serious_violations == {}, panel
