"""A trivariate t-test, which mask-assess does not have."""

import numpy as np

# Under one false alarm in 10^4 runs, for 10^8 triples.
THRESHOLD = 7.2


def distinct_weights(values):
    """The Hamming weight of the low byte, for each different word that varies. The
    other bytes would only add noise."""
    low = values.astype(np.uint8)
    first = {column.tobytes(): None for column in low.T if column.min() != column.max()}
    columns = np.array([np.frombuffer(column, np.uint8) for column in first])
    return np.array([bin(x).count("1") for x in range(256)], np.float32)[columns]


def welch(products, labels):
    zero, one = products[labels == 0], products[labels == 1]
    spread = np.sqrt(zero.var() / len(zero) + one.var() / len(one))
    return abs(zero.mean() - one.mean()) / max(spread, 1e-12)


def some_triple_leaks(folder, span=150):
    """Of the triples that lie within `span` different words. For each first word, the
    two others with the largest difference of means get the full test."""
    labels = np.load(folder / "labels.npy")
    samples = distinct_weights(np.load(folder / "values.npy"))
    signs = np.empty(len(labels), np.float32)
    for label in (0, 1):
        chosen = labels == label
        samples[:, chosen] -= samples[:, chosen].mean(axis=1, keepdims=True)
        signs[chosen] = (1 - 2 * label) / chosen.sum()
    samples /= np.maximum(samples.std(axis=1, keepdims=True), 1e-12)
    for at, first in enumerate(samples[:-2]):
        near = samples[at + 1 : at + span]
        differences = np.triu(np.abs((near * (first * signs)) @ near.T), 1)
        j, k = np.unravel_index(differences.argmax(), differences.shape)
        if welch(first * near[j] * near[k], labels) > THRESHOLD:
            return True
    return False
