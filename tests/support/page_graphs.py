"""The graphs that the page is tested on."""

DEMO = "page demo"
ODD = 'odd "graph" \'\\u0022 <i>'
ODD_LABELS = [
    "smith, john",
    'it\'s "quoted"',
    "<img src=x onerror=alert(1)>",
    "back\\slash\\",
    "\\u0022 \\u005c\\\\u0027",
    "a&cue=b#c+d %41",
    "$cue ${x} `y` {z}",
    "\x1b[31mred\u202edesrever",
    "猫 🐈 مرحبا",
    "__proto__",
    "long " * 150 + "label",
]
