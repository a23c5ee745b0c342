"""The nucleus-only sampler of IR trees: exact in law, in time proportional to the nucleus.

Let every node be a target at rate one in a time t. The shapes then follow the growth rule, whatever
the times. A leaf that is a target gives its host another leaf, so a host's leaves are a Yule
process. Only the *events* need simulating, at which a nucleus node is the target, and a uniform one
of its neighbours gains a leaf.

*Weights.* A Yule process is a Poisson process in the clock s = e^t, with a random rate W. Each leaf
adds to its host's W an exponential weight of mean 1/s, at the clock s of its arrival. A leaf that
joins the nucleus takes its share of W along, which for L leaves is the least of L - 1 uniforms.

*Unseen leaves.* Births are not drawn as they happen. A host has `leaves` that are known, and unseen
ones: the points of a unit Poisson process on an interval of length Λ = W s - `spent`, its
*intensity*. To pick a neighbour, give each known one a uniform place in that interval, and take
whichever of all comes first. One exponential gap finds the first unseen leaf. The part that was
searched is spent, and the rest is still Poisson. The least of L - 1 uniforms is found likewise.

*Stopping at N.* Join all the intervals, and continue them into the future. If R nodes are missing,
the tree is complete when the total intensity reaches the R-th point, the *horizon*. That is a gamma
variable of shape R, and given it the R - 1 points before it are uniform. So the tree first *leaps*,
with no regard to N, for as long as the chance of passing N stays below 2^-64. Then the horizon is
drawn, and the tree is completed.
"""
