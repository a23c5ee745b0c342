"""The claims of the papers, each checked by computation."""

from irnet.verify.audits import CLAIMS, Audit, ClaimList, audit, list_claims
from irnet.verify.claim import Claim, Finding, Verdict

__all__ = ["CLAIMS", "Audit", "Claim", "ClaimList", "Finding", "Verdict", "audit", "list_claims"]
