"""The page, as tests drive and read it."""

from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

PATIENCE = 60_000


class Explorer:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def __call__(self, selector):
        return self.page.locator(selector)

    def open(self, **state):
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}#{urlencode(state, doseq=True)}")
        expect(self("#graph option").first).to_be_attached()
        self.settle()

    def settle(self):
        expect(self("[aria-busy=true]")).to_have_count(0)

    def enter(self, selector, text):
        self(selector).fill(text)
        self(selector).press("Enter")

    def texts(self, selector):
        self.settle()
        return tuple(self(selector).all_text_contents())

    def card(self, solver):
        return self.texts(f".solver:has([value='{solver}']) .label")

    def drawn(self):
        return self.texts("#drawing .node > title")

    def state(self):
        return parse_qs(urlsplit(self.page.url).fragment)
