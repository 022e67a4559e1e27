"""Growing a tree from gradients and Hessians, by way of histograms: the engine of XGBoost.

`grower` has the loop, and `gain` the equations. `binning` turns each feature into at most 256
bins, once. `histogram` adds up g and h for every candidate split of a node, and `splitter` finds
and makes the best one. `inspection` reads a grown tree back.
"""
