"""Cost-complexity pruning (Breiman et al., 1984): remove the splits that are not worth their price.

The cost of a tree T is R(T) + α|T|, where |T| is its number of leaves and R(T) is the mean
impurity of those leaves, weighted by their training examples.
"""

import heapq
from dataclasses import dataclass, field

import numpy as np

from coursekit.tracing import Step, Steps, Stop
from coursekit.trees.tree import LEAF, Tree, subtree


def cost_complexity_pruning(tree: Tree) -> Steps["PruningStep"]:
    """Prune a tree down to its root, always at the weakest link.

    Parameters
    ----------
    tree : Tree
        The `tree_` of a fitted decision tree.

    Yields
    ------
    PruningStep
        First the whole tree, then one step for each branch that becomes a leaf.

    Examples
    --------
    >>> from coursekit import DecisionTreeRegressor
    >>> model = DecisionTreeRegressor().fit([[1], [2], [3], [4]], [1, 3, 10, 14])
    >>> [(step.alpha, step.n_leaves) for step in cost_complexity_pruning(model.tree_)]
    [(0.0, 4), (0.5, 3), (2.0, 2), (25.0, 1)]
    """
    branches = Branches(tree)
    alpha = 0.0
    yield branches.step(alpha, LEAF)
    while branches.n_leaves[0] > 1:
        node = branches.weakest_link()  # the branch that gains the least for each extra leaf
        alpha = max(alpha, branches.effective_alpha(node))  # it never falls, except by rounding
        branches.collapse(node)
        yield branches.step(alpha, node)
    return Stop("finished", "Only the root is left.")


def effective_alpha(impurity_decrease: float, n_leaves: int) -> float:
    """(R(t) − R(Tₜ)) / (|Tₜ| − 1): the α at which a branch Tₜ costs as much as a leaf t."""
    return impurity_decrease / (n_leaves - 1)


def prune(tree: Tree, ccp_alpha: float) -> Tree:
    """The smallest subtree with the lowest cost. As in scikit-learn, α = 0 prunes nothing."""
    if ccp_alpha == 0:
        return tree
    for step in cost_complexity_pruning(tree):
        if step.alpha > ccp_alpha:
            break
        best = step
    return best.tree


@dataclass(frozen=True, eq=False)
class PruningStep(Step):
    """The branch below `node` has become a leaf, which leaves the best `tree` for this `alpha`.

    `impurity` is R(T) of that tree. `node` is numbered as in the unpruned tree. It is −1 in the
    first step, which prunes nothing.
    """

    n_pruned: int
    alpha: float
    node: int
    n_leaves: int
    impurity: float
    _branches: "Branches" = field(repr=False)

    @property
    def is_split(self) -> np.ndarray:
        """For each node of the unpruned tree, whether it still has children."""
        return self._branches.pruned_at > self.n_pruned

    @property
    def tree(self) -> Tree:
        """The tree that is left. Its nodes keep their order, and are numbered again from 0."""
        return subtree(self._branches.tree, self.is_split)


class Branches:
    """For each node of a tree that is being pruned: its leaves, and how much they lower R."""

    def __init__(self, tree: Tree) -> None:
        if tree.weight is None or tree.gain is None or tree.impurity is None:
            raise ValueError("This tree does not record its impurities, so it cannot be pruned.")
        self.tree, self.n_pruned, self.root_impurity = tree, 0, float(tree.impurity[0])
        self.left, self.parents = tree.left.tolist(), tree.parents.tolist()
        self.decrease = (tree.gain * (tree.weight / tree.weight[0])).tolist()
        self.n_leaves = [1] * tree.n_nodes
        self.pruned_at = np.where(tree.left == LEAF, 0, tree.n_nodes)  # in which step
        inner = np.flatnonzero(tree.left != LEAF).tolist()
        for node in reversed(inner):  # children come after their parents
            left = self.left[node]
            self.decrease[node] += self.decrease[left] + self.decrease[left + 1]
            self.n_leaves[node] = self.n_leaves[left] + self.n_leaves[left + 1]
        self.queue = sorted((self.effective_alpha(node), node) for node in inner)

    def effective_alpha(self, node: int) -> float:
        return effective_alpha(self.decrease[node], self.n_leaves[node])

    def weakest_link(self) -> int:
        """Pruning below a node can only raise its α, so the queue is corrected when it is read."""
        while True:
            alpha, node = heapq.heappop(self.queue)
            if self.n_leaves[node] > 1:
                if self.effective_alpha(node) <= alpha:
                    return node
                heapq.heappush(self.queue, (self.effective_alpha(node), node))

    def collapse(self, node: int) -> None:
        """Make the node a leaf."""
        self.n_pruned += 1
        ancestor = node
        while ancestor != 0:
            ancestor = self.parents[ancestor]
            self.decrease[ancestor] -= self.decrease[node]
            self.n_leaves[ancestor] -= self.n_leaves[node] - 1
        below = [node]
        for inner in below:
            if self.n_leaves[inner] > 1:
                self.decrease[inner], self.n_leaves[inner] = 0.0, 1
                self.pruned_at[inner] = self.n_pruned
                below += [self.left[inner], self.left[inner] + 1]

    def step(self, alpha: float, node: int) -> PruningStep:
        impurity = max(self.root_impurity - self.decrease[0], 0.0)
        return PruningStep(self.n_pruned, alpha, node, self.n_leaves[0], impurity, self)
