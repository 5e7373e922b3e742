"""Three seaside images, and ways to write them as files."""

from tests.support.samples import images_of

IMAGES = [{"boat", "sea", "gull"}, {"sea", "rock"}, {"boat", "rope", "rock"}]
LABELS = ["boat", "gull", "rock", "rope", "sea"]
PAIRS = [(at, label) for at, own in enumerate(IMAGES) for label in sorted(own)]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def each_image(row, header=""):
    return lines(header, *(row(f"p{at}.png", sorted(own)) for at, own in enumerate(IMAGES))).lstrip()


def each_pair(row, header=""):
    return lines(header, *(row(f"p{at}.png", label, n) for n, (at, label) in enumerate(PAIRS))).lstrip()


def hot(no="0", yes=("1",), mark=","):
    return lambda own: mark.join(
        yes[at % len(yes)] if label in own else no for at, label in enumerate(LABELS)
    )


LISTS = each_image(lambda image, own: f"{image},{'|'.join(own)}", "image,tags")
ARFF = "% Made today\n@RELATION 'sea{}'\n\n{}\n@DATA\n"
ATTRIBUTES = lines(*(f"@attribute '{label}' {{0, 1}}" for label in LABELS))


def label_sets(corpus):
    return list(images_of(corpus).values())
