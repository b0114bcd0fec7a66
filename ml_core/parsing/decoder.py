"""Trees with one root, crossing arcs allowed: the best (Chu, Liu and Edmonds), and the odds."""

import numpy as np


def best_heads(scores: np.ndarray) -> np.ndarray:
    """Return each word's head, given `scores[dependent, head]` with the root at index 0."""
    scores = scores.astype(np.float64)
    heads = _spanning_tree(scores.copy())
    if np.count_nonzero(heads == 0) > 1:
        # A toll above anything that a second root could gain leaves the one that must be paid.
        scores[:, 0] -= 1 + len(scores) * np.ptp(scores[np.isfinite(scores)])
        heads = _spanning_tree(scores)
    return heads


def _spanning_tree(scores: np.ndarray) -> np.ndarray:
    """Fold each cycle of best heads into its first member, in place; then unfold them in turn."""
    np.fill_diagonal(scores, -np.inf)
    heads = scores.argmax(axis=1)
    heads[0] = 0
    everyone, folds = np.arange(len(scores)), []
    while len(cycle := _cycle(heads)):
        member, inner_heads = cycle[0], heads[cycle]
        gains = scores[cycle] - scores[cycle, inner_heads][:, None]  # of entering at each member
        entered, left_from = gains.argmax(axis=0), cycle[scores[:, cycle].argmax(axis=1)]
        folds.append((cycle, inner_heads, entered, left_from))
        scores[:, member] = scores[everyone, left_from]
        scores[member] = gains[entered, everyone]
        scores[:, cycle[1:]] = scores[member, member] = -np.inf
        heads[np.isin(heads, cycle)] = member
        heads[member], heads[cycle[1:]] = scores[member].argmax(), 0
    for cycle, inner_heads, entered, left_from in reversed(folds):
        outer_head = heads[cycle[0]]
        heads = np.where(heads == cycle[0], left_from, heads)
        heads[cycle] = inner_heads
        heads[cycle[entered[outer_head]]] = outer_head
    return heads[1:]


def _cycle(heads: np.ndarray) -> np.ndarray:
    """Return the members of one cycle, or none."""
    ancestors = heads
    for _ in range(len(heads).bit_length()):  # each pass doubles the distance climbed
        ancestors = ancestors[ancestors]
    members = [ancestors.max()] if ancestors.any() else []
    while members and heads[members[-1]] != members[0]:
        members.append(heads[members[-1]])
    return np.array(members, dtype=int)


def arc_probabilities(scores: np.ndarray) -> np.ndarray:
    """Return each arc's probability over all trees with one root, as [dependent, head].

    A tree weighs exp(the sum of its scores). This is the matrix-tree theorem (Koo et al. 2007).
    """
    scores = scores[1:].astype(np.float64)
    # The floor keeps some tree possible, and so the matrix invertible.
    weights = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-12
    to_root, arcs = weights[:, 0], weights[:, 1:]
    np.fill_diagonal(arcs, 0)
    laplacian = np.diag(arcs.sum(axis=1)) - arcs
    laplacian[:, 0] = to_root
    gradient = np.linalg.inv(laplacian).T  # of the log of the total weight
    is_kept = np.arange(len(arcs)) > 0  # the first column gave way to the root's
    within = arcs * ((is_kept * gradient.diagonal())[:, None] - is_kept * gradient)
    shares = np.column_stack([to_root * gradient[:, 0], within]).clip(0, 1)
    return np.vstack([np.zeros(len(arcs) + 1), shares])
