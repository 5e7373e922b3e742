"""Small vocabularies, and a lexicon's answers by name."""

import numpy as np

from reverie_server.words.lexicon import Lexicon

IMAGES = {
    "'the beach'": 1,
    "beach": 800,
    "bicycle": 300,
    "bird": 3,
    "bird - non-specific": 300,
    "boat - non-specific": 1900,
    "boat, fishing": 300,
    "bycicle carriage": 1,
    "c": 2,
    "c++": 5,
    "café": 30,
    "car": 170,
    "carton": 4,
    "cart": 700,
    "castle": 5000,
    "cat": 130,
    "coffee": 20,
    "coffee table": 800,
    "cog": 9,
    "computer": 290,
    "cup / mug": 110,
    "dog - non-specific": 660,
    "dog, foxhound": 26,
    "fishing": 170,
    "horse": 1300,
    "instrument, piano": 52,
    "keyboard": 70,
    "knife": 160,
    "man": 8000,
    "man, old": 230,
    "mother and child": 220,
    "mouse": 41,
    "piano": 2,
    "red carpet": 3,
    "riding": 500,
    "sofa": 1200,
    "switch": 600,
    "table": 4000,
    "tea pot": 24,
    "television receiver": 670,
    "television stand": 36,
    "traffic_light": 590,
    "trunk_(luggage)": 60,
    "trunk_(part_of_tree)": 120,
    "किताब": 7,
}
SYNONYMS = {"sofa": ["couch", "lounge"], "television receiver": ["television set", "tv"]}


class Vocabulary:
    def __init__(self, images=IMAGES, synonyms=SYNONYMS):
        self.labels = list(images)
        self.images = np.array(list(images.values()), np.int32)
        self.lexicon = Lexicon(self.labels, synonyms)

    def resolve(self, text):
        return self.lexicon.resolve(text, self.images).phrases

    def firsts(self, text):
        """Return each phrase's best label, or None."""
        return [phrase.matches[0].label if phrase.matches else None for phrase in self.resolve(text)]

    def suggest(self, text):
        return [match.label for match in self.lexicon.suggest(text, self.images)]

    def search(self, query, limit=20):
        return [self.labels[index] for index in self.lexicon.search(query, self.images, limit)]

    def complete(self, query, limit=20):
        return [self.labels[index] for index in self.lexicon.complete(query, self.images, limit)]

    def commoner(self, label):
        match = self.lexicon.commoner(self.labels.index(label), self.images)
        return match and match.label

    def answers(self, text):
        """Return all that is said of a text, with no index in it."""
        phrases = [
            (phrase.text, [(match.label, match.images, match.how, match.fit) for match in phrase.matches])
            for phrase in self.resolve(text)
        ]
        return phrases, self.suggest(text), self.search(text, 3), self.complete(text, 3)
