"""The compiled enumerator, for every rule that grows trees.

`isotropic` weighs the trees under isotropic redirection, and `any_rule` under any other. Both give
`Weights`, from which `laws` makes a law and `listing` a table.
"""
