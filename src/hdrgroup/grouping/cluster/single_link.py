"""`cluster=single_link`: two frames are in one group if a chain of likely pairs joins them.

It uses the pair model alone, so it shows what the agglomerative clusterer's evidence is worth.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hdrgroup.errors import require
from hdrgroup.grouping.arrays import Indices, ranks_within
from hdrgroup.grouping.cluster import Clusterer, Clustering, Decisions
from hdrgroup.grouping.cluster.graph import Graph


@dataclass(frozen=True)
class SingleLink(Clusterer):
    nearest: int = 4  # pairs measured for each frame, the most similar first

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.nearest >= 1, "cluster.nearest must be 1 or more")

    def not_compared(self, graph: Graph, labels: Indices, pair: Indices, alike: float) -> str:
        return f"but `cluster.nearest` is {self.nearest}, and others were nearer"

    def cluster(self, graph: Graph) -> Clustering:
        ranks = ranks_within(graph.shortlist.pairs.ravel()).reshape(-1, 2)
        places = np.flatnonzero((ranks < self.nearest).any(1))
        links = graph.shortlist.pairs[places]
        odds = graph.measure(places) + graph.advice(links)
        order = np.argsort(-odds, kind="stable")
        links, odds = links[order], odds[order]

        groups = DisjointSet(range(len(graph)))  # Kruskal's algorithm, cut at the threshold
        merged = odds > self.bar
        merged[merged] = [groups.merge(*link) for link in links[merged].tolist()]
        labels = np.array([groups[frame] for frame in range(len(graph))], np.int64)
        stands = merged | (labels[links[:, 0]] != labels[links[:, 1]])
        decisions = Decisions(links[stands], odds[stands], merged[stands])
        return Clustering(labels, decisions.closest_calls(labels), decisions)
