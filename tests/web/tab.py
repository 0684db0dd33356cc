from devtools.browser import BrowserTab


class Tab(BrowserTab):
    """A blank tab, with the further actions that the tests need."""

    def __init__(self, browser, **page_options):
        super().__init__(browser, "about:blank", **page_options)

    def leave_and_discard_network_errors(self):
        """End a test that makes requests fail. Leaving the page stops further failures."""
        self.page.goto("about:blank")
        self.errors[:] = [error for error in self.errors if "Failed to load resource" not in error]

    def locate_items(self, items):
        """Return the positions of items on the canvas. One without a position is at NaN."""
        self.locate_item(items[0])
        return self.page.evaluate("(names) => names.map(sonomap.locate)", items)

    def hover_item(self, item):
        self.page.mouse.move(*self.locate_item(item))

    def press_key(self, key):
        self.page.keyboard.press(key)

    def submit_text(self, label, text):
        self.page.get_by_label(label).fill(text)
        self.press_key("Enter")

    def search_for(self, text):
        self.page.get_by_label("Search").fill(text)

    def get_listed_names(self, section_name):
        return self.get_section(section_name).locator(".name")

    def get_notifications(self):
        return self.page.get_by_role("status")

    def download_file(self, locator):
        """Click ``locator``, and return the path of the file that it downloads."""
        with self.page.expect_download() as download:
            locator.click()
        return download.value.path()
