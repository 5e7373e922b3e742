"""How much a corpus may ask of the loader. Each is well above real use; docs/data.md lists them."""

MAX_LABELS_PER_IMAGE = 1000
MAX_EDGES = 200_000_000  # counting takes 16 bytes for each
MAX_LINE_CHARACTERS = 16 * 2**20
MAX_DOCUMENT_BYTES = 64 * 2**20  # of a .pkb or XML file, which describes one image
MAX_PICKLE_BYTES = 256 * 2**20
MAX_JSON_DEPTH = 64

UNPACKED_ALLOWANCE = 64 * 2**20  # a compressed file may stand for this, plus so many times its size
UNPACKED_RATIO = 200
