from irnet import Model
from irnet.verify import Verdict, ensemble_claims


def test_false_claims_fail():
    copying = Model(rule="copy", redirect="1/2")
    assert ensemble_claims._stays_a_tree(copying).verdict is Verdict.FAILED
    assert ensemble_claims._shifted_attachment(lambda r: 1 / r - 1, 4).verdict is Verdict.FAILED
