"""The benchmark families, their domains and their pairs. Imports nothing heavy, so `--help` stays quick."""

from itertools import permutations

from gdalab.errors import GdalabError

# Family -> domain -> the domain's name in file names.
DOMAINS: dict[str, dict[str, str]] = {
    "airport": {"U": "usa", "B": "brazil", "E": "europe"},
    "citation": {"A": "acmv9", "C": "citationv1", "D": "dblpv7"},
    "blog": {"B1": "Blog1", "B2": "Blog2"},
    "blog_clean": {"B1": "Blog1", "B2": "Blog2"},
    "twitch": {"DE": "DE", "EN": "ENGB", "ES": "ES", "FR": "FR", "PT": "PTBR", "RU": "RU"},
    "ptc": {name: f"PTC_{name}" for name in ("MR", "MM", "FM", "FR")},
    # These are quarters of one archive.
    **{
        family: {f"{letter}{quarter}": str(quarter) for quarter in range(4)}
        for family, letter in {"nci1": "N", "letter": "L", "twitter": "T", "tu": "D"}.items()
    },
}

PAIRS = {family: ["_".join(pair) for pair in permutations(domains, 2)] for family, domains in DOMAINS.items()}


def families_with(pair: str) -> list[str]:
    return [family for family, pairs in PAIRS.items() if pair in pairs]


def check_pair(family: str, pair: str | None) -> None:
    """Raise unless `pair` is one of the family's, or the family has no pairs and none is given."""
    if pair in PAIRS.get(family, [None]):
        return
    owners = " or ".join(f"data={owner}" for owner in families_with(pair or ""))
    belongs = f"; {pair} belongs to {owners}" if owners else ""
    if family not in PAIRS:
        raise GdalabError(f"data={family} takes no pair{belongs}")
    fault = f"has no pair {pair}" if pair else "needs a pair"
    raise GdalabError(f"data={family} {fault}; choose from {', '.join(PAIRS[family])}{belongs}")


def domains_of(family: str, pair: str) -> list[str]:
    """The file names of the source and the target."""
    check_pair(family, pair)
    return [DOMAINS[family][domain] for domain in pair.split("_")]
