"""Driving the page in Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

_TIMEOUT_MILLISECONDS = 60_000
_CHROMIUM_FLAGS = ("--enable-unsafe-swiftshader", "--disable-background-networking", "--mute-audio")
_PAGE_OPTIONS = frozendict(
    viewport={"width": 1280, "height": 720}, reduced_motion="reduce", color_scheme="dark"
)

# Records each playback by wrapping the browser's audio APIs, independently of the page's code.
# `previews` has the Web Audio sources, with their latency in milliseconds since the last pointer
# move. `playbacks` has the media elements, with their start as a fraction of the duration.
_AUDIO_RECORDER_SCRIPT = """
window.previews = [];
addEventListener("pointermove", (event) => (window.pointerMoveTime = event.timeStamp), true);
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...args) {
  const latency = performance.now() - window.pointerMoveTime;
  previews.push({ buffer: this.buffer, latency, state: this.context.state });
  return start.apply(this, args);
};
window.playbacks = [];
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  const record = () =>
    playbacks.push({ startFraction: this.currentTime / this.duration, source: this.src });
  this.addEventListener("playing", record, { once: true });
  return play.call(this);
};
"""
_POLLING_SCRIPT = """async ([argument, timeout]) => {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; ) {
    const result = (%s)(argument);
    if (result) return result;
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  throw Error(`The condition was still false after ${timeout} ms.`);
}"""


@contextmanager
def launch_chromium(*flags):
    """Yield the system's Chromium, or else Playwright's own, in headless mode."""
    executable_path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable_path, args=[*_CHROMIUM_FLAGS, *flags]
        )
        yield browser
        browser.close()


class BrowserTab:
    """The page at ``url``. ``errors`` collects its console errors and uncaught exceptions."""

    def __init__(self, browser, url, **page_options):
        self.page = browser.new_page(**(_PAGE_OPTIONS | page_options))
        self.errors = []
        expect.set_options(timeout=_TIMEOUT_MILLISECONDS)
        self.page.set_default_timeout(_TIMEOUT_MILLISECONDS)
        self.page.add_init_script(_AUDIO_RECORDER_SCRIPT)
        self.page.on("console", self._record_console_error)
        self.page.on("pageerror", lambda error: self.errors.append(error.message))
        self.page.goto(url)

    def _record_console_error(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def wait_until(self, function_source, argument=None):
        """Call a JavaScript function until it returns a truthy value, and return that value.

        Playwright's ``wait_for_function`` uses ``eval``, which the page's security policy forbids.
        """
        script = _POLLING_SCRIPT % function_source
        return self.page.evaluate(script, [argument, _TIMEOUT_MILLISECONDS])

    def locate_item(self, item):
        """Wait until ``item`` is on the map, and return its viewport coordinates in pixels."""
        x, y = self.wait_until("(name) => window.sonomap?.locate(name)", item)
        box = self.page.locator("#surface").bounding_box()
        return box["x"] + x, box["y"] + y

    def click_item(self, item):
        self.page.mouse.click(*self.locate_item(item))

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def get_section(self, name):
        return self.page.get_by_role("region", name=name)

    def open_panel(self, name):
        self.page.locator("nav").get_by_role("button", name=name, exact=True).click()

    def enable_sound(self):
        """Give the user gesture that the browser's autoplay policy requires."""
        self.page.get_by_role("heading", level=1).click()
        expect(self.get_button("Click to enable sound")).to_have_count(0)

    def count_previews(self):
        return self.page.evaluate("previews.length")

    def wait_for_preview(self, action):
        """Call ``action``, and return the duration in seconds of the preview that it starts."""
        previous_count = self.count_previews()
        action()
        return self.wait_until(
            "(count) => previews.length > count && previews.at(-1).buffer.duration", previous_count
        )

    def select_rectangle(self, left, top, right, bottom):
        """Drag the lasso through the four corners, which are viewport coordinates in pixels."""
        mouse = self.page.mouse
        self.page.keyboard.down("Shift")
        mouse.move(left, top)
        mouse.down()
        for corner in ((right, top), (right, bottom), (left, bottom)):
            mouse.move(*corner, steps=2)
        mouse.up()
        self.page.keyboard.up("Shift")
