"""Which documents an audience is shown, also while the index has yet to follow a change of rules.

The index holds each page's audience. Until it has followed a change, a search leaves out all that
the change may have narrowed: the pages under its keys, and those that took words from such pages.
"""

from collections.abc import Collection
from itertools import groupby

from seospider.core.audience import AccessRules, Audience, changed_keys
from seospider.core.site_config import AccessRule, own_site_key, specificity
from seospider.index.query.conditions import (
    EVERYTHING,
    NOTHING,
    Among,
    Condition,
    Equals,
    Not,
    all_of,
    any_of,
)

_UNSET = AccessRule()
# Pairs of fields: the one searched for a narrowing key, and the one for an exception to it.
_FIELDS = (("own_keys", "own_keys"), ("lender_keys", "common_lender_keys"))


def shown_to(viewer: Audience, rules: AccessRules, indexed: AccessRules) -> Condition:
    """`indexed` are the rules that the index is known to follow."""
    withheld: list[Condition] = [
        Equals("audience", int(audience))
        for audience in (Audience.OWNER, Audience.INTERNAL)
        if audience < viewer
    ]
    hiding, internal, closing = set[str](), set[str](), set[str]()
    has_opened = any(rule.public for rule in indexed.values())
    for key in changed_keys(indexed, rules):
        old, new = indexed.get(key, _UNSET), rules.get(key, _UNSET)
        reaches_less = old.wildcard and not new.wildcard
        if new.hide or (old.hide is False and new.hide is None):
            hiding.add(key)
        if new.internal or (old.internal is False and (new.internal is None or reaches_less)):
            internal.add(key)
        if (old.public and (reaches_less or not new.public)) or (
            has_opened and new.public is False
        ):
            closing.add(key)
    shown = {key: key for key, rule in rules.items() if rule.hide is False}
    withheld += _under(hiding, shown)
    if viewer > Audience.OWNER:
        withheld += _under(closing, {})
    if viewer > Audience.INTERNAL:
        external = {
            key: key if rule.wildcard or "/" in key else own_site_key(key)
            for key, rule in rules.items()
            if rule.internal is False and key not in internal
        }
        withheld += _under(internal, external)
    return Not(any_of(*withheld))


def shown_of_others(viewer: Audience, rules: AccessRules, own_sites: Collection[str]) -> Condition:
    """In a shared index, the pages of other data folders never follow this one's rules."""
    reaching = {
        key: rule
        for key, rule in rules.items()
        if "/" not in key or key.partition("/")[0] not in own_sites
    }
    if not any(rule.hide or rule.internal for rule in reaching.values()):
        return EVERYTHING
    own = Among("own_keys", frozenset(map(own_site_key, own_sites)))
    return any_of(own, shown_to(viewer, reaching, {}))


def _under(keys: Collection[str], exceptions: dict[str, str]) -> list[Condition]:
    """The pages under the keys, and those that take text from them, unless a more specific key
    makes an exception. `exceptions` maps each such key to the indexed key that covers its pages."""
    conditions: list[Condition] = []
    for field, excepting in _FIELDS if keys else ():
        covered: Condition = NOTHING
        in_order = sorted({*keys, *exceptions}, key=lambda key: (specificity(key), key in keys))
        for is_narrowing, run in groupby(in_order, keys.__contains__):
            if is_narrowing:
                covered = any_of(covered, Among(field, frozenset(run)))
            else:
                covered = all_of(
                    covered, Not(Among(excepting, frozenset(exceptions[key] for key in run)))
                )
        conditions.append(covered)
    return conditions
