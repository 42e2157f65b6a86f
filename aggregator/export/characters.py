"""Traditional to Simplified as a table, for searches that run where OpenCC does not."""

from aggregator.text.lexicon import simplified

_HAN = range(0x3400, 0xA000)


def simplified_characters() -> dict[str, str]:
    characters = list(map(chr, _HAN))
    converted = simplified("\n".join(characters)).split("\n")
    table = {old: new for old, new in zip(characters, converted, strict=True) if old != new}
    # A few results have a simpler form of their own, and both must end as the same.
    return {old: table.get(new, new) for old, new in table.items()}
