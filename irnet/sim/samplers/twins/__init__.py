"""Rule (a) with M links, at a cost that follows the nucleus.

Let every node act as a target at rate one, which leaves the law of the shapes unchanged, and write
s = e^t. The nodes of degree M that have the same hosts are twins, and one that acts makes another.
So a class of twins is a Yule process: a Poisson process in s whose rate, the class's weight, is the
sum of an exponential for each founder (Kendall). Its births stay undrawn until one of its hosts
acts, and only the events of the other nodes, which are stored one by one, are simulated.

An actor draws the births in its own classes, and picks M of its neighbours. A twin that is picked
leaves its class and is stored. The newcomer founds a class, or joins the one that the actor left.

The undrawn births are Poisson in all, and given their number they fall among the classes in
proportion to intensity. Near N that number is followed, so that every run stops at exactly N nodes.
"""
