"""What a job takes for granted before it has seen the data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stance:
    unseen_pairs: float  # a small file is taken as drawn from a population with this many pairs
    prior_links: float  # what the types' priors count as, so that five rows work and a fit cannot collapse
    fears_relatives: bool  # they may be any number, and a match must rule them out
    match: float  # the default threshold


# Against a register of everybody, where a wrong match declares a living person dead.
CAUTIOUS = Stance(unseen_pairs=1e6, prior_links=200, fears_relatives=True, match=0.9)
# Where a missed link costs as much as a wrong one.
BALANCED = Stance(unseen_pairs=1e3, prior_links=30, fears_relatives=False, match=0.51)
