"""The two cognitive learners as plain loops over people and trials, against which the fast path is held."""

import numpy as np

from yoked_machine.learners.recognition.memory import ABILITIES, ABILITY_SHARES


def plain_predictor(learner, held, people):
    """Takes what `BlockPredictor` takes and gives what it gives."""
    memory = {"associative": Associations, "hypothesis": Guesses}[learner]

    def one_setting(values):
        return [
            sum(share * take(memory, values, ability, block) for ability, share in abilities)
            for person in people
            for block in person
            for abilities in [zip(ABILITIES, ABILITY_SHARES, strict=True)]
        ]

    def predict(values):
        settings = (dict(zip(values, each, strict=True)) for each in zip(*values.values(), strict=True))
        return np.array([np.concatenate(one_setting({**held, **setting})) for setting in settings])

    return predict


def alike(distances, confusion):
    return 1 / (1 + (distances.astype(float) / confusion) ** 16)


def take(memory, v, ability, block):
    words_alike = alike(block.word_distances, v["word_confusion"])
    pictures_alike = alike(block.picture_distances, v["picture_confusion"])
    learner = memory(v, np.exp(v["spread"] * ability), block)
    words_met = pictures_met = clock = 0
    predicted = []
    for screen in block.screens:
        task, rows, columns = screen.task, list(screen.words), list(screen.pictures)
        words_met, pictures_met = max([words_met, *rows]), max([pictures_met, *columns])
        words, pictures = words_alike[rows], pictures_alike[columns]
        words[:, words_met + 1 :] = pictures[:, pictures_met + 1 :] = 0
        learner.table *= (1 + max(screen.time_s - clock, 0) / 3600) ** -v["forgetting"]
        clock = max(clock, screen.time_s)
        if task not in ("choice", "rejection"):
            learner.table *= 1 - v["decay"]
        if task == "rejection":
            learner.table *= 1 - np.outer(words, pictures)
        elif task in ("study", "choice"):
            learner.study(task, rows, columns, words, pictures, 1 if task == "study" else v["test_learning"])
        else:
            weight = 0 if task == "match" or v["own_answers"] else v["test_learning"]
            chances = learner.test(task, rows, columns, words, pictures, weight)
            if screen.options:
                predicted += list((1 - v["lapse"]) * chances + v["lapse"] / len(chances))
    return np.array(predicted)


class Associations:
    def __init__(self, v, ability, block):
        self.v, self.ability = v, ability
        self.table = np.zeros((len(block.word_distances), len(block.picture_distances)))

    def study(self, task, rows, columns, words, pictures, weight):
        if rows and columns:
            self.learn(rows, columns, self.odds(words, pictures), weight)
        heard, seen = words.max(axis=0, initial=0), pictures.max(axis=0, initial=0)
        self.table *= 1 - weight * self.v["extinction"] * np.abs(heard[:, None] - seen)

    def test(self, task, rows, columns, words, pictures, weight):
        odds = self.odds(words, pictures)
        self.learn(rows, columns, odds, weight)
        odds = np.array([odds.item() * np.exp(self.v["yes_bias"]), 1]) if task == "match" else odds.ravel()
        return odds / odds.sum()

    def odds(self, words, pictures):
        strength = words @ self.table @ pictures.T
        other_pictures = (words @ self.table.sum(axis=1))[:, None] - strength
        other_words = pictures @ self.table.sum(axis=0) - strength
        competitors = ((1 + other_pictures) * (1 + other_words)) ** self.v["competition"]
        return ((1 + strength) / competitors) ** self.v["focus"]

    def learn(self, rows, columns, attention, weight):
        for _ in range(2):
            attention = attention / attention.sum(axis=1, keepdims=True)
            attention = attention / np.maximum(attention.sum(axis=0), 1)
        rate = self.ability * self.v["learning_rate"] / attention.size ** (self.v["load"] / 2)
        self.table[np.ix_(rows, columns)] += weight * rate * attention


class Guesses:
    def __init__(self, v, ability, block):
        self.v, self.distances, self.heard = v, block.word_distances, 0
        self.table = np.zeros((len(block.word_distances), len(block.picture_distances)))
        confirmed = 1 - (1 - v["recall"]) * (1 - v["confirmation"])
        self.new, self.confirmed = (p * ability / (p * ability + 1 - p) for p in (v["recall"], confirmed))

    def study(self, task, rows, columns, words, pictures, weight):
        if rows:
            self.learn(rows, columns, words, *self.recall(task, rows, words, pictures), weight)

    def test(self, task, rows, columns, words, pictures, weight):
        guess, _, found, free = recalled = self.recall(task, rows, words, pictures)
        any_guess, known, free = guess.sum(axis=1), found.ravel(), free.ravel()
        if task == "AR":
            known, free = known / max(known.sum(), 1), self.open(any_guess - known)
        chances = known + max(1 - known.sum(), 0) * free / free.sum()
        self.learn(rows, columns, words, *recalled, weight * chances[:, None] if task == "AR" else weight)
        if task == "match":
            odds = free[0] * np.exp(self.v["yes_bias"])
            yes = known[0] + max(1 - any_guess[0], 0) * odds / (1 + odds)
            return np.array([yes, 1 - yes])
        return chances

    def recall(self, task, rows, words, pictures):
        nearest = self.distances[rows, : self.heard + 1].argmin(axis=1)
        confusion = self.v["word_confusion"] * (1 if task == "study" else self.v["leniency"])
        guess = alike(self.distances[rows, nearest], confusion)[:, None] * self.table[nearest]
        seen_as = pictures / np.maximum(pictures.sum(axis=0), 1)
        taken = self.table @ seen_as.T
        free = np.array([self.open(1 - (1 - (1 - word)[:, None] * taken).prod(axis=0)) for word in words])
        return guess, seen_as, guess @ seen_as.T, free

    def learn(self, rows, columns, words, guess, seen_as, found, free, weight):
        self.table[rows], self.heard = guess, max(self.heard, *rows)
        if columns:
            kept = self.v["persistence"] * guess * (1 - seen_as.sum(axis=0))
            without = np.maximum(1 - found.sum(axis=1) - kept.sum(axis=1), 0)
            proposed = free * (without / free.sum(axis=1))[:, None]
            kept[:, columns] += self.confirmed * found + self.new * proposed
            replaced = weight * words / np.maximum(words.sum(axis=0), 1)
            self.table = (1 - replaced.sum(axis=0))[:, None] * self.table + replaced.T @ kept

    def open(self, taken):
        return np.maximum(1 - self.v["exclusivity"] * taken, 0) + 1e-4
