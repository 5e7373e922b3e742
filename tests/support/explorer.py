"""The page, as tests drive and read it."""

from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

PATIENCE = 60_000
_BOXES = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
_SPOT = """(group) => {
    const { x, y, width, height } = group.getBoundingClientRect();
    const shares = [0.5, 0.35, 0.65, 0.2, 0.8, 0.05];
    const points = shares.flatMap((down) => shares.map((across) => [x + across * width, y + down * height]));
    return points.find((point) => group.contains(document.elementFromPoint(...point)));
}"""
# Answers are held back after they have arrived, where cancelling cannot reach them.
_HOLD = """(words) => {
    const send = fetch, held = new Promise((resolve) => (window.release = resolve));
    window.fetch = async (address, options) => {
        const call = `${address} ${options.body}`;
        if (!words.some((word) => call.includes(word))) return send(address, options);
        const text = await (await send(address, { ...options, signal: null })).text();
        document.body.dataset.held = "";
        return { ok: true, text: () => held.then(() => text) };
    };
}"""


def shown(labels):
    """Return labels as the page writes them."""
    return tuple(label.replace("\x1b", "\\u001b").replace("\u202e", "\\u202e") for label in labels)


def overlap(a, b):
    """Whether two of `Explorer.boxes` share more than an edge."""
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 0.5 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0.5


class Explorer:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def __call__(self, selector):
        return self.page.locator(selector)

    def open(self, **state):
        """Go to an address, as by a link. Only the first call loads the page."""
        self.page.goto(f"{self.url}#{urlencode(state, doseq=True)}")
        self.page.wait_for_function("() => location.hash.includes('graph=')")
        self.settle()

    def reload(self):
        self.page.reload()
        expect(self("#graph option").first).to_be_attached()
        self.settle()

    def settle(self):
        self.page.evaluate("new Promise((resolve) => setTimeout(resolve))")
        self.page.wait_for_function("() => !document.querySelector('[data-working], [aria-busy=true]')")

    def enter(self, selector, text):
        self(selector).fill(text)
        self(selector).press("Enter")
        self.settle()

    def click(self, name, within="body"):
        """Click the first button of this name."""
        self(within).get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def hold_back(self, *words):
        """Delay, until `release`, the answers to calls whose path or request has one of these words."""
        self.page.evaluate(_HOLD, words)

    def release(self):
        self.page.evaluate("release()")
        self.settle()

    def texts(self, selector):
        self.settle()
        return tuple(self(selector).all_text_contents())

    def boxes(self, selector):
        self.settle()
        return self(selector).evaluate_all(_BOXES)

    def scene(self):
        return self.texts("#labels .label")

    def card(self, solver):
        return self.texts(f".solver:has([value='{solver}']) .label")

    def drawn(self):
        """Return the labels in the drawing of links."""
        return self.texts("#drawing .node > title")

    def pictured(self):
        """Return the picture's boxes by id, in fractions of its sides."""
        self.settle()
        return self.page.evaluate("""Object.fromEntries(
            [...document.querySelectorAll("#canvas [data-label]")].map((region) => {
                const { x, y, width, height } = region.querySelector("rect").getBBox();
                const { width: across, height: down } = region.ownerSVGElement.viewBox.baseVal;
                const box = [x / across, y / down, (x + width) / across, (y + height) / down];
                return [region.dataset.id, box];
            }),
        )""")

    def spot(self, id):
        """Return a point of the window at which this object is seen."""
        self.settle()
        return self(f"#canvas [data-id='{id}']").evaluate(_SPOT)

    def state(self):
        self.settle()
        return parse_qs(urlsplit(self.page.url).fragment)
