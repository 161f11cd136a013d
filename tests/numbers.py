"""Made-up ID and card numbers with right check digits."""

WEIGHTS = (7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)


def resident_id(body):
    return body + "10X98765432"[sum(int(d) * w for d, w in zip(body, WEIGHTS, strict=True)) % 11]


def card(body):
    digits = "".join(str(int(d) * (2 - n % 2)) for n, d in enumerate(reversed(body)))
    return body + str(-sum(map(int, digits)) % 10)


def in_groups(number):
    return " ".join(number[n : n + 4] for n in range(0, len(number), 4))


ID, ID_WITH_X = resident_id("11010119900307124"), "11010519491231002X"
CARD, LONG_CARD, VISA = card("622202371845906"), card("621700815273964058"), "4111111111111111"
